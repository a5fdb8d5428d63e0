#include <gmock/gmock.h>

#include "compiler/mistakes.hpp"

namespace limn::test {
namespace {

using testing::ElementsAre;
using testing::Field;

/// `u` is the same in a whole workgroup, and `n` is not.
const std::string kernel =
    "@group(0) @binding(0) var<uniform> u: i32; var<workgroup> w: i32; "
    "fn sign_of(x: i32) -> i32 { if (x > 0) { return 1; } return 0; } "
    "fn put(p: ptr<function, i32>, x: i32) { *p = x; } "
    "@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) id: "
    "vec3u) "
    "{ let n = i32(index); var a = 0; ";

TEST(Uniformity, ABarrierUnderAConditionThatDiffersIsAnError) {
  expect_each({{"not-uniform", "if (n > 0) { ^workgroupBarrier(); }"},
               {"not-uniform", "if (n > 0) { return; } ^workgroupBarrier();"},
               {"not-uniform", "if (w > 0) { ^storageBarrier(); }"},
               {"not-uniform", "if (n > 0) { a = 1; } if (a > 0) { ^workgroupBarrier(); }"},
               {"not-uniform", "loop { ^workgroupBarrier(); if (n > 0) { break; } }"},
               {"not-uniform", "loop { if (a > 0) { ^workgroupBarrier(); } a = n; continuing { break if u > 0; } }"},
               {"not-uniform", "for (i in 0..4) { if (n == i) { continue; } ^workgroupBarrier(); }"},
               {"not-uniform", "switch (n) { case 1 { ^workgroupBarrier(); } default {} }"},
               {"not-uniform", "if (sign_of(n) > 0) { ^workgroupBarrier(); }"},
               {"not-uniform", "put(&a, n); if (a > 0) { ^workgroupBarrier(); }"},
               {"not-uniform", "var v = vec2(n); v.x = 0; if (v.x > 0) { ^workgroupBarrier(); }"},
               {"not-uniform", "_ = n > 0 && ^workgroupUniformLoad(&w) > 0;"},
               {"not-uniform", "if (subgroupAny(n > 0)) { ^workgroupBarrier(); }"},
               {"not-uniform", "_ = ^subgroupShuffleUp(1, index);"}},
              kernel, " }");
}

TEST(Uniformity, InvocationsMeetAgainAfterABlock) {
  for (const char* body :
       {"if (u > 0 && id.x > 0) { workgroupBarrier(); }", "if (n > 0) { a = 1; } workgroupBarrier();",
        "loop { if (n > a) { break; } a++; } workgroupBarrier();", "a = n; a = u; if (a > 0) { workgroupBarrier(); }",
        "a = n; put(&a, sign_of(u)); if (a > 0) { workgroupBarrier(); }",
        "if (workgroupUniformLoad(&w) > 0) { workgroupBarrier(); }", "if (subgroupAny(n > 0)) { _ = subgroupAdd(n); }",
        "loop { workgroupBarrier(); return; continuing { break if n > 0; } }"}) {
    EXPECT_EQ(errors_of(kernel + body + " }"), "") << body;
  }
}

const std::string slope = "fn slope(x: f32) -> f32 {\n  return dpdx(x);\n}\n";
const std::string painter = R"(@fragment fn paint(@location(0) x: f32) -> @location(0) f32 {
  if (x > 0) { return slope(x); }
  return 0;
})";

TEST(Uniformity, TheErrorNamesTheCallTheBranchAndTheValue) {
  const Diagnostic error = compile(slope + painter).diagnostics.at(0);
  const auto on = [](uint32_t line, uint32_t column) {
    return Field(&Note::place, testing::AllOf(Field(&Place::line, line), Field(&Place::column, column)));
  };
  EXPECT_EQ(error.place.line, 2);
  EXPECT_THAT(error.message, testing::HasSubstr("'dpdx'"));
  EXPECT_THAT(error.notes, ElementsAre(on(5, 3), on(4, 33)));
}

TEST(Uniformity, ASiteMayTakeDerivativesUnderAnyCondition) {
  EXPECT_EQ(errors_of("import package::lib::slope; "
                      "fn frame() { shade (p) { if (p.uv.x > 0.5) { return vec3f(slope(p.uv.y)); } return vec3f(); } }",
                      {{"lib.wgsl", slope}}),
            "");
}

TEST(Uniformity, TheInnermostFilterDecides) {
  EXPECT_TRUE(compile("diagnostic(off, derivative_uniformity);" + slope + painter).diagnostics.empty());
  const Compilation warned = compile("@diagnostic(warning, derivative_uniformity) " + slope + painter);
  EXPECT_FALSE(warned.failed());
  EXPECT_THAT(warned.diagnostics, ElementsAre(Field(&Diagnostic::id, "not-uniform")));
  EXPECT_TRUE(
      compile("diagnostic(off, derivative_uniformity); @diagnostic(error, derivative_uniformity) " + slope + painter)
          .failed());
}

}  // namespace
}  // namespace limn::test
