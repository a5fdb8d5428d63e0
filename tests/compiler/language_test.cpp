#include <gtest/gtest.h>

#include "compiler/harness.hpp"

namespace limn::test {
namespace {

std::string in_setup(const std::string& body) { return output_of("fn setup() { " + body + " }"); }

TEST(Language, PrintsEachKindOfValue) {
  EXPECT_EQ(in_setup(R"(print(1, -2i, 3u, 1.0, 0.25, 0.1f, true, vec3(1, 2, 3), "a\{b\}\"");)"),
            R"(1 -2 3 1 0.25 0.1 true (1, 2, 3) a{b}")");
  EXPECT_EQ(output_of(R"(
    enum Mode { slow, fast }
    struct Dot { at: vec2f, mode: Mode, tags: list<string> }
    fn setup() {
      let dot = Dot(mode: .fast);
      dot.tags.push("n = {1 + 2}");
      print(dot, [1.5, 2], mat2x2f(1, 2, 3, 4));
    })"),
            "Dot(at: (0, 0), mode: .fast, tags: [n = 3]) [1.5, 2] ((1, 2), (3, 4))");
}

TEST(Language, AbstractNumbersTakeTheTypeThatTheyMeet) {
  EXPECT_EQ(in_setup("let x = 1u; let y = 0.5; print(x - 2, 1 / 2, 1 / 2.0, y * 3, (1 << 40) >> 38, 1e300 / 1e299);"),
            "4294967295 0 0.5 1.5 4 10");
  EXPECT_EQ(in_setup("print(0x1p-2, 0x.8p1f, 0xFFu, .5, 2., 1e2, 3f);"), "0.25 1 255 0.5 2 100 3");
}

TEST(Language, RangesAreHalfOpenAndHaveTheTypeOfTheirBounds) {
  EXPECT_EQ(
      in_setup("for (i in 0..2) { print(i - 1); } for (i in 0..1u) { print(i - 1); } for (i in 3..1) { print(i); }"),
      "-1\n0\n4294967295");
  EXPECT_EQ(in_setup("var n = 2; for (i in 0..n) { n += 1; } print(n);"), "4");
}

TEST(Language, ChoiceEvaluatesOneArm) {
  EXPECT_EQ(output_of(R"(
    fn say(x: f32) -> f32 { print("say", x); return x; }
    fn setup() {
      var a = 1; var b = 2;
      print(a < b ? say(1) : say(2), a > b ? 7 : say(3), a < b ? 8 : say(4), a < b ? b : a > b ? 0 : 1);
      print(a > b && say(5) > 0, a < b || say(6) > 0, a < b ? "x" : "y");
    })"),
            "say 1\nsay 3\n1 3 8 2\nfalse true x");
}

TEST(Language, AChoiceBetweenPlainNumbersTakesTheTypeThatItMeets) {
  EXPECT_EQ(in_setup("var c = true; let x: f32 = c ? 1 : 0; print(x / 2, vec2f(0.5) * (c ? -1 : 1), (c ? 1 : 0) / 2, "
                     "[5, 6][c ? 1 : 0]);"),
            "0.5 (-0.5, -0.5) 0 6");
}

TEST(Language, SwizzlesCanBeAssigned) {
  EXPECT_EQ(in_setup("var v = vec4(1, 2, 3, 4); v.xy = v.yx; v.ab *= 10; v.x++; print(v);"), "(3, 1, 30, 40)");
}

TEST(Language, ArgumentsMayBeNamedOrLeftToTheirDefaults) {
  EXPECT_EQ(output_of(R"(
    const two = 2.0;
    fn f(a: f32, b = 1.0, c = two) -> vec3f { return vec3f(a, b, c); }
    struct S { a: i32, b = 5, c: f32 }
    fn setup() { let two = 9.0; print(f(0), f(2, b: 3), f(c: 4, a: two), S(c: 1), S(1, 2, 3)); })"),
            "(0, 1, 2) (2, 3, 2) (9, 1, 4) S(a: 0, b: 5, c: 1) S(a: 1, b: 2, c: 3)");
}

TEST(Language, OverloadsPickTheCheapestConversion) {
  EXPECT_EQ(output_of(R"(
    fn kind(x: f32) -> string { return "f32"; }
    fn kind(x: i32) -> string { return "i32"; }
    fn kind<T>(x: T) -> string { return "any"; }
    fn kind<N, T: float>(x: vec<N, T>, y: T) -> string { return "{N} floats"; }
    fn setup() { print(kind(1), kind(1.0), kind(1u), kind(vec3(1), 2), kind<u32>(1)); })"),
            "i32 f32 any 3 floats any");
}

TEST(Language, AMethodIsFoundBesideItsTypeAndTakesTheAddress) {
  const Files files{{"counter.limn", R"(
    struct Counter { n: i32 }
    fn bump(c: ptr<function, Counter>, by = 1) { c.n += by; }
    @property fn doubled(c: Counter) -> i32 { return 2 * c.n; })"}};
  EXPECT_EQ(output_of(R"(
    import package::counter::Counter;
    var all = list<Counter>();
    fn bump(c: Counter) { print("the wrong one"); }
    fn setup() {
      all.push(Counter());
      all[0].bump();
      all[0].bump(by: 2);
      print(all[0].doubled, vec2f(3, 4).length(), (-2).abs());
    })",
                      files),
            "6 5 2");
}

TEST(Language, TheLibrarysOwnHelpersNeverStandInForAUsersMethod) {
  EXPECT_EQ(output_of("fn total(v: vec2f) -> f32 { return 7; } fn setup() { print(vec2f(1).total()); }"), "7");
  EXPECT_EQ(errors_of("import std::text::append;"), "1:19 unknown-name");
}

TEST(Language, ValuesCopyAndReferencesShare) {
  EXPECT_EQ(output_of(R"(
    struct Plain { n: i32 }
    @reference struct Shared { n: i32 }
    fn same(s: Shared) -> Shared { return s; }
    fn setup() {
      var a = Plain(1); var b = a; b.n = 2;
      let c = Shared(1); same(c).n = 2;
      var lists: array<list<i32>, 2>; lists[0].push(1);
      print(a.n, c.n, c == same(c), c == Shared(2), lists);
    })"),
            "1 2 true false [[1], []]");
}

TEST(Language, ListsGrowAndShrink) {
  EXPECT_EQ(in_setup(R"(
    let l = list<i32>();
    for (i in 1..5) { l.push(i); }
    print(l.pop(), l.remove(0), l);
    l.resize(3); print(l, l.len); l.clear(); print(l.len);
l.pop();)"),
            "4 1 [2, 3]\n[2, 3, 0] 3\n0\n6:1 bad-argument");
}

TEST(Language, ControlFlowFollowsWgsl) {
  EXPECT_EQ(in_setup(R"(
    var i = 0;
    loop {
      let step = 1;
      switch (i) {
        case 0, 2: { continue; }
        case 1, default { print(i); break; }
      }
      continuing { i += step; break if i == 4; }
    }
    for (var j = 0; j < 2; j++) { var fresh: i32; fresh++; print(fresh); }
    while (true) { if (i == 0) { break; } else if (i > 2) { i--; } else { i -= 2; } }
    print(i, 1--1);)"),
            "1\n3\n1\n1\n0 2");
}

TEST(Language, NewWordsAndPredeclaredNamesCanBeDeclared) {
  EXPECT_EQ(output_of(R"(
    fn draw(x: i32) { print("draw", x); }
    fn length(x: i32) -> i32 { return 7; }
    const canvas = 3;
    fn setup() { let in = 1; var out = 2; out = 4; let mut = 5; let f32 = 6; draw(in + out); print(length(mut), canvas, f32); })"),
            "draw 5\n7 3 6");
}

TEST(Language, ConstantsFoldAsTheCpuComputes) {
  const std::string cases = R"(
    print(inverse(m) * m * vec4f(1, 2, 3, 4), determinant(m), transpose(m)[0], vec4f(1) * m, (m + m - m * 2)[3]);
    print(cross(v, v.zxy), reflect(v, vec3f(0, 1, 0)), refract(vec3f(0, -1, 0), vec3f(0, 1, 0), v.x), dot(v, v));
    print(pack4x8unorm(v.xyzx / 4), unpack4x8snorm(pack4x8snorm(-v.xyzx)), countLeadingZeros(u32(v.z)), saturate(v - 1.5));
  )";
  const std::string values = "m = mat4x4f(2, 0, 0, 0, 1, 4, 0, 0, 0, 0, 8, 0, 1, 2, 3, 1); KIND v = vec3f(1, 2, 3);";
  const auto run = [&](const std::string& kind) {
    return in_setup(kind + " " + std::string(values).replace(values.find("KIND"), 4, kind) + cases);
  };
  EXPECT_EQ(run("const"),
            "(1, 2, 3, 4) 64 (2, 1, 0, 1) (2, 5, 8, 7) (0, 0, 0, 0)\n"
            "(1, 7, -5) (1, -2, 3) (0, -1, 0) 14\n"
            "1086292032 (-1, -1, -1, -1) 30 (0, 0.5, 1)");
  EXPECT_EQ(run("var"), run("const"));
}

