#include <gtest/gtest.h>

#include "sites/test_sketch.hpp"

namespace limn::test {
namespace {

/// `compute` gives an i32 for each pair of rows `i` and `j` of the tables. `frame` prints those that differ.
const std::string comparison = R"(
  var integers = [0, 1, -1, 2, -7, 33, 2147483647, -2147483647 - 1, 100, -100];
  var floats = [0.0, 0.5, 1.5, 2.5, -2.5, 3e9, -3e9, 1e20, -0.9, 0.0];

  struct Cell { v: vec3f, k: f32, wrap: Wrap }
  struct Data { first: f32, m: mat3x2f, on: vec3<bool>, n: mat2x3f, cells: array<Cell, 6> }
  var data = Data();

  fn setup() {
    floats[9] = floats[0] / floats[0];
    data.m = mat3x2f(1, 2, 3, 4, 5, 6);
    data.n = mat2x3f(7, 8, 9, 10, 11, 12);
    data.on.y = true;
    for (i in 0..6) { data.cells[i] = Cell(vec3f(f32(i * 3)), f32(i * 20), i == 2 ? Wrap.mirror : Wrap.clamp); }
  }

  fn bump(p: ptr<function, i32>) { *p += 3; }
  fn mark(p: ptr<function, mat3x2f>) -> mat3x2f { (*p)[2].y = 16; return *p; }
  fn twice(p: ptr<function, vec2f>) { *p *= 2; }
  fn ignore(p: ptr<function, i32>) {}
  fn bump_first(p: ptr<function, i32>, idle: ptr<function, i32>) { bump(p); ignore(idle); }

  fn frame() {
    let results = texture(10, 10, format: .rgba32float);
    shade (p in results) {
      let bits = u32(compute(p.xy.x, p.xy.y));
      return vec4f(f32(bits >> 16), f32(bits & 0xffff), 0, 1);
    }
    gpu.sync();
    for (i in 0..10) {
      for (j in 0..10) {
        let texel = results[vec2i(i, j)];
        let got = i32((u32(texel.x) << 16) | u32(texel.y));
        if (got != compute(i, j) || texel.w != 1) { print("{i}, {j}: GPU {got}, CPU {compute(i, j)}"); }
      }
    }
  }

  fn compute(i: i32, j: i32) -> i32 {
    let a = integers[i]; let b = integers[j];
    let u = u32(a); let w = u32(b);
    let x = floats[i]; let y = floats[j];
)";

void expect_same(const std::string& statements, std::initializer_list<std::string> expressions) {
  std::string source = comparison + statements + "var digest = 0;";
  for (const std::string& each : expressions) source += "digest = digest * 31 + i32(" + each + ");";
  EXPECT_EQ(TestSketch(source + "return digest; }").frame(), Lines{});
}

TEST(OneMeaning, DivisionAndRemainder) {
  expect_same("", {"a / b", "a % b", "u / w", "u % w", "a / 7", "a % -3", "a % 2", "a / -1",
                   "(vec3i(a, b, 1) / vec3i(b, a, 0)).y", "round((f32(a % 100) + 0.125) % (f32(b % 7) + 8.25) * 8)"});
}

TEST(OneMeaning, ShiftsAndBits) {
  expect_same("", {"a << w", "a >> w", "u >> w", "firstLeadingBit(a)", "firstLeadingBit(u)", "firstTrailingBit(a)",
                   "countOneBits(a)", "reverseBits(a)", "abs(a)", "-a", "sign(a)", "dot(vec2i(a, b), vec2i(b, 3))"});
}

TEST(OneMeaning, Conversions) { expect_same("", {"x", "u32(x)", "round(x)", "bool(a)", "bool(x)"}); }

TEST(OneMeaning, RangesThatAreBackwardsOrNotNumbers) {
  expect_same("var low = 0.0;", {"clamp(a, b, 3)", "clamp(x, y, 1.0)", "clamp(x, low, -2.5)", "max(min(x, 1.0), 2.0)",
                                 "min(x, y)", "max(x, y)", "round(64 * smoothstep(4.0, 0.0, f32(a % 5)))"});
}

TEST(OneMeaning, CapturedDataReadInPlaceOrCopied) {
  for (const std::string declaration : {"let d = data;", "var d = data;"}) {
    expect_same(declaration, {"d.m[i % 3][j % 2]", "d.n[i % 2][j % 3]", "d.on[j % 3]", "d.cells[i % 6].v.z",
                              "d.cells[j % 6].k", "d.cells[j % 6].wrap == .mirror"});
  }
}

TEST(OneMeaning, VariablesPointersAndTables) {
  expect_same(R"(
    const table = [5, 6, 7, 8];
    var sums = [1, 2, 3];
    for (k in 0..i) { var fresh: i32; fresh++; bump(&sums[k % 3]); sums[0] += fresh; })",
              {"sums[0]", "sums[1]", "sums[2]", "table[j % 4]"});
}

TEST(OneMeaning, APointerThatIsNeverUsedMayAliasOneThatIsWritten) {
  expect_same("var all = [a, b]; var one = a; bump_first(&all[i % 2], &all[j % 2]); bump_first(&one, &one);",
              {"all[0]", "all[1]", "one"});
}

TEST(OneMeaning, StoresToPartsOfMatrices) {
  expect_same(R"(
    var m = data.m;
    var many = [m, m, m];
    for (k in 0..i % 3) { many[k] = mark(&m); }
    many[j % 3][1].y = f32(i);
    many[i % 3][j % 3][i % 2] = 9;
    twice(&m[j % 3]);
    m[0] = many[j % 3][1];)",
              {"m[0].y", "m[i % 3].x", "m[2].y", "many[0][2].y", "many[1][1].y", "many[i % 3][j % 3].x"});
}

}  // namespace
}  // namespace limn::test
