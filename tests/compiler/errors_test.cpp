#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <random>

#include "compiler/mistakes.hpp"
#include "support/scratch.hpp"

namespace limn::test {
namespace {

std::string repeat(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST(Errors, InDeclarations) {
  expect_each({{"syntax", "fn f() ^{"},
               {"syntax", "^void main() {}"},
               {"syntax", "^/* /* */"},
               {"redeclared", "var a = 1; fn ^a() {}"},
               {"redeclared", "fn f(a: i32) {} fn ^f(b: i32) {}"},
               {"cycle", "const a = b; const b = ^a;"},
               {"cycle", "struct S { s: ^S }"},
               {"not-constant", "var a = 1; const b = ^a;"},
               {"missing-return", "fn ^f(a: bool) -> i32 { if (a) { return 1; } }"},
               {"missing-type", "fn f(^a) {}"},
               {"not-a-type", "const c = 1; var a: ^c;"},
               {"bad-type", "var a: ^vec3;"},
               {"bad-type", "var a: array<f32, ^0>;"},
               {"too-large", "var a: ^array<mat4x4f, 2000000>;"},
               {"bad-attribute", "@^slider(0, 1) var a = true;"},
               {"bad-attribute", "@^shiny fn f() {}"},
               {"assertion", "const_assert ^1 > 2;"},
               {"unknown-module", "import ^lib::a;"},
               {"unknown-module", "import super::^super::a::b;"},
               {"unknown-name", "import std::transform::^rotate;"},
               {"ambiguous-call", "fn f(a = 1) {} fn f(b = 1.0) {} fn g() { ^f(); }"},
               {"gpu-only", "fn f() -> f32 { return ^dpdx(1.0); } var a = f();"}});
}

TEST(Errors, InStatementsAndExpressions) {
  expect_each({{"syntax", "let a = 1 +^;"},
               {"syntax", "^float x = 1.0;"},
               {"syntax", "let a = ^012;"},
               {"syntax", "let a = ^“b;"},
               {"needs-parentheses", "let a = ^true && true || true;"},
               {"unknown-name", "let a = ^b; let c = a + 1;"},
               {"type-mismatch", "var i = 1; let a = ^i * 0.5;"},
               {"type-mismatch", "let a: u32 = ^1i;"},
               {"type-mismatch", "if (^1) {}"},
               {"type-mismatch", "return ^1;"},
               {"argument-count", "let a = ^vec4f(1, 2, 3);"},
               {"argument-count", "let a = ^sin(1, 2);"},
               {"unknown-argument", "let a = sphere(radios: ^1);"},
               {"no-overload", "let a = ^dot(vec2f(), vec3f());"},
               {"unknown-member", "let a = vec2f().^z;"},
               {"unknown-member", "let a = texture(1, 1, format: ^.rgb);"},
               {"unknown-enum", "let a = ^.add;"},
               {"not-assignable", "let a = 1; ^a = 2;"},
               {"not-assignable", "^env.time = 2;"},
               {"not-assignable", "let c = OrbitCamera(); ^c.update();"},
               {"not-assignable", "var v = vec2f(); v.^xx = v;"},
               {"no-value", "let a = ^print(1);"},
               {"out-of-range", "let a = [1, 2][^2];"},
               {"overflow", "let a = ^3000000000;"},
               {"overflow", "var a = 1; a = ^a << 32;"},
               {"divide-by-zero", "var a = 1; a = ^a / 0;"},
               {"not-finite", "let a = ^normalize(vec2f());"},
               {"misplaced-jump", "^break;"},
               {"endless-loop", "^loop {}"},
               {"bypassed", "loop { if (true) { continue; } let a = true; continuing { break if ^a; } }"},
               {"missing-default", "^switch (1) { case 1 {} }"},
               {"gpu-only", "^discard;"}},
              "fn frame() { ", " }");
}

TEST(Errors, InSites) {
  const std::string stages = " { vertex (v) { return vec4f(); } fragment (f) { return vec4f(); } }";
  expect_each({{"assigns-capture", "var a = 1; shade (p) { ^a = 2; return vec4f(); }"},
               {"missing-return", "shade (^p) {}"},
               {"type-mismatch", "shade (p) { return ^p.uv; }"},
               {"type-mismatch", "shade (p in ^1) { return vec4f(); }"},
               {"unknown-member", "shade (p) { return p.^color; }"},
               {"unknown-argument", "shade (p, ^cull: .back) { return vec4f(); }"},
               {"not-constant", "var b = Blend.add; shade (p, blend: ^b) { return vec4f(); }"},
               {"host-only", "shade (p) { ^shade (q) { return vec4f(); } return vec4f(); }"},
               {"no-depth", "shade (p) { out ^depth = 1.0; return vec4f(); }"},
               {"no-depth", "^draw (cube(), compare: .less)" + stages},
               {"argument-count", "^draw (instances: 1)" + stages},
               {"bad-argument", "draw (cube(), samples: ^3)" + stages},
               {"wrong-stage", "out ^a = 1;"}},
              "fn frame() { ", " }");
}

TEST(Errors, SeveralAreFoundInOneRunAndNoneCascades) {
  EXPECT_EQ(errors_of("fn a() { let x = ; let y = (1; }\n"
                      "fn b() -> Missing { let z = nothing; return z.w + a(); }\n"
                      "fn c() { let n: i32 = 1.5\n"
                      "  b(); }\n"
                      "fn d() { var q: f32 = true; q = q.x; }\n"),
            "1:18 syntax, 2:11 unknown-name, 2:29 unknown-name, 3:26 syntax, 5:23 type-mismatch, 5:35 unknown-member");
}

TEST(Errors, SuggestTheNearestName) {
  const auto message = [](const std::string& source) { return compile(source).diagnostics.at(0).message; };
  EXPECT_EQ(message("var speed = 1; var a = sped;"), "nothing is named 'sped'; did you mean 'speed'?");
  EXPECT_EQ(message("var a = inversesqrt(2);"), "nothing is named 'inversesqrt'; did you mean 'inverseSqrt'?");
  EXPECT_EQ(message("var a = env.tim;"), "Environment has no member 'tim'; did you mean 'time'?");
}

TEST(Errors, InAGenericFunctionNameTheCall) {
  const Diagnostic error = compile("fn f<T>(x: T) -> T { return -x; }\nvar a = f(1u);").diagnostics.at(0);
  EXPECT_EQ(error.place.line, 1U);
  EXPECT_EQ(error.notes.at(0).place.line, 2U);
}

TEST(Errors, HaveTheSamePlaceHoweverTheFileWasSaved) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    for (const std::string mark : {"", "\xEF\xBB\xBF"}) {
      const std::string source =
          fmt::format("{0}var a = b; // caf\xE9{1}fn f() {{{1}\tlet é = \"ü\" + c;{1}}}", mark, end);
      EXPECT_EQ(errors_of(source), "1:9 unknown-name, 3:16 unknown-name");
    }
  }
  EXPECT_EQ(errors_of(std::string("\xFF\xFE"
                                  "f\0n\0",
                                  6)),
            "1:1 not-utf8");
}

TEST(Errors, InputPastALimitIsRefused) {
  const auto id = [](const std::string& source) { return std::string(compile(source).diagnostics.at(0).id); };
  EXPECT_EQ(id("const a = " + repeat("(", 100000)), "too-deep");
  EXPECT_EQ(id("const a = 1" + repeat("+1", 100000) + ";"), "too-deep");
  EXPECT_EQ(id("const a = " + repeat("!", 100000)), "too-deep");
  EXPECT_EQ(id("fn f() " + repeat("{", 100000)), "too-deep");
  EXPECT_EQ(id("var a: " + repeat("list<", 100) + "i32" + repeat(">", 100) + ";"), "too-deep");
  EXPECT_EQ(id("fn f<T>(x: T) { f([x]); } fn g() { f(1); }"), "too-deep");
  EXPECT_EQ(id("fn f(x: i32 = f()) -> i32 { return x; }"), "cycle");
  EXPECT_EQ(id(repeat(std::string(1024, ' '), 17 * 1024)), "too-large");
  std::string chain;
  for (int i = 0; i < 5000; ++i) chain += "const c" + std::to_string(i) + " = c" + std::to_string(i + 1) + ";";
  EXPECT_EQ(id(chain + "const c5000 = 1;"), "too-deep");
}

TEST(Errors, AnyDamageToAGoodFileGivesAProgramOrALocatedError) {
  FileResolver files(source_path(""));
  for (const char* name : {"examples/showcase.limn", "examples/life.limn", "tests/examples/toy_car.limn"}) {
    const std::string good = *files.read(name);
    ASSERT_EQ(errors_of(good), "");
    EXPECT_TRUE(rc::check([&](uint32_t seed) {
      std::mt19937 random(seed);
      for (int round = 0; round < 5; ++round) {
        // A slip of the hand: some text is lost, and sometimes other text lands in its place.
        std::string text = good;
        const std::string pasted = random() % 2 == 0 ? "" : good.substr(random() % good.size(), random() % 12);
        text.replace(random() % text.size(), random() % 12, pasted);
        const Compilation result = compile(text);
        RC_ASSERT(result.failed() == !result.program);
        for (const Diagnostic& each : result.diagnostics) RC_ASSERT(each.place.line > 0U && each.id != "compiler-bug");
      }
    }));
  }
}

}  // namespace
}  // namespace limn::test