TEST(Language, TheInverseOfAGeneralMatrixUndoesIt) {
  EXPECT_EQ(in_setup(R"(
    var m = mat4x4f(2, 3, 1, 5, 1, 0, 3, 1, 0, 2, -3, 2, 0, 2, 3, 1);
    let n = mat3x3f(m[0].xyz, m[1].xyz, m[2].xyz);
    let o = mat2x2f(m[0].xy, m[1].xy);
    print(round(inverse(m) * m * vec4f(1, 2, 3, 4)), round(inverse(n) * n * vec3f(1, 2, 3)), round(inverse(o) * o * vec2f(1, 2)));
    print(determinant(m));)"),
            "(1, 2, 3, 4) (1, 2, 3) (1, 2)\n1");
}

TEST(Camera, ProjectsItsTargetToTheCentreAndItsRaysBackToTheirPixels) {
  EXPECT_EQ(in_setup(R"(
    var camera = OrbitCamera(radius: 5, theta: 1, phi: 0.7, target: vec3f(1, 2, 3));
    let ray = camera.ray(vec2f(0.75, 0));
    for (point in [camera.target, ray.origin + 3 * ray.direction]) {
      let clip = camera.view_projection * vec4f(point, 1);
      print(vec2i(round(clip.xy / clip.w * 100)));
    }
    camera.update(); print(camera.changed);
    camera.theta += 1; camera.update(); print(camera.changed, round(distance(camera.position, camera.target)));)"),
            "(0, 0)\n(50, 100)\nfalse\ntrue 5");
}

