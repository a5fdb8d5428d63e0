// GLSL files that Limn imports. Their functions run on the VM here, which shows what they mean.

#include <gmock/gmock.h>

#include "compiler/harness.hpp"

namespace limn::test {
namespace {

using testing::HasSubstr;

/// What `print(arguments)` shows, where `g` is the GLSL.
std::string printed(const std::string& glsl, const std::string& arguments) {
  return output_of("import package::g; fn setup() { print(" + arguments + "); }", {{"g.glsl", glsl}});
}

Diagnostic first_error(const std::string& glsl, Files others = {}) {
  others["g.glsl"] = glsl;
  const Compilation result = compile("import package::g::f;", others);
  return result.program ? Diagnostic{"ok"} : result.diagnostics.at(0);
}

std::string where(const Diagnostic& error) {
  return error.place.file + ':' + std::to_string(error.place.line) + ' ' + std::string(error.id);
}

std::string repeated(const std::string& text, int times) {
  std::string whole;
  for (int i = 0; i < times; ++i) whole += text;
  return whole;
}

TEST(GlslImports, FunctionsStructsAndOverloadsKeepTheirNames) {
  const Files files{{"lib/shapes.glsl", R"(
    struct Hit { float distance; int id; };
    Hit nearer(Hit a, Hit b) { if (a.distance < b.distance) return a; return b; }
    float twice(float x) { return 2. * x; }
    vec2 twice(vec2 x) { return x + x; })"}};
  EXPECT_EQ(output_of(R"(
    import package::lib::shapes::{Hit, nearer, twice};
    fn setup() { print(nearer(Hit(2, 7), Hit(1, 8)).id, twice(1.5f), twice(vec2f(1, 2)).y); })",
                      files),
            "8 3 4");
}

TEST(GlslImports, NamesThatLimnKeepsGetAnUnderscore) {
  EXPECT_EQ(printed("struct S { int loop; }; int let(S fn) { int var = fn.loop; return var; }"
                    "float select(float x) { return x > 0. ? 1. : 2.; }",
                    "g::let_(g::S(3)), g::S(4).loop_, g::select_(1)"),
            "3 4 1");
}

TEST(GlslImports, OutParametersArePointers) {
  EXPECT_EQ(output_of("import package::g::f; fn setup() { var a = 5; var b = 5; f(1, &a, &b); print(a, b); }",
                      {{"g.glsl", "void f(int by, out int a, inout int b) { by++; a += by; b += by; }"}}),
            "2 7");
}

TEST(GlslImports, APrototypeNeedsABodyOnlyIfItIsCalled) {
  EXPECT_EQ(printed("int never(); int g(const in int[2], int); int h(void); int f() { return g(int[](1, 2), h()); }"
                    "int g(const int a[1 + 1], in int b) { return a[1] + b; } int h() { return 1; }",
                    "g::f()"),
            "3");
}

TEST(GlslImports, AUniformIsAVariable) {
  EXPECT_EQ(output_of("import package::g; fn setup() { print(g::f()); g::gain = 3; print(g::f()); }",
                      {{"g.glsl", "uniform float gain = 2.; float f() { return gain * 2.; }"}}),
            "4\n6");
}

TEST(GlslImports, AGlobalThatNeverChangesMayBeAFormula) {
  EXPECT_EQ(printed(R"(
    uniform float gain = 2.;
    const mat2 a = transpose(mat2(1, 2, 3, 4)), b = inverse(a);
    const int plain = 3;
    float scaled = gain * a[0].y;
    float f(int i) { float a = b[i].y; return a + scaled + float(plain); }
    void main() { gl_FragColor = vec4(f(0)); })",
                    "g::f(0), g::f(1)"),
            "10.5 8.5");
}

TEST(GlslMeaning, WhatHasNoValueIsZeroEachTimeThatItIsDeclared) {
  EXPECT_EQ(printed(R"(
    struct S { vec2 v; };
    float f() {
      float total;
      for (int i; i < 3; i++) {
        float a, b = 1., c[2];
        S s;
        total += ++a + b + ++c[1] + ++s.v.y;
      }
      return total;
    }
    int g() { if (f() < 0.) return 1; })",
                    "g::f(), g::g()"),
            "12 0");
}

TEST(GlslMeaning, ArgumentsAreCopiedInAndOut) {
  EXPECT_EQ(printed(R"(
    int both(inout int a, inout int b) { a += 1; return b; }
    void turn(inout vec2 p) { p = vec2(-p.y, p.x); }
    int same() { int x = 1; return both(x, x); }
    float part() { vec3 p = vec3(1, 2, 3); turn(p.zx); return p.x * 10. + p.z; })",
                    "g::same(), g::part()"),
            "1 29");
}

