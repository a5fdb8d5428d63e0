// WGSL's own rules, and the parts of it that only entry points use.

#include <gmock/gmock.h>

#include "compiler/mistakes.hpp"

namespace limn::test {
namespace {

void expect_each_in_wgsl(const std::vector<Mistake>& mistakes, const std::string& before = "",
                         const std::string& after = "") {
  expect_each(mistakes, before, after, wgsl_errors);
}

TEST(Wgsl, AWgslFileHasNoneOfLimnsAdditions) {
  expect_each_in_wgsl({{"not-wgsl", "let a = true ^? 1 : 2;"},
                       {"not-wgsl", "let a = ^[1, 2];"},
                       {"not-wgsl", "let a = ^\"text\";"},
                       {"not-wgsl", "for (i ^in 0..2) {}"},
                       {"not-wgsl", "let a = vec2f(1).^length();"},
                       {"not-wgsl", "let a = ^env.time;"},
                       {"not-wgsl", "let a = ^f64(1);"},
                       {"not-wgsl", "var a = 1.0; ^a++;"},
                       {"not-wgsl", "var v = vec2f(); let p = ^&v.x;"},
                       {"reserved-word", "let ^filter = 1;"},
                       {"reserved-word", "let ^__a = 1;"},
                       {"unused-result", "^sin(1.0);"},
                       {"bad-argument", "var x = 1; x = ^clamp(x, 2, 1);"},
                       {"not-enabled", "let a = ^1h;"},
                       {"not-enabled", "let a = ^subgroupElect();"}},
                      "fn f() { ", " }");
  expect_each_in_wgsl({{"redeclared", "fn f(a: i32) {} fn ^f(a: f32) {}"},
                       {"gpu-recursion", "fn f() { ^f(); }"},
                       {"bad-type", "var ^a: i32;"},
                       {"not-wgsl", "fn f(a: i32 ^= 1) {}"},
                       {"syntax", "const a = 1; ^enable f16;"},
                       {"bad-attribute", "requires ^time_travel;"}});
}

TEST(Wgsl, AWgslFileMayUseLimnsWordsAsNames) {
  EXPECT_EQ(wgsl_errors(R"(
    enable f16; requires pointer_composite_access; diagnostic(off, vendor.rule);
    struct program { out: f16, in: i32 }
    fn draw(shade: program) -> i32 { let env = shade.in; var list = env; list++; return list; })"),
            "");
}

TEST(Wgsl, EachAddressSpaceTakesOnlyItsTypes) {
  expect_each({{"bad-type", "@group(0) @binding(0) var<uniform> ^a: bool;"},
               {"bad-type", "@group(0) @binding(0) var<uniform> ^a: array<vec4f>;"},
               {"bad-type", "@group(0) @binding(0) var<storage> ^a: atomic<i32>;"},
               {"bad-type", "@group(0) @binding(0) var<uniform, ^read> a: f32;"},
               {"bad-type", "var<workgroup> ^a: array<f32>;"},
               {"bad-type", "var<workgroup> a: f32 = ^1;"},
               {"bad-type", "var<private> ^a = list<f32>();"},
               {"bad-type", "struct S { ^a: array<f32>, b: f32 }"},
               {"bad-type", "alias A = ^array<sampler, 2>;"},
               {"bad-type", "var<workgroup> a: atomic<u32>; fn f() { let b = ^a; }"},
               {"bad-attribute", "var<uniform> ^a: f32;"},
               {"bad-attribute", "struct S { @^align(24) a: f32 }"},
               {"out-of-range", "struct S { @size(^8) a: vec3f }"},
               {"not-assignable", "@group(0) @binding(0) var<storage> a: f32; fn f() { ^a = 1; }"},
               {"type-mismatch", "var<private> a: f32; fn f(p: ptr<function, f32>) { f(^&a); }"},
               {"gpu-only", "var<workgroup> a: f32; fn frame() { ^a = 1; }"},
               {"not-in-a-site", "var<workgroup> a: f32; fn frame() { shade (p) { return vec3f(^a); } }"}});
}

TEST(Wgsl, AnEntryPointsInterfaceIsChecked) {
  expect_each({{"missing-output", "@vertex fn ^f() {}"},
               {"bad-attribute", "@compute fn ^f() {}"},
               {"bad-attribute", "@fragment fn f(^a: f32) {}"},
               {"bad-attribute", "@fragment fn f(@location(0) ^a: i32) {}"},
               {"bad-attribute", "@fragment fn f(@location(0) @interpolate(flat, ^center) a: f32) {}"},
               {"bad-attribute", "fn f(@^location(0) a: f32) {}"},
               {"bad-type", "@fragment fn f(@location(0) ^a: mat2x2f) {}"},
               {"bad-type", "@fragment fn f(@location(0) ^a: f64) {}"},
               {"type-mismatch", "@fragment fn f(@builtin(position) ^a: vec3f) {}"},
               {"wrong-stage", "@fragment fn f(@builtin(vertex_index) ^a: u32) {}"},
               {"redeclared", "@fragment fn f(@location(1) a: f32, @location(1) ^b: f32) {}"},
               {"calls-entry-point", "@fragment fn f() {} fn g() { ^f(); }"},
               {"wrong-stage", "@fragment fn f() { ^workgroupBarrier(); }"},
               {"wrong-stage", "fn g() { ^discard; } @compute @workgroup_size(1) fn f() { g(); }"},
               {"host-only", "var a = 1.0; @fragment fn f() { _ = ^a; }"},
               {"binding-taken",
                "@group(0) @binding(0) var a: sampler; @group(0) @binding(0) var ^b: sampler; "
                "@fragment fn f() { _ = a; _ = b; }"}});
}

TEST(Wgsl, TextureCallsAreHeldToTheirSignatures) {
  expect_each({{"no-overload", "_ = ^textureSample(t, s);"},
               {"no-overload", "_ = ^textureNumLayers(t);"},
               {"type-mismatch", "_ = textureSample(t, s, ^vec3f());"},
               {"type-mismatch", "_ = textureLoad(t, ^vec2f(), 0);"},
               {"out-of-range", "_ = textureSample(t, s, vec2f(), ^vec2(8, 0));"},
               {"not-constant", "var c = 1; _ = textureGather(^c, t, s, vec2f());"}},
              "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler; fn f() { ", " }");
}

TEST(Wgsl, PointersThatAliasAreRefusedOnTheGpuOnly) {
  const std::string swap = "fn set(a: ptr<function, i32>, b: ptr<function, i32>) { *a = *b + 1; } ";
  expect_each({{"aliased-pointers", "fn frame() { shade (p) { var x = 1; ^set(&x, &x); return vec3f(); } }"},
               {"aliased-pointers",
                "var<private> g: i32; fn h(p: ptr<private, i32>) { *p = g; } @fragment fn f() { ^h(&g); }"}},
              swap);
  EXPECT_EQ(output_of(swap + "fn setup() { var x = 1; set(&x, &x); print(x); }"), "2");
}

TEST(Wgsl, AnOverrideIsNoConstantButCanSizeWorkgroupMemory) {
  expect_each({{"not-constant", "const a = ^n;"},
               {"bad-type", "var<private> a: ^array<f32, n>;"},
               {"bad-type", "override ^v = vec2f();"},
               {"redeclared", "@id(1) override a = 1; @id(1) override ^b = 2;"}},
              "override n = 4; ");
  EXPECT_EQ(errors_of("override n = 0; var<workgroup> a: array<f32, n>; fn f() -> i32 { return 1 + n; }"), "");
}

TEST(Wgsl, TheNumericBuiltInsGiveTheSameFoldedAndRun) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"extractBits(X(0xABCD1234u), 8, 12)", "3346"},
      {"extractBits(vec2(X(-256i), 0x70), 4, 8)", "(-16, 7)"},
      {"extractBits(X(-5i), 0, 32), extractBits(X(-5i), 32, 0)", "-5 0"},
      {"insertBits(X(0xFFFFu), 0x15, 4, 4)", "65375"},
      {"pack4xI8(vec4(X(-1i), 2, 300, 0)), pack4xI8Clamp(vec4(X(-200i), 200, 0, 0))", "2884351 32640"},
      {"unpack4xI8(X(0x80FF017Fu)), dot4I8Packed(X(0xFF02u), 0x0303)", "(127, 1, -1, -128) 3"},
      {"pack2x16float(vec2(X(1f), -0x1p-24))", "2147564544"},
      {"unpack2x16float(X(0x7BFFC000u))", "(-2, 65504)"},
      {"quantizeToF16(X(2049f)), quantizeToF16(X(2051f))", "2048 2052"},
      {"bitcast<u32>(vec2(X(1h), 2)), bitcast<vec2h>(X(0x40003C00u))", "1073757184 (1, 2)"},
      {"ldexp(X(1.5f), 4), ldexp(X(0x1p-100f), 120)", "24 1048576"},
      {"frexp(X(-24f)).fract, frexp(vec2(X(1f), 0)).exp", "-0.75 (1, 0)"},
      {"modf(X(-2.5f)).fract, modf(X(-2.5f)).whole", "-0.5 -2"},
  };
  for (const auto& [arguments, expected] : cases) {
    const std::string setup = "fn setup() { print(" + arguments + "); }";
    EXPECT_EQ(output_of("fn X<T>(x: T) -> T { return x; }" + setup), expected) << arguments;
    std::string folded = setup;
    for (size_t at = 0; (at = folded.find("X(", at)) != std::string::npos;) folded.erase(at, 1);
    EXPECT_EQ(output_of(folded), expected) << folded;
  }
}

TEST(Wgsl, ASwizzleOfASwizzleCanBeAssigned) {
  EXPECT_EQ(output_of("fn setup() { var v = vec4(1, 2, 3, 4); var i = 1; v.wzy.yx += vec2(10, 20); v.zx[i] = 7; "
                      "v.yx.x++; print(v); }"),
            "(7, 3, 13, 24)");
}

TEST(Wgsl, WhatIsNeverEvaluatedCannotFail) {
  EXPECT_EQ(wgsl_errors("const a = true || sqrt(-1.0) > 0; const tiny = 1e-400; override n = 0; override m = 1 / n;"),
            "");
  expect_each_in_wgsl({{"divide-by-zero", "override n = 0; override m = n; var<private> a = ^1 / 0;"}});
}

TEST(Wgsl, AnAbstractResultStaysPrecise) {
  EXPECT_EQ(output_of("const parts = modf(4294967296.5); fn setup() { let h: f16 = parts.fract; print(h); }"), "0.5");
}

}  // namespace
}  // namespace limn::test