TEST(Camera, DepthIsReversedUnlessAskedOtherwise) {
  EXPECT_EQ(in_setup(R"(
    for (camera in [OrbitCamera(), OrbitCamera(depth: .standard)]) {
      let near = camera.projection * vec4f(0, 0, -1, 1);
      let far = camera.projection * vec4f(0, 0, -100, 1);
      print(near.z / near.w > far.z / far.w, far.z > 0 && far.z < far.w);
    })"),
            "true true\nfalse true");
}

TEST(Modules, ImportsFollowWesl) {
  const Files files{{"lib/noise.limn", R"(
                       import super::util::twice;
                       var seed = say("noise");
                       fn say(name: string) -> i32 { print(name); return 3; }
                       fn fbm() -> i32 { return twice(seed) + package::offset; })"},
                    {"lib/util.wgsl", "fn twice(x: i32) -> i32 { return 2 * x; } const one = 1;"}};
  EXPECT_EQ(output_of(R"(
    import package::lib::{noise::{fbm, say as announce}, util};
    const offset = 10;
    var own = announce("main");
    fn setup() { print(fbm(), util::twice(util::one), package::lib::util::one, std::transform::pi > 3); })",
                      files),
            "noise\nmain\n16 2 1 true");
}

TEST(Modules, MayImportEachOther) {
  EXPECT_EQ(
      output_of("import package::odd::odd; fn even(n: i32) -> bool { return n == 0 || odd(n - 1); }"
                "fn setup() { print(even(10), even(7)); }",
                {{"odd.limn", "import package::main::even; fn odd(n: i32) -> bool { return n != 0 && even(n - 1); }"}}),
      "true false");
}

TEST(Modules, FlagsSelectVariants) {
  const std::string source =
      "@if(fast && !debug) var a = 1; @if(!fast) var b = 2; fn f() { @if(fast) a++; @if(!fast) b++; }";
  EXPECT_EQ(compile(source).program->variables.at(0).name, "b");
  EXPECT_EQ(compile(source, {}, {.flags = {"fast"}}).program->variables.at(0).name, "a");
}

TEST(Modules, EveryPathThatMattersIsReportedFoundOrNot) {
  const Compilation missing = compile("import package::lib::a::f;");
  EXPECT_EQ(missing.diagnostics.at(0).id, "missing-file");
  EXPECT_NE(missing.diagnostics.at(0).message.find("lib/a.limn"), std::string::npos);
  std::vector<std::string> paths{"main.limn"};
  for (const std::string stem : {"lib/a", "lib/a/f"})
    for (const char* extension : {".limn", ".wgsl", ".glsl", ".vert", ".frag"}) paths.push_back(stem + extension);
  EXPECT_EQ(missing.paths, paths);
  const auto hash = [](const char* text) { return compile("import package::a::f;", {{"a.limn", text}}).input_hash; };
  EXPECT_EQ(hash("fn f() {}"), hash("fn f() {}"));
  EXPECT_NE(hash("fn f() {}"), hash("fn f() { }"));
}

TEST(Modules, HooksAreOnlyThoseOfTheEntryFileWithNoParameters) {
  const auto program =
      program_of("import package::a; fn frame(x: i32) {}", {{"a.limn", "fn setup() {} fn frame() {}"}});
  EXPECT_FALSE(program->setup);
  EXPECT_FALSE(program->find_export("frame"));
}

}  // namespace
}  // namespace limn::test
