// Operators on structs, and the two kinds of number that `std/` makes with them.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <random>
#include <sstream>

#include "compiler/mistakes.hpp"

namespace limn::test {
namespace {

TEST(Operators, AreFoundBesideTheirStruct) {
  const Files money{{"money.limn", R"(
    struct Money { cents: i32 }
    @operator fn add(a: Money, b: Money) -> Money { return Money(a.cents + b.cents); }
    @operator fn multiply(n: i32, a: Money) -> Money { return Money(n * a.cents); }
    @operator fn less(a: Money, b: Money) -> bool { return a.cents < b.cents; }
    @operator(abs) fn owed(a: Money) -> i32 { return abs(a.cents); }
    fn subtract(a: Money, b: Money) -> Money { return a; })"}};
  const std::string start = "import package::money::Money; fn setup() { var a = Money(-2); let b = Money(5); ";
  EXPECT_EQ(output_of(start + "a += 3 * a; print(a.cents, abs(a), (a < b), a > b, a <= a, a >= b); }", money),
            "-8 8 true false true false");
  EXPECT_EQ(errors_of(start + "a = a - b; }", money), "1:85 type-mismatch");
}

std::vector<double> numbers_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<double>(stream), {}};
}

TEST(Complex, AgreesWithTheStandardLibrary) {
  for (const std::complex<double> a : {std::complex(1.5, -2.0), {-3.0, 0.25}, {-0.5, -4.0}}) {
    const std::complex<double> b(0.75, 2);
    const std::vector<double> got =
        numbers_in(output_of(fmt::format("fn setup() {{ let a = complex({}, {}); let b = complex(0.75, 2); "
                                         "for (z in [a + 1, 2 - a, -a * b, a / b, 1 / a, sqrt(a), exp(a), log(a), "
                                         "complex(abs(a))]) {{ print(z.re, z.im); }} }}",
                                         a.real(), a.imag())));
    const std::vector<std::complex<double>> expected{a + 1.0, 2.0 - a, -a * b, a / b, 1.0 / a,
                                                     sqrt(a), exp(a),  log(a), abs(a)};
    ASSERT_EQ(got.size(), 2 * expected.size());
    for (size_t i = 0; i < expected.size(); ++i)
      EXPECT_LT(abs(std::complex(got[2 * i], got[2 * i + 1]) - expected[i]), 1e-5) << i;
  }
}

TEST(Complex, KeepsTheRangeOfItsParts) {
  for (const double size : {1e-30, 1e30}) {
    const std::vector<double> got = numbers_in(output_of(fmt::format(
        "fn setup() {{ var z = complex(3, 4) * {0:e}f; print(abs(z) / {0:e}f, (z / z).re, (1 / z).im * {0:e}f, "
        "log(z).re - log({0:e}f), (z - z).arg()); }}",
        size)));
    EXPECT_THAT(got, testing::Pointwise(testing::DoubleNear(1e-4), {5.0, 1.0, -0.16, std::log(5.0), 0.0}));
  }
}

TEST(Pair, KeepsFortyFourBits) {
  std::mt19937 random(7);
  std::string source = R"(
    fn wide(p: pair) -> f64 { return f64(p.high) + f64(p.low); }
    fn show(a: pair, b: pair) { print(wide(a), wide(b), wide(a + b), wide(a - b), wide(a * b), wide(a / b), wide(sqrt(abs(a)))); }
    fn setup() {)";
  for (int i = 0; i < 200; ++i) {
    const double a =
        std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), static_cast<int>(random() % 40) - 20);
    const double b = a * (i % 2 == 0 ? std::uniform_real_distribution(-9.0, 9.0)(random) : 1 + 1e-9 * i);
    source += fmt::format("show(pair({:e}), pair({:.17e}));", a, b);
  }
  const std::vector<double> got = numbers_in(output_of(source + "}"));
  ASSERT_EQ(got.size(), 1400);
  for (size_t at = 0; at < got.size(); at += 7) {
    const double a = got[at];
    const double b = got[at + 1];
    const std::array expected{a + b, a - b, a * b, a / b, std::sqrt(std::abs(a))};
    // An f64 cannot always hold a pair exactly, which shows where a sum cancels.
    const double slack = 0x1p-52 * std::abs(a);
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_NEAR(got[at + 2 + i], expected[i], 0x1p-44 * std::abs(expected[i]) + (i < 2 ? slack : 0)) << a << " " << b;
    }
  }
}

TEST(Pair, TakesAllTheDigitsOfAConstant) {
  EXPECT_EQ(output_of(R"(
    fn setup() {
      let tenth = pair(1) * 0.1;
      let both = pair2(vec2(0.2, 4)) * 0.5 + pair2(vec2f(0, 1)) * pair2(pair(1));
      print(tenth == pair(0.1), tenth < 0.1f, tenth.low, both.high, both.low.x, sqrt(pair()).high);
    })"),
            "true true -1.4901161e-09 (0.1, 3) -1.4901161e-09 0");
}

}  // namespace
}  // namespace limn::test
