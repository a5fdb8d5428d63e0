// What the bytecode writer rearranges must mean the same: conditions that become jumps, and work that leaves a loop.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "blueprint/opcodes.hpp"
#include "compiler/harness.hpp"

namespace limn::test {
namespace {

struct Condition {
  std::string text;
  /// Adds to `trace` as the program does, so that the order of evaluation is checked too.
  std::function<bool(uint32_t bits, uint32_t& trace)> holds;
};

Condition random_condition(std::mt19937& random, int depth) {
  const uint32_t kind = random() % (depth > 0 ? 9 : 3);
  const uint32_t bit = random() % 4;
  const auto plain = [bit](uint32_t bits, uint32_t&) { return (bits >> bit & 1U) != 0; };
  if (kind == 0) return {fmt::format("((bits >> {}) & 1) != 0", bit), plain};
  if (kind == 1) return {"fixed", [](uint32_t, uint32_t&) { return true; }};
  if (kind == 2) {
    return {fmt::format("noted(bits, {})", bit), [=](uint32_t bits, uint32_t& trace) {
              trace = trace * 5 + bit + 1;
              return plain(bits, trace);
            }};
  }
  const Condition left = random_condition(random, depth - 1);
  if (kind == 3)
    return {"!(" + left.text + ")", [=](uint32_t bits, uint32_t& trace) { return !left.holds(bits, trace); }};
  const Condition right = random_condition(random, depth - 1);
  const bool both = random() % 2 == 0;
  return {fmt::format("({}) {} ({})", left.text, both ? "&&" : "||", right.text), [=](uint32_t bits, uint32_t& trace) {
            return left.holds(bits, trace) == both ? right.holds(bits, trace) : !both;
          }};
}

TEST(HostFlow, ConditionsDecideAlikeInEveryPosition) {
  const std::array positions{"if (@) { hit = 1; }",
                             "if (@) { hit = 1; } else { hit = 0; }",
                             "while (@) { hit = 1; break; }",
                             "for (once in 0..1) { hit = 1; if (@) { continue; } hit = 0; }",
                             "let kept = @; if (kept) { hit = 2; } hit -= i32(kept);",
                             "hit = (@) ? 1 : 0;"};
  for (uint32_t seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const Condition condition = random_condition(random, 4);
    std::string statement = positions[seed % positions.size()];
    statement.replace(statement.find('@'), 1, condition.text);
    std::string expected;
    for (uint32_t bits = 0; bits < 16; ++bits) {
      uint32_t trace = 0;
      const bool holds = condition.holds(bits, trace);
      expected += fmt::format("{}{:d} {}", bits == 0 ? "" : "\n", holds, trace);
    }
    ASSERT_EQ(output_of(R"(var trace = 0u;
                           var fixed = true;
                           fn noted(bits: u32, bit: u32) -> bool { trace = trace * 5 + bit + 1; return ((bits >> bit) & 1) != 0; }
                           fn setup() { for (bits in 0u..16u) { trace = 0; var hit = 0; )" +
                        statement + " print(hit, trace); } }"),
              expected)
        << statement;
  }
}

TEST(HostFlow, ALoopSeesEveryWayOfWritingAVariable) {
  const std::string declarations = R"(
    var n = 1;
    var items = list<i32>();
    fn bump(depth: i32) { if (depth == 0) { n++; return; } relay(depth); }
    fn relay(depth: i32) { if (depth < 0) { return; } bump(depth - 1); }
    fn through(p: ptr<function, i32>) { if (*p < 0) { return; } *p += 1; }
    fn grow() { if (items.len > 4) { return; } items.push(0); }
    fn aliased(p: ptr<function, i32>) -> i32 {
      var sum = 0;
      for (i in 0..3) { sum += n * 2; *p += 1; if (sum < 0) { return 0; } }
      return sum;
    })";
  const auto run = [&](const std::string& body) { return output_of(declarations + "fn setup() {" + body + "}"); };
  for (const std::string write : {"n++;", "bump(2);", "relay(1);", "through(&n);", "for (j in 0..1) { n++; }"}) {
    EXPECT_EQ(run("var sum = 0; for (i in 0..3) { sum += n * 2; " + write + " } print(sum);"), "12") << write;
  }
  EXPECT_EQ(run("print(aliased(&n));"), "12");
  EXPECT_EQ(run("var k = 1; var sum = 0; for (i in 0..3) { sum += k * 2; through(&k); } print(sum);"), "12");
  EXPECT_EQ(run("grow(); var rounds = 0; for (item in items) { grow(); rounds++; } print(rounds);"), "5");
}

TEST(HostFlow, ALoopThatNeverRunsCannotFail) {
  EXPECT_EQ(output_of(R"(@reference struct Holder { items: list<i32> }
                         var missing: Holder;
                         var table = [1, 2];
                         var far = 9;
                         var rounds = 0;
                         fn setup() { for (i in 0..rounds) { print(missing.items.len, table[far]); } print("done"); })"),
            "done");
}

TEST(HostFlow, AnInnerLoopHoldsOnlyWhatChanges) {
  const auto program = program_of(R"(var items = list<vec3f>();
                                     var gravity = vec3f(0, -1, 0);
                                     @export fn total(dt: f32) -> f32 {
                                       var sum = 0.0;
                                       for (item in items) { sum += dot(item, gravity * dt); }
                                       return sum;
                                     })");
  const std::vector<Instruction>& code = program->bytecode.code;
  const auto count = std::ranges::find(code, Opcode::count_i32, &Instruction::op);
  ASSERT_NE(count, code.end());
  EXPECT_EQ(static_cast<int32_t>(count->c), -3);  // A load, a dot product and a sum.
}

}  // namespace
}  // namespace limn::test