TEST(GlslMeaning, OperatorsAndBuiltInsAreGlsls) {
  EXPECT_EQ(printed(R"(
    float remainder(float x) { return mod(x, 3.); }
    float angle(float x) { return atan(x, -1.); }
    float column(float x) { return (mat2(x, 2, 3, 4) * vec2(0, 1)).x; }
    float each(float x) { return matrixCompMult(mat2(x), mat2(3))[1][1] + outerProduct(vec2(x), vec2(1, 2))[1].x; }
    float whole(float x) { float w; float rest = modf(x, w); return w * 10. + rest; }
    bool equal_(float x) { return vec2(x, 1) == vec2(1) && mat2(x) != mat2(2); })",
                    "g::remainder(-1), g::angle(0) > 3, g::column(1), g::each(2), g::whole(2.5), g::equal_(1)"),
            "2 true 3 10 20.5 true");
}

TEST(GlslMeaning, SmallWholePowersTakeANegativeBase) {
  EXPECT_EQ(printed("float f(float x) { return pow(x, 3.); } float g(vec2 v) { return pow(v, vec2(8)).y + pow(v, "
                    "vec2(1, 0.5)).x; }",
                    "g::f(-2), g::g(vec2f(4, -2))"),
            "-8 260");
}

TEST(GlslMeaning, WhatLimnWouldRefuseInAConstantIsAValue) {
  EXPECT_EQ(printed(R"(
    const float far = 1. / 0.;
    bool endless() { return isinf(far) && isnan(far - far) && far > 1e38; }
    uint wraps() { uint most = 0xFFFFFFFFu; return most * 3u + (1u << 31); }
    float backwards(float x) { return smoothstep(1., 0., x) + clamp(x, 2., 2.); }
    int never(int x) { return x > 0 ? x : x / 0 + (x << 40); })",
                    "g::endless(), g::wraps(), g::backwards(0.5), g::never(1)"),
            "true 2147483645 2.5 1");
}

TEST(GlslMeaning, ThePreprocessorSeesIncludesAndTheirOwnFolders) {
  const Files files{{"g.glsl", "#include \"lib/a.glsl\"\n#include \"lib/b.glsl\"\nint f() { return TWICE(b()); }"},
                    {"lib/a.glsl", "#include \"b.glsl\"\n#define TWICE(x) (2 * \\\n (x))"},
                    {"lib/b.glsl", "#pragma once\nint b() { return 21; }"}};
  EXPECT_EQ(output_of("import package::g::f; fn setup() { print(f()); }", files), "42");
  EXPECT_THAT(compile("import package::g::f;", files).paths, testing::IsSupersetOf({"lib/a.glsl", "lib/b.glsl"}));
}

TEST(GlslMeaning, FlagsAreDefined) {
  const Files files{{"g.glsl", "#ifdef fast\nint f(int fast) { return fast; }\n#endif"}};
  EXPECT_TRUE(compile("import package::g::f;", files, {.flags = {"fast", "no name"}}).program);
  EXPECT_EQ(errors_of("import package::g::f;", files), "1:20 unknown-name");
}

TEST(GlslMeaning, WhatBrowsersTakeAndGlslangDoesNot) {
  const std::string es = "#version 300 es\nprecision highp float;\n";
  for (const char* text :
       {"#define USE SIGNED()\n#define SIGNED(sign) (sign 3)\n#define NONE() 0\nint f() { return USE + NONE( ); }",
        "int f() { const mat2 a = inverse(mat2(0.25)), b = a; const int n = 2; const float c = b[0].x;"
        "const float d = tanh(0.) + c; int all[n]; return int(d) - 1; }",
        "struct Ray { float length; }; int f() { Ray r[1]; r[0].length = length(vec2(2, 0));"
        "return int(r[0].length) + r.length(); }",
        "struct A { int x; }; struct B { int x; }; int f() { const int n = 1, A = n, B = max(A, 1); return n + A + B; "
        "}",
        "struct A { int x; }; struct B { int x; }; int f() { int n, A, B; n = 3; return n + A + B; }",
        "int g(highp int x); int g(lowp int buffer) { return buffer; } int f() { return g(3); }",
        "const int textureSize = 2; int mix(int x) { return x; } int f() { return mix(int(mix(0., 2., 0.5))) + "
        "textureSize; }",
        "int filter(int input) { int smooth = input; return smooth; } int f() { return filter(3); }",
        "int f() { uint x = 2u; x++; return bvec2(ivec2(x)).x ? -int(-x) : 0; }"})
    EXPECT_EQ(printed(es + text, "g::f()"), "3") << text;
  EXPECT_EQ(where(first_error(es + "int mix(int x) { return x; }\nint f() { return oops; }")), "g.glsl:4 glsl");
}

TEST(GlslMeaning, LongTablesKeepEveryNumber) {
  const std::string zeros = repeated("0., ", 1500);
  EXPECT_EQ(printed("const float a[] = float[](-.5, " + zeros +
                        "2e1f);\n"
                        "const float b[] = float[](1., " +
                        zeros +
                        "1. + 2.);\n"
                        "const uvec2[] c = uvec2[](" +
                        repeated("uvec2(1, 2u), ", 500) +
                        "uvec2(0xFFFFFFFF, -2));\n"
                        "float first() { const float k = a[0]; return k; } float sum(int i) { return a[i] + b[i]; }"
                        "uvec2 last() { return c[c.length() - 1]; }"
                        "int local(int i) { int d[] = int[](" +
                        repeated("-7, ", 800) + "010); return d[i]; }",
                    "g::first(), g::sum(1501), g::last().x, g::last().y, g::local(3), g::local(800)"),
            "-0.5 23 4294967295 4294967294 -7 8");
}

