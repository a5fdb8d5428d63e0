// `print`, `assert` and the budget for loops, in GPU code.

#include <fmt/core.h>

#include "sites/kernels.hpp"

namespace limn::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

/// As `id line: message`.
std::string describe(const Result<>& ran) {
  return ran ? "" : fmt::format("{} {}: {}", ran.error().id, ran.error().place.line, ran.error().message);
}

const Blueprint& only_site(const TestSketch& sketch) { return sketch.script->program().blueprints.at(0); }

TEST(GpuPrint, WritesValuesAsTheCpuDoes) {
  const std::string source = R"(
    enum Mode { slow, fast }
    struct Thing { mode: Mode, on: vec2<bool>, m: mat2x2f, a: array<u32, 3> }
    var name = "ünï";
    var scale = 0.1;
    fn pair_of(a: i32) -> string { return "<{a}|{-a}>"; }
    fn log(what: string, x: f32) { print("{what}: {x}"); }
    fn all_kinds(i: i32) {
      let x = f32(i);
      print(i - 1, u32(i - 1), x / 4, scale, i == 1, vec3f(x, -2, 1e20), bitcast<f32>(0x7F800000 + i / 8));
      print(Thing(i == 1 ? Mode.fast : Mode.slow, vec2(true, i == 0), mat2x2f(x, 1, 2, 3), [1, 2, u32(i)]));
      print(pair_of(i), pair_of(i + 7), name, complex(x, 2));
      for (k in 0..2) { log("turn {k} of {name}", x); }
      log("plain", 0.5);
      print();
    }
    @export fn on_cpu() { for (i in 0..3) { all_kinds(i); } }
    fn frame() { parallel for (i in 0..3) { all_kinds(i); } })";
  each_way([&](const SketchOptions& options) {
    TestSketch sketch(source, options);
    const Lines expected = sketch.frame("on_cpu");
    ASSERT_THAT(expected, SizeIs(21));
    EXPECT_EQ(expected[9], "<1|-1> <8|-8> ünï complex(re: 1, im: 2)");
    EXPECT_EQ(sketch.frame(), expected);
    EXPECT_EQ(sketch.frame(), expected);
  });
}

TEST(GpuPrint, ComesInTheOrderOfSitesAndItems) {
  Lines expected;
  for (const char* round : {"a", "b"}) {
    for (int i = -3000; i < 3000; i += 100)
      expected.insert(expected.end(), {fmt::format("{} {}", round, i), fmt::format("again {}", i)});
  }
  expected.insert(expected.end(), {"(20, 0)", "(0, 17)", "(20, 17)", "synced"});
  expect_prints(R"(
    let b = buffer<i32>(3000);
    let t = texture(21, 18);
    fn frame() {
      for (round in ["a", "b"]) {
        parallel for (i in -3000..3000) {
          b[i] += 1;
          if (i % 100 == 0) { print(round, i); print("again", i); }
        }
      }
      parallel for (p in t) { if (p.xy.x % 20 == 0 && p.xy.y % 17 == 0 && any(p.xy != vec2i())) { print(p.xy); } }
      gpu.sync();
      print("synced");
    })",
                expected);
}

TEST(GpuPrint, WorksInADispatchAroundBarriers) {
  if (!gpu_has_compute()) GTEST_SKIP();
  expect_prints(R"(
    var<workgroup> seen: array<u32, 2>;
    @compute @workgroup_size(2) fn swap(@builtin(global_invocation_id) id: vec3u) {
      seen[id.x % 2] = id.x;
      assert(id.x < 4, "{id} is too far");
      workgroupBarrier();
      print(id.x, "sees", seen[1 - id.x % 2]);
    }
    fn frame() { dispatch(swap, groups: 2); })",
                {"0 sees 1", "1 sees 0", "2 sees 3", "3 sees 2"});
}

TEST(GpuPrint, WorksInFragmentsThatShareAPass) {
  if (!gpu_has_compute()) GTEST_SKIP();
  const std::string source = R"(
    fn frame() {
      for (i in 0..2) { shade (p) { if (p.xy.x == 3 && p.xy.y < 2) { print(i, p.xy); } return vec4f(1); } }
      shade (p) { if (p.xy.x + p.xy.y != 0) { discard; } print(p.pos); return vec4f(1); }
    })";
  const Lines expected{"0 (3, 0)", "0 (3, 1)", "1 (3, 0)", "1 (3, 1)", "(0.5, 0.5)"};
  expect_prints(source, expected);
  EXPECT_EQ(TestSketch(source, {.least_pixels_as_compute = 0}).frame(), expected);
}

TEST(GpuPrint, OfADroppedFrameNeverComes) {
  if (!gpu_has_compute()) GTEST_SKIP();
  TestSketch sketch("fn frame() { let n = env.frame; parallel for (i in 0..1) { print(n); } assert(n != 0); }");
  EXPECT_EQ(error_id(sketch.try_frame()), "assertion");
  EXPECT_THAT(sketch.printed, IsEmpty());
  EXPECT_THAT(sketch.frame(), ElementsAre("1"));
}

