// Random GLSL with every form of control flow, and side effects inside expressions. Each piece is made together with
// the C++ that does the same, and the VM must agree with that.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <random>

#include "compiler/harness.hpp"

namespace limn::test {
namespace {

using State = std::array<uint32_t, 4>;
enum class Flow : uint8_t { on, breaks, continues, returns };

template <class T>
struct Piece {
  std::string text;
  std::function<T(State&)> run;
};
using Statement = Piece<Flow>;

class Writer {
 public:
  explicit Writer(uint32_t seed) : random_(seed) {}

  struct Around {
    int depth = 0;
    bool loop = false;
    bool cases = false;
  };

  Statement block(Around around) {
    std::string text;
    std::vector<Statement> all;
    for (uint32_t left = below(around.depth == 0 ? 3 : 4) + (around.depth == 0 ? 3 : 0); left > 0; --left)
      text += all.emplace_back(statement({around.depth + 1, around.loop, around.cases})).text + '\n';
    return {text, [all](State& state) { return run_from(0, all, state); }};
  }

 private:
  uint32_t below(uint32_t count) { return random_() % count; }

  static Flow run_from(size_t first, const std::vector<Statement>& all, State& state) {
    Flow flow = Flow::on;
    for (size_t i = first; i < all.size() && flow == Flow::on; ++i) flow = all[i].run(state);
    return flow;
  }

  Piece<uint32_t> number(int depth = 0) {
    const uint32_t lane = below(4);
    const uint32_t amount = below(1000);
    switch (below(depth < 2 ? 5 : 3)) {
      case 0: return {fmt::format("(v[{}] ^ {}u)", lane, amount), [=](State& state) { return state[lane] ^ amount; }};
      case 1: return {fmt::format("v.{}++", "xyzw"[lane]), [=](State& state) { return state[lane]++; }};
      case 2: return {fmt::format("stir(v[{}])", lane), [=](State& state) { return (state[lane] *= 747796405) >> 9; }};
      case 3: {
        const auto first = number(depth + 1);
        const auto second = number(depth + 1);
        return {fmt::format("({}, {})", first.text, second.text),
                [=](State& state) { return first.run(state), second.run(state); }};
      }
      default: {
        const auto test = condition(depth + 1);
        const auto yes = number(depth + 1);
        const auto no = number(depth + 1);
        return {fmt::format("({} ? {} : {})", test.text, yes.text, no.text),
                [=](State& state) { return (test.run(state) ? yes : no).run(state); }};
      }
    }
  }

  Piece<bool> condition(int depth = 0) {
    if (depth >= 2 || below(2) == 0) {
      const auto tested = number(depth + 1);
      return {tested.text + " % 3u != 0u", [=](State& state) { return tested.run(state) % 3 != 0; }};
    }
    const auto first = condition(depth + 1);
    const auto second = condition(depth + 1);
    const bool both = below(2) == 0;
    return {fmt::format("({} {} {})", first.text, both ? "&&" : "||", second.text),
            [=](State& state) { return first.run(state) == both ? second.run(state) : !both; }};
  }

  Statement statement(Around around) {
    const auto jump = [](const char* text, Flow flow) { return Statement{text, [=](State&) { return flow; }}; };
    const uint32_t kind = below(around.depth < 4 ? 14 : 7);
    if (kind == 0 && (around.loop || around.cases)) return jump("break;", Flow::breaks);
    if (kind == 1 && around.loop) return jump("continue;", Flow::continues);
    if (kind == 2 && around.depth > 2 && below(3) == 0) return jump("return v;", Flow::returns);
    if (kind >= 12) return cases({around.depth, around.loop, true});
    if (kind >= 10) return loop({around.depth, true});
    if (kind >= 7) return selection(around);
    const uint32_t lane = below(4);
    const auto value = number();
    return {fmt::format("{{ uint t = {}; v[{}] = v[{}] * 31u + t; }}", value.text, lane, lane), [=](State& state) {
              const uint32_t added = value.run(state);
              state[lane] = state[lane] * 31 + added;
              return Flow::on;
            }};
  }

  Statement selection(Around around) {
    const auto test = condition();
    const Statement yes = block(around);
    const Statement no = block(around);
    return {fmt::format("if ({}) {{\n{}}}{}", test.text, yes.text, no.text.empty() ? "" : " else {\n" + no.text + "}"),
            [=](State& state) { return (test.run(state) ? yes : no).run(state); }};
  }

  Statement loop(Around around) {
    const auto test = condition();
    const auto step = number();
    const Statement body = block(around);
    const bool tests_last = below(3) == 0;
    return {tests_last ? fmt::format("{{ int i; do {{\n{2}}} while (({1}, ++i < 3 && {0})); }}", test.text, step.text,
                                     body.text)
                       : fmt::format("for (int i; i < 3 && {}; {}, i++) {{\n{}}}", test.text, step.text, body.text),
            [=](State& state) {
              for (int i = 0; i < 3 && ((tests_last && i == 0) || test.run(state)); ++i, step.run(state)) {
                const Flow flow = body.run(state);
                if (flow == Flow::returns) return flow;
                if (flow == Flow::breaks) break;
              }
              return Flow::on;
            }};
  }

  Statement cases(Around around) {
    const auto selector = number();
    std::vector<uint32_t> labels{0, 1, 2, 3, 4};
    std::ranges::rotate(labels, labels.begin() + below(5));
    labels.resize(below(4) + 1);
    std::string text = fmt::format("switch ({} % 4u) {{\n", selector.text);
    std::vector<Statement> bodies;
    for (const uint32_t label : labels)
      text += (label == 4 ? "default:\n" : fmt::format("case {}u:\n", label)) + bodies.emplace_back(block(around)).text;
    return {text + "break; }", [=](State& state) {
              auto found = std::ranges::find(labels, selector.run(state) % 4);
              if (found == labels.end()) found = std::ranges::find(labels, 4);
              const Flow flow = run_from(found - labels.begin(), bodies, state);
              return flow == Flow::breaks ? Flow::on : flow;
            }};
  }

  std::mt19937 random_;
};

TEST(GlslFlow, RandomFunctionsDoWhatTheirSourceSays) {
  for (uint32_t seed = 0; seed < 150; ++seed) {
    const Statement body = Writer(seed).block({});
    const std::string glsl =
        "#version 300 es\nuint stir(inout uint x) { return (x *= 747796405u) >> 9; }\n"
        "uvec4 f(uvec4 v) {\n" +
        body.text + "return v; }";
    std::vector<std::string> expected;
    for (uint32_t i = 0; i < 8; ++i) {
      State state{i, 1, i * 7, 100};
      body.run(state);
      expected.push_back(fmt::format("{}", fmt::join(state, " ")));
    }
    ASSERT_EQ(output_of(R"(
      import package::g::f;
      fn setup() {
        for (i in 0u..8u) {
          let v = f(vec4u(i, 1, i * 7, 100));
          print(v.x, v.y, v.z, v.w);
        }
      })",
                        {{"g.glsl", glsl}}),
              fmt::format("{}", fmt::join(expected, "\n")))
        << "seed " << seed << '\n'
        << glsl;
  }
}

}  // namespace
}  // namespace limn::test