TEST(GlslMeaning, AFileIsReadAsEditorsSaveIt) {
  for (const char* text : {"\xEF\xBB\xBF#version 300 es\r\n#define N \\\r\n 3\r\nint f() { return N; }\r\n",
                           "// \xC3\xA9t\xC3\xA9\r/* */ #version 450\rint f() { return 3; }",
                           "#version 100\nint\xC2\xA0"
                           "f() { return 3; } // \\"})
    EXPECT_EQ(printed(text, "g::f()"), "3") << text;
}

TEST(GlslErrors, NameTheAuthorsFileLineAndColumn) {
  const Diagnostic error = first_error("#version 300 es\n#line 100\nint f() {\n  return 1 + nothing;\n}");
  EXPECT_EQ(where(error), "g.glsl:4 glsl");
  EXPECT_EQ(error.place.column, 14);
  EXPECT_THAT(to_string(error), HasSubstr("return 1 + nothing;"));

  const std::string includes = "\n#include \"lib/a.glsl\"\nint f() { return 1; }\n";
  EXPECT_EQ(where(first_error(includes, {{"lib/a.glsl", "\n\nint a() { return true; }"}})), "lib/a.glsl:3 glsl");
  EXPECT_EQ(where(first_error(includes + "oops", {{"lib/a.glsl", "\n\n\n\n\n"}})), "g.glsl:4 glsl");
  EXPECT_EQ(where(first_error(includes)), "g.glsl:2 missing-file");
  EXPECT_EQ(where(first_error("#version 120\n\n#error no")), "g.glsl:3 glsl");
}

TEST(GlslErrors, ThoseOfTheCheckerAlsoPointIntoTheGlsl) {
  const Compilation result = compile("import package::g::f; fn setup() { print(f(1)); }",
                                     {{"g.glsl", "float f(float x) {\n  x += 1.;\n  return dFdx(x);\n}"}});
  ASSERT_FALSE(result.program);
  EXPECT_THAT(to_string(result.diagnostics.at(0)), HasSubstr("g.glsl:3"));
}

TEST(GlslErrors, WhatLimnLacksIsNamed) {
  for (const auto& [glsl, named] : std::initializer_list<std::pair<std::string_view, const char*>>{
           {"uniform sampler2D all[2]; vec4 f() { return texture(all[0], vec2(0)); }", "arrays of samplers"},
           {"#version 400\nuint f(uint a) { uint c; return uaddCarry(a, a, c); }", "uaddCarry"},
           {"float f() { return 2. \xE2\x88\x92 1.; }", "ASCII"},
           {"float f() { return gl_FragCoord.x; }", "gl_FragCoord"},
           {"uniform float a; float b = a; float f() { return b++; }", "'b'"},
           {"float a = 1.; float b = a; float f() { return a++ + b; }", "'b'"},
           {"vec4 f() { return ftransform(); }", "ftransform"},
           {std::string_view("\xFF\xFEi\0n\0", 6), "UTF-16"},
           {"vec2 g(bool); vec2 g(in float x) { return vec2(x); } float f() { return g(true).x; }", "'g'"},
           {"vec2 g(); float f() { return g().x; }", "'g'"},
           {"#version 450\n#extension GL_EXT_debug_printf : enable\nvoid f() { debugPrintfEXT(\"%d\", 1); }",
            "debugPrintfEXT"},
           {"float f() { return f(); }", "recursion"}}) {
    const Diagnostic error = first_error(std::string(glsl));
    EXPECT_THAT(error.message, HasSubstr(named)) << glsl;
    EXPECT_EQ(error.place.file, "g.glsl");
  }
}

TEST(GlslErrors, InputPastALimitIsRefused) {
  EXPECT_EQ(first_error("#include \"g.glsl\"").id, "too-deep");
  EXPECT_EQ(first_error("int f() { return " + repeated("(", 5000) + "1" + repeated(")", 5000) + "; }").id, "too-deep");
  EXPECT_EQ(first_error("int f(int x) { return x" + repeated(" + x", 50000) + "; }").id, "too-deep");
  EXPECT_EQ(first_error("int f(int x) { return x" + repeated("+x", 50000) + "; }").id, "too-deep");
  for (const int links : {1500, 20000})
    EXPECT_THAT(first_error("void f(int x) { " + repeated("if (x > 0) x++; else ", links) + "x--; }").message,
                HasSubstr("nest"));
  EXPECT_EQ(first_error("void f(int x) { x++" + repeated(", x++", 50000) + "; }").id, "too-deep");
  EXPECT_EQ(first_error("int f(int x) { " + repeated("x += x >> 1; ", 5000) + "return x; }").id, "ok");
}

}  // namespace
}  // namespace limn::test