TEST(GpuPrint, CostsOtherSitesNothingAndLeavesTheVmAllItsThreads) {
  const TestSketch sketch(R"(
    let b = buffer<i32>(4);
    fn frame() {
      parallel for (i in 0..4) { b[i] = i; }
      parallel for (i in 0..4) { print("i = {i}"); assert(i < 4, "{i}"); }
    })",
                          on_null);
  const std::vector<Blueprint>& sites = sketch.script->program().blueprints;
  EXPECT_FALSE(sites[0].reporting.has_value());
  EXPECT_THAT(sites[0].bindings, SizeIs(1));
  EXPECT_FALSE(sites[1].compute.value().makes_objects);
}

TEST(GpuAssert, StopsAtTheFirstItemThatFailsWithItsOwnPlace) {
  each_way([](const SketchOptions& options) {
    TestSketch sketch(R"(const why = "too far";
      fn check(i: i32) { assert(i < 20000, why);
        assert(i < 700, why); }
      fn frame() {
        parallel for (i in 0..20000) { if (i % 350 == 0) { print("before", i); } check(i); if (i % 350 == 0) { print("after", i); } }
        parallel for (i in 0..4) { print("later"); assert(false); }
      }
      @export fn with_values() { parallel for (i in 0..20000) { assert(i < 5 || i % 3 != 0, "at {i}"); } gpu.sync(); print("on"); }
      @export fn holds() { parallel for (i in 0..20000) { assert(i >= 0); } })",
                      options);
    EXPECT_EQ(describe(sketch.try_frame()), "assertion 3: too far");
    EXPECT_THAT(sketch.printed, ElementsAre("before 0", "after 0", "before 350", "after 350", "before 700"));
    EXPECT_EQ(describe(sketch.try_frame("with_values")), "assertion 8: at 6");
    EXPECT_THAT(sketch.printed, IsEmpty());
    EXPECT_EQ(describe(sketch.try_frame("holds")), "");
  });
}

TEST(GpuAssert, IsNotLostAmongTooManyLines) {
  each_way([](const SketchOptions& options) {
    TestSketch sketch("fn frame() { parallel for (i in 0..9000) { print(array<i32, 40>()); assert(i < 8999); } }",
                      options);
    EXPECT_EQ(describe(sketch.try_frame()), "assertion 1: this assertion does not hold");
    EXPECT_GT(sketch.printed.size(), 1000U);
    EXPECT_LE(sketch.printed.size(), ReportBuffer::max_lines);
  });
}

/// Only a software device is asked to run a loop that has no end of its own.
class LoopBudget : public testing::Test {
 protected:
  void SetUp() override {
    if (TestDevice(gpu.backend, gpu.profile)->adapter().kind != rhi::AdapterKind::software) GTEST_SKIP();
  }

  static TestSketch start(const std::string& source) { return TestSketch(source, {.loop_budget = 5000}); }

  /// The source is run at `env.time` 0, and then at 0.25, when its loops must end by themselves.
  static void expect_stopped(const std::string& source, uint32_t line) {
    SCOPED_TRACE(source);
    TestSketch sketch = start("let b = workspace<f32>(64);" + source);
    const std::string error = describe(sketch.try_frame());
    if (gpu_has_compute()) {
      EXPECT_THAT(error, testing::StartsWith(fmt::format("loop-budget {}: this loop was stopped", line)));
      EXPECT_THAT(error, HasSubstr("5000 turns"));
    }
    EXPECT_EQ(describe(sketch.try_frame()), "");
  }
};

TEST_F(LoopBudget, EndsAFragmentsLoopAndTheDeviceLives) {
  TestSketch sketch = start(R"(fn frame() {
    shade (p, blend: .replace) {
      var turns = 0.0;
      for (var x = 0.0; x < 1; x += env.time) { turns += 1; }
      return vec4f(turns / 8, 0, 0, 1);
    } })");
  const std::string error = describe(sketch.try_frame());
  if (gpu_has_compute()) {
    EXPECT_THAT(error, testing::StartsWith("loop-budget 4: this loop was stopped"));
  } else {
    EXPECT_EQ(sketch.pixel(0, 0)[0], 625);
  }
  sketch.frame();
  EXPECT_EQ(sketch.pixel(0, 0)[0], 0.5);
}

TEST_F(LoopBudget, EndsAVertexStagesLoopInSilence) {
  TestSketch sketch = start(R"(fn frame() {
    draw (vertices: 3, blend: .replace) {
      vertex (v) {
        var turns = 0.0;
        for (var x = 0.0; x < 1; x += env.time) { turns += 1; }
        out taken = turns;
        return vec4f(v.index == 1 ? 3.0 : -1.0, v.index == 2 ? 3.0 : -1.0, 0, 1);
      }
      fragment (f) { return vec4f(round(f.taken) / 8); }
    } })");
  sketch.frame();
  EXPECT_EQ(sketch.pixel(0, 0)[0], 625);
}

