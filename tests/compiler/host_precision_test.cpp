// f64 and f16 on the CPU, against the C++ compiler's `double` and `_Float16`.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>
#include <sstream>

#include "compiler/harness.hpp"

namespace limn::test {
namespace {

double round_to_half(double value) { return static_cast<_Float16>(value); }

/// Makes expressions over `xs`, which the compiler cannot fold, together with their values.
class Expressions {
 public:
  struct Number {
    std::string text;
    double value;
  };

  Expressions(uint32_t seed, bool half) : random_(seed), type_(half ? "f16" : "f64"), half_(half) {
    for (double& x : xs_) x = rounded(std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random_), below(6)));
  }

  std::string declaration() const {
    return fmt::format("var xs = array<{}, 4>({:.17e}, {:.17e}, {:.17e}, {:.17e});", type_, xs_[0], xs_[1], xs_[2],
                       xs_[3]);
  }

  Number number(int depth) {
    if (depth == 0) {
      const int index = below(4);
      return {fmt::format("xs[{}]", index), xs_[index]};
    }
    const auto [a, x] = number(depth - 1);
    const auto [b, y] = number(below(depth));
    const auto make = [&, &a = a, &b = b](const char* form, double value) {
      return Number{fmt::format(fmt::runtime(form), a, b, type_), rounded(value)};
    };
    switch (below(18)) {
      case 0: return make("({0} + {1})", x + y);
      case 1: return make("({0} - {1})", x - y);
      case 2: return make("({0} * {1})", x * y);
      case 3: return make("({0} / {1})", x / y);
      case 4: return make("({0} * 0.1 + {1})", rounded(x * rounded(0.1)) + y);
      case 5: return make("sqrt(abs({0}))", std::sqrt(std::abs(x)));
      case 6: return make("(floor({0}) - ceil({1}))", std::floor(x) - std::ceil(y));
      case 7: return make("(-round({0}) + fract({1}))", rounded(y - std::floor(y)) - std::nearbyint(x));
      case 8: return make("(min({0}, {1}) - max({1}, 1))", std::fmin(x, y) - std::fmax(y, 1));
      case 9: return make("select({0}, {1}, {0} >= {1})", x >= y ? y : x);
      case 10: return make("({0} < ({1}) && xs[0] == xs[0] ? {0} * 2 : {1})", x < y ? x * 2 : y);
      case 11: return make("{2}(f32({0}))", static_cast<float>(x));
      case 12: return make("{2}(i32(clamp({0}, -99, 99)))", static_cast<int>(std::fmin(std::fmax(x, -99), 99)));
      case 13: return make("({2}(bool({0})) + {2}(f16({1})))", (x != 0 ? 1 : 0) + round_to_half(y));
      case 14: return make("(vec3({0}, {1}, 1).zyx * vec3({1})).z", x * y);
      case 15: return make("select(vec2({0}, 0), vec2({1}, {0}), vec2(false, xs[0] == xs[0]))[i32(xs[1] == xs[1])]", x);
      case 16: return make("dot(vec2({0}, {1}), vec2({1}, 2))", rounded(x * y) + rounded(y * 2));
      default: return make("second(Mixed(1, {0}, vec2({1}, {0})))", x - y);
    }
  }

 private:
  int below(int count) { return static_cast<int>(random_() % count); }
  double rounded(double value) const { return half_ ? round_to_half(value) : value; }

  std::mt19937 random_;
  std::string type_;
  bool half_;
  std::array<double, 4> xs_{};
};

TEST(HostPrecision, ExpressionsGiveWhatCxxGives) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    const bool half = seed % 2 == 0;
    Expressions expressions(seed, half);
    std::string source = fmt::format(R"({1}
                                        struct Mixed {{ tag: i32, one: {0}, two: vec2<{0}> }}
                                        fn second(m: Mixed) -> {0} {{
                                          if (m.tag == 0) {{ return 0; }}
                                          let all = list<Mixed>();
                                          all.push(Mixed());
                                          all.push(m);
                                          all[m.tag].one -= all[m.tag].two.x;
                                          return all[1].one + all[0].one;
                                        }}
                                        fn setup() {{)",
                                     half ? "f16" : "f64", expressions.declaration());
    std::vector<Expressions::Number> numbers;
    for (int i = 0; i < 8; ++i) source += "print(" + numbers.emplace_back(expressions.number(3)).text + ");\n";
    std::istringstream lines(output_of(source + "}"));
    for (const auto& [text, expected] : numbers) {
      std::string line;
      std::getline(lines, line);
      const double shown = half ? round_to_half(std::stod(line)) : std::stod(line);
      ASSERT_TRUE(shown == expected || (std::isnan(shown) && std::isnan(expected)))
          << expressions.declaration() << text << " is " << line << ", not " << expected;
    }
  }
}

TEST(HostPrecision, NumbersPrintInTheShortestFormThatReadsBack) {
  EXPECT_EQ(output_of(R"(var third = f64(1) / 3; var tenth = 0.1h;
                         fn setup() { print(third, vec2(third * 3, 1e300), tenth, 1h / 3h, 65504h, 6e-8h, -2048h); })"),
            "0.3333333333333333 (1, 1e+300) 0.1 0.3333 65500 6e-08 -2048");
  std::istringstream lines(
      output_of("fn setup() { for (var x = 6e-8h; x < 65000; "
                "x = max(x * 1.001h, x + 6e-8h)) { print(x, f64(x)); } }"));
  int count = 0;
  for (double shown = 0, exact = 0; lines >> shown >> exact; ++count) ASSERT_EQ(round_to_half(shown), exact);
  EXPECT_GT(count, 10000);
}

TEST(HostPrecision, AnF64IsTwoWordsWithTheLowFirst) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 20; ++round) {
    const uint64_t bits = random() & ~(uint64_t{1} << 62U);
    const auto low = static_cast<uint32_t>(bits);
    const auto high = static_cast<uint32_t>(bits >> 32U);
    EXPECT_EQ(output_of(fmt::format("var high = {}u; var low = {}u; fn setup() {{ let words = vec2u(high, low);"
                                    "let x = bitcast<f64>(words.yx); print(x, bitcast<vec2u>(-x)); }}",
                                    high, low)),
              fmt::format("{} ({}, {})", std::bit_cast<double>(bits), low, high ^ 0x80000000U));
  }
}

TEST(HostPrecision, ConversionsSaturateAndRoundOnce) {
  EXPECT_EQ(output_of(R"(var big = f64(1e12); var most = 4294967295u; var close = f64(1.00048828125) + 1e-12;
                         fn setup() { print(i32(big), i32(-big), u32(big), u32(-big), f64(most), f16(most), f16(close)); })"),
            "2147483647 -2147483648 4294967295 0 4294967295 inf 1.001");
}

}  // namespace
}  // namespace limn::test