TEST_F(LoopBudget, BlamesTheLoopThatDoesNotEnd) {
  const auto shading = [](const char* body) {
    return fmt::format(R"(fn march(step: f32) -> f32 {{ var x = 0.0; loop {{ x += step; if (x > 1) {{ return x; }} }} }}
      fn frame() {{ let t = env.time; let n = b.len; shade (p) {{ var s = 0.0; {} return vec4f(s); }} }})",
                       body);
  };
  expect_stopped(shading("while (s < 9) { s += march(t) + 1; }"), 1);
  expect_stopped(shading("while (s < 9) { s += march(0.3) * t; }"), 2);
  expect_stopped(shading("\nwhile (s < 9) {\nfor (i in 0..n / 8) { s += t; } }"), 3);
  expect_stopped(shading("\nwhile (s < 9) {\nfor (i in 0..1000) { s += t; } }"), 3);
  expect_stopped(shading("for (i in 0..n) {\nwhile (s < 9) { s += t; continue; } }"), 3);
  expect_stopped(shading("\nfor (i in 0..i32(1 / (t + 1e-9))) { s += 1; }"), 3);
  expect_stopped(shading("\nfor (var i = 0; i < 9; i++) { s += 1; if (t == 0) { i--; } }"), 3);
  expect_stopped(shading("let top = t == 0 ? 0xFFFFFFFFu : 9u;\nfor (var i = top - 2; i <= top; i++) { s += 1; }"), 3);
}

TEST_F(LoopBudget, EndsKernelsAndKeepsBarriersUniform) {
  if (!gpu_has_compute()) GTEST_SKIP();
  expect_stopped("fn frame() { parallel for (i in 0..64) {\nwhile (b[i] < 1) { b[i] += env.time; } } }", 2);
  const auto dispatching = [](const char* body) {
    return fmt::format(R"(fn meet() {{ workgroupBarrier(); }}
      @compute @workgroup_size(8) fn work(@builtin(local_invocation_index) i: u32, t: f32) {{ var x = 0.0; {} b[i] = x; }}
      fn frame() {{ dispatch(work, groups: 2, t: env.time); }})",
                       body);
  };
  expect_stopped(dispatching("\nwhile (x < 1) { x += t; meet();\nvar k = i; while (k > 5) { k /= 2; } b[k] = x; }"), 3);
  expect_stopped(dispatching("while (x < 4) { x += 1; meet();\nvar y = f32(i); while (y < 9) { y += t; } b[i] = y; }"),
                 3);
  expect_stopped(dispatching("\nwhile (x < 1) { x += t; }\nfor (k in 0..i32(x)) { meet(); }"), 3);
}

TEST_F(LoopBudget, LetsHonestLoopsSpendItAll) {
  TestSketch sketch = start(R"(
    var n = 4000;
    let b = buffer<i32>(70);
    fn frame() {
      parallel for (i in 0..70) { var s = 0; for (k in 0..n) { s += 1; } while (s < 4990) { s++; } b[i] = s; }
      gpu.sync();
      print(b[0], b[69]);
    })");
  EXPECT_THAT(sketch.frame(), ElementsAre("4990 4990"));
}

TEST(LoopsThatPlainlyEnd, HaveTheSameCodeWithABudget) {
  const std::string source = R"(
    var octaves = 3;
    fn frame() {
      shade (p) {
        var s = fbm(p.uv, octaves: octaves);
        for (i in 0..100000) { if (s > 9) { break; } s += p.uv.x; }
        for (var y = -2; y <= 2; y += 2) { for (x in [1.0, 2.0]) { s += x; } }
        for (var x = 0.0; x < 1; x += 0.01) { for (var i = 9u; i > 0; i--) { s += x; } }
        return vec4f(s);
      }
    })";
  SketchOptions guarded = on_null;
  guarded.loop_budget = 1000;
  EXPECT_EQ(only_site(TestSketch(source, guarded)).hash, only_site(TestSketch(source, on_null)).hash);
}

TEST(LoopsThatPlainlyEnd, AreNotThoseThatOnlyLookIt) {
  SketchOptions guarded = on_null;
  guarded.loop_budget = 1000;
  for (const std::string head : {"var x = 0f; x < 2e7; x += 1", "var x = 0f; x < 1; x -= 1", "var x = 9u; x >= 0; x--",
                                 "var x = 9u; x > 0; x -= 2", "var x = 0; x <= 2147483647; x++"}) {
    const std::string source =
        "fn frame() { shade (p) { var s = p.uv.x; for (" + head + ") { s += f32(x); } return vec4f(s); } }";
    EXPECT_NE(only_site(TestSketch(source, guarded)).hash, only_site(TestSketch(source, on_null)).hash) << head;
  }
}

}  // namespace
}  // namespace limn::test
