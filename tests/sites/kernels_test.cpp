#include "sites/kernels.hpp"

#include "sites/kernel_request.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

TEST(Kernels, RunEachIndexExactlyOnce) {
  expect_prints(R"(
    fn count(first: i32, end: i32) {
      let hits = atomics<u32>(max(end - first, 0) + 2);
      let narrow = buffer<i32>(hits.len);
      parallel for (i in first..end) { hits.add(i - first + 1, 1); }
      parallel for (i in 1..hits.len - 1) { narrow[i] += 1; }
      gpu.sync();
      var once = 0;
      for (i in 0..hits.len) { once += i32(hits[i] == 1 && narrow[i] == 1); }
      print(once, hits[0] + hits[hits.len - 1], narrow[0] + narrow[hits.len - 1]);
    }
    fn frame() { count(0, 0); count(5, 2); count(0, 1); count(-7, 58); count(3, 1000); count(2147483600, 2147483647); })",
                {"0 0 0", "0 0 0", "1 0 0", "65 0 0", "997 0 0", "47 0 0"});
}

TEST(Kernels, CoverMoreGroupsThanOneAxisAllows) {
  if (!gpu_has_compute()) GTEST_SKIP();
  TestSketch sketch(R"(
    fn frame() {
      let n = 65536 * 65 + 3;
      let b = buffer<u32>(n + 1);
      let total = atomics<u32>(2);
      parallel for (i in 0..n) { b[i] += u32(i) + 1; }
      parallel for (i in 0u..u32(n) + 1) { total.add(i32(b[i] == i + 1), 1); }
      gpu.sync();
      print(total[0], total[1] == u32(n));
    })",
                    {.workgroup = 1});
  EXPECT_EQ(sketch.frame(), Lines{"1 true"});
}

TEST(Kernels, ReadBuffersAsTheyWereBefore) {
  expect_prints(R"(
    var b = buffer([1, 2, 3, 4, 5]);
    fn frame() {
      parallel for (i in 0..b.len) { b[i] = b[i - 1] + b[i + 1]; }
      show(b);
      parallel for (i in 1..3) { if (i == 1) { continue; } b[i] = b[0] * 100; }
      show(b);
      parallel for (i in 0..b.len) { b[b.len - 1 - i] = b[i]; }
      show(b);
    })",
                {"2 4 6 8 4", "2 4 200 8 4", "4 8 200 4 2"});
}

TEST(Kernels, SeeTheirOwnWritesToTheirOwnElement) {
  expect_prints(R"(
    fn bump(items: Buffer<i32>, at: i32) { items[at] += 10; }
    fn frame() {
      let b = buffer([1, 2, 3]);
      let seen = buffer<vec3i>(3);
      parallel for (i in 0..3) {
        bump(b, i);
        var total = 0;
        for (j in 0..3) { total += b[j]; }
        seen[i] = vec3i(b[i], b[(i + 1) % 3], total);
      }
      show(seen);
      parallel for (i in 0..3) { b[i + 0] = 7; b[i + 3] = 9; seen[i].x = b[i]; }
      show(seen);
    })",
                {"(11, 2, 16) (12, 3, 16) (13, 1, 16)", "(7, 2, 16) (7, 3, 16) (7, 1, 16)"});
}

TEST(Kernels, ReadZeroAndDropWritesOutOfRange) {
  expect_prints(R"(
    fn frame() {
      let b = buffer([1, 2]);
      let w = workspace<i32>(2);
      let a = atomics<i32>(1);
      let none = buffer<i32>(0);
      let out = buffer<i32>(4);
      parallel for (i in -1..4) { b[i] += 5; w[i] = 3; none[i] = 1; out[i] = b[i] + w[i] * 10 + none[i] + a.add(i + 9, 1); }
      show(out); show(b); show(a); print(none.len);
    })",
                {"36 37 0 0", "6 7", "0", "0"});
}

TEST(Kernels, CarryEveryKindOfElementExactly) {
  expect_prints(R"(
    enum Mood { calm, wild }
    struct Inner { on: bool, mood: Mood, steps: array<vec3f, 2> }
    struct Thing { id: u32, turn: mat3x3f, inner: Inner, flags: vec2<bool>, small: mat2x2f }
    fn flip(thing: ptr<function, Thing>) { thing.inner.on = !thing.inner.on; }
    fn frame() {
      let things = buffer<Thing>(2);
      things[1].turn[2] = vec3f(1, 2, 3);
      things[1].inner.steps[things.len - 1].y = 4;
      things[0].flip();
      parallel for (i in 0..2) {
        things[i].id = u32(i) + 7;
        things[i].flip();
        things[i].inner.mood = i == 0 ? Mood.calm : Mood.wild;
        things[i].inner.steps[i].xz = things[1].turn[2].zy;
        things[i].flags.y = things[1 - i].inner.on;
        things[i].small[i][1] = 0.5;
      }
      gpu.sync();
      for (thing in things) { print(thing.id, thing.inner, thing.flags, thing.small); }
    })",
                {"7 Inner(on: false, mood: .calm, steps: [(3, 0, 2), (0, 0, 0)]) (false, false) ((0, 0.5), (0, 0))",
                 "8 Inner(on: true, mood: .wild, steps: [(0, 0, 0), (3, 4, 2)]) (false, true) ((0, 0), (0, 0.5))"});
}

TEST(Kernels, StartEachItemWithFreshPrivateVariables) {
  expect_prints(R"(
    var<private> seed = 5;
    fn next() -> i32 { seed += 1; return seed; }
    fn frame() {
      let b = buffer<i32>(3);
      var local = [10, 20, 30];
      parallel for (i in 0..3) { next(); b[i] = next() + local[i]; }
      show(b); print(seed);
    })",
                {"17 27 37", "5"});
}

TEST(Kernels, TakeOneResourceUnderTwoNamesOrSayWhyNot) {
  const std::string shift =
      "fn shift(from: Buffer<i32>, to: Buffer<i32>) { parallel for (i in 0..to.len) { to[i] = from[i - 1]; } }";
  expect_prints(shift + "fn frame() { let b = buffer([1, 2, 3]); shift(b, b); show(b); }", {"0 1 2"});
  expect_stop(R"(
    fn both(a: Buffer<i32>, b: Buffer<i32>) { parallel for (i in 0..2) { a[i] = 1; b[i] = 2; } }
    fn frame() { let b = buffer<i32>(2); both(b, b); })",
              "aliased-resource");
}

TEST(Atomics, GiveTheOldValueAndLoseNothing) {
  expect_prints(R"(
    fn frame() {
      let a = atomics<i32>(6);
      let f = atomics<f32>(2);
      let g = atomics<f32>(3);
      let tickets = workspace<i32>(500);
      a[1] = 1000; a[4] = -1;
      parallel for (i in 0..500) {
        tickets[a.add(0, 1)] += 1;
        a.min(1, i - 7); a.max(2, -i); a.or(3, 1 << u32(i % 5)); a.and(4, ~(1 << u32(i % 2))); a.xor(5, i);
        f.add(0, 0.5); f.sub(1, 2);
        g.min(0, f32(10 - i)); g.max(1, f32(i) / 4); g.add(2, 1);
      }
      show(a); show(f); show(g);
      var once = 0;
      for (t in tickets) { once += i32(t == 1); }
      print(once);
      parallel for (i in 0..1) { a[3] = a.exchange(0, 9) + a.compare_exchange(1, -7, 4) + a.compare_exchange(2, 5, 6); }
      show(a);
    })",
                {"500 -7 0 31 -4 0", "250 -1000", "-489 124.75 500", "500", "9 4 0 493 -4 0"});
}

TEST(Atomics, ChangeFromTheCpuWithoutLosingWhatKernelsDid) {
  expect_prints(R"(
    var a = atomics<u32>(1);
    fn frame() {
      print(a.add(0, 2), a[0]);
      parallel for (i in 0..10) { a.add(0, 1); }
      a.add(0, 100);
      show(a);
    })",
                {"0 2", "112", "112 114", "224"}, 2);
}

TEST(AppendLists, CountWhatFitsAndWhatDoesNot) {
  expect_prints(R"(
    fn frame() {
      let l = append_list<vec2i>(100);
      let after = buffer([5]);
      l.push(vec2i(1000, 0));
      parallel for (i in 0..150) { if (i % 2 == 0) { l.push(vec2i(i, 1)); } }
      l.push(vec2i(2000, 0));
      gpu.sync();
      var total = vec2i();
      for (x in l) { total += x; }
      print(l.count, l.overflow, l.capacity, total, l[76]);
      parallel for (i in 0..1000) { l.push(vec2i()); }
      parallel for (i in 0..1) { after[i] = l.count * 10000 + l.overflow + l[100].x; }
      show(after);
      l.clear();
      print(l.count, l.overflow);
    })",
                {"77 0 100 (8550, 75) (2000, 0)", "1000977", "0 0"});
}

TEST(AppendLists, BoundRangesWithNoReadback) {
  expect_prints(R"(
    var l = append_list<i32>(300);
    var total = atomics<i32>(2);
    fn half() -> i32 { return l.count / 2; }
    fn frame() {
      l.clear(); total.clear();
      let skip = 1;
      parallel for (i in 0..100 * env.frame) { l.push(3); }
      parallel for (i in 0..l.count) { l[i] *= 2; }
      parallel for (i in skip..l.count) { total.add(0, l[i]); }
      parallel for (i in 0..half()) { total.add(1, 1); }
      show(total);
    })",
                {"0 0", "594 50", "1194 100"}, 3);
}

TEST(AppendLists, GiveADrawItsCounts) {
  each_way([](const SketchOptions& options) {
    TestSketch sketch(R"(
      var l = append_list<vec3f>(8);
      var corner = mesh([vec3f(-1, -1, 0), vec3f(3, -1, 0), vec3f(-1, 3, 0)]);
      fn frame() {
        l.clear();
        canvas.clear(vec4f());
        parallel for (i in 0..env.frame * 3) { l.push(vec3f(1, 0, 0)); }
        draw (corner, instances: l.count, blend: .add) {
          vertex (v) { out tint = l[v.instance]; return vec4f(v.position, 1); }
          fragment (f) { return vec4f(f.tint, 0); }
        }
        draw (vertices: l.count, blend: .add) {
          vertex (v) { return vec4f(v.index % 3 == 1 ? 3 : -1, v.index % 3 == 2 ? 3 : -1, 0, 1); }
          fragment (f) { return vec4f(0, 1, f32(l.count), 0); }
        }
      })",
                      options);
    for (const Rgba& expected : {Rgba{}, Rgba{3, 1, 3, 0}, Rgba{6, 2, 12, 0}, Rgba{8, 2, 16, 0}}) {
      sketch.frame();
      EXPECT_EQ(sketch.pixel(1, 2), expected);
    }
  });
}

TEST(Kernels, WriteTexturesOfEveryFormatTogether) {
  expect_prints(R"(
    fn step(format: Format) {
      let a = texture(19, 3, format);
      let b = texture(19, 3, format);
      parallel for (p in a) { a[p.xy] = vec4f(f32(p.xy.x == 17)); b[p.xy] = vec4f(f32(p.xy.y == 1)); }
      parallel for (p in a) {
        if (p.xy.y == 2) { continue; }
        a[p.xy] = b[p.xy];
        b[p.xy] = a[p.xy - vec2i(1, 0)] * a[p.xy];
      }
      parallel for (i in 0..1) { a[vec2i(3, 2)] = vec4f(1); a[vec2i(19, 0)] = vec4f(1); }
      gpu.sync();
      print(a[vec2i(0, 1)].x, a[vec2i(17, 0)].x, a[vec2i(17, 2)].x, a[vec2i(3, 2)].x, b[vec2i(18, 1)].x, b[vec2i(18, 0)].x, b[vec2i(5, 1)].x);
    }
    fn frame() { step(.rgba16float); step(.r32float); step(.rgba8unorm); step(.r16float); step(.rgba8unorm_srgb); })",
                Lines(5, "1 0 1 1 1 0 0"));
}

TEST(Kernels, WorkBetweenDraws) {
  each_way([](const SketchOptions& options) {
    TestSketch sketch(R"(
      struct Dot { color: vec3f, on: bool }
      var dots = buffer<Dot>(3000);
      var t = texture(4, 4);
      fn frame() {
        shade (p in t) { return vec4f(p.pos, 0, 1); }
        parallel for (p in t) { t[p.xy] += t.sample(p.uv) + vec4f(0, 0, p.uv.x, 0); }
        parallel for (i in 0..dots.len) { dots[i] = Dot(t[vec2i(i % 4, 1)].rgb, i == 2999); }
        shade (p) { let dot = dots[2997 + p.xy.x]; return vec4f(dot.color + f32(dot.on) * 10, 1); }
      })",
                      options);
    sketch.frame();
    EXPECT_EQ(sketch.pixel(0, 0), (Rgba{3, 3, 0.375, 1}));
    EXPECT_EQ(sketch.pixel(2, 3), (Rgba{17, 13, 10.875, 1}));
    EXPECT_EQ(sketch.pixel(3, 0), (Rgba{0, 0, 0, 1}));
  });
}

TEST(BufferReads, GiveWhatTheCpuWroteAtOnceAndWhatKernelsWroteAFrameLater) {
  expect_prints(R"(
    var b = buffer([5, 0]);
    var a = atomics<i32>(2);
    var l = append_list<i32>(9);
    fn frame() {
      a.clear(); a[1] = 100; l.clear(); l.push(1);
      b[1] = env.frame + 1;
      parallel for (i in 0..1) { b[i] += 1; a.add(0, b[i]); a.add(1, 1); l.push(2); }
      print(b[0], b[1], a[0], a[1], l.count);
    })",
                {"5 1 0 100 1", "6 2 6 101 2", "7 3 7 101 2"}, 3);
}

TEST(BufferWrites, ReachOnlyLaterSitesAndOnlyWhatWasWritten) {
  expect_prints(R"(
    struct Pair { a: i32, b: i32 }
    fn frame() {
      let b = buffer<Pair>(2);
      let seen = buffer<vec2i>(1);
      parallel for (i in 0..2) { b[i] = Pair(1, 2); }
      parallel for (i in 0..1) { seen[i].x = b[1].b; }
      b[1].b = 9;
      parallel for (i in 0..1) { seen[i].y = b[1].b; }
      show(b); show(seen);
    })",
                {"Pair(a: 1, b: 2) Pair(a: 1, b: 9)", "(2, 9)"});
}

TEST(BufferWrites, AreTakenBackWithAFailedFrame) {
  each_way([](const SketchOptions& options) {
    TestSketch sketch(R"(
      var b = buffer([1, 2]);
      var l = append_list<i32>(4);
      fn frame() {
        b[0] = 50; l.push(1);
        parallel for (i in 0..2) { b[i] = b[1 - i]; l.push(i); }
        b[2] = 0;
      }
      @export fn look() { parallel for (i in 0..2) { b[i] += l.count; } gpu.sync(); print(b[0], b[1], l.count); })",
                      options);
    EXPECT_EQ(error_id(sketch.try_frame()), "out-of-range");
    EXPECT_EQ(sketch.frame("look"), Lines{"1 2 0"});
  });
}

TEST(Buffers, RefuseWhatCannotBe) {
  expect_stop("fn frame() { let b = buffer<f32>(-1); }", "bad-size");
  expect_stop("fn frame() { let b = buffer<mat4x4f>(2000000000); }", "too-large",
              "takes 128000000000 bytes, at 64 each; this device's limit is ");
  expect_stop("var b: Buffer<i32>; fn frame() { parallel for (i in 0..1) { b[i] = 1; } }", "no-resource");
  expect_stop("fn frame() { let l = append_list<i32>(4); print(l[0]); }", "out-of-range", "count of 0");
}

TEST(Kernels, AllocateNothingInASteadyFrame) {
  TestSketch sketch(R"(
    var b = buffer<vec4f>(100);
    var l = append_list<i32>(100);
    var t = texture(8, 8);
    var seen = 0;
    fn frame() {
      let temporary = buffer<f32>(10);
      l.clear();
      b[env.frame % 100].x = 1;
      parallel for (i in 0..b.len) { b[i] = b[i + 1]; l.push(i); temporary[i] = 1; }
      parallel for (i in 0..l.count) { t[vec2i(i, 0)] = t[vec2i(0, i)]; }
      seen = l.count + i32(b[3].y);
    })",
                    on_null);
  for (int i = 0; i < 20; ++i) sketch.frame();
  EXPECT_EQ(count_allocations([&] {
              for (int i = 0; i < 20; ++i) sketch.frame();
            }),
            0);
}

TEST(Workgroups, AreChosenByTheWorkAmongThoseThatFit) {
  const ComputeState compute{.workgroups = {{{16, 16, 1}, 1000, 8}, {{32, 4, 1}, 1000}, {{8, 8, 1}}}};
  const auto choose = [&](uint64_t items, uint32_t texel_bytes, uint32_t most) {
    return sites::choose_workgroup(compute, {.workgroup_invocations = most}, items, texel_bytes);
  };
  EXPECT_EQ(choose(1000, 8, 256), (WorkgroupShape{16, 16, 1}));
  EXPECT_EQ(choose(1000, 4, 256), (WorkgroupShape{32, 4, 1}));
  EXPECT_EQ(choose(1000, 8, 128), (WorkgroupShape{32, 4, 1}));
  EXPECT_EQ(choose(999, 8, 256), (WorkgroupShape{8, 8, 1}));
  EXPECT_EQ(choose(999, 8, 32), std::nullopt);
}

class Dispatch : public testing::Test {
  void SetUp() override {
    if (!gpu_has_compute()) GTEST_SKIP();
  }
};

TEST_F(Dispatch, BindsWgslVariablesByName) {
  expect_prints(R"(
    struct Settings { scale: f32, shift: vec2f }
    @group(0) @binding(0) var<storage, read_write> data: array<f32>;
    @group(0) @binding(1) var<uniform> settings: Settings;
    @group(3) @binding(7) var<storage, read_write> calls: atomic<u32>;
    @group(1) @binding(0) var picture: texture_2d<f32>;
    @group(1) @binding(1) var how: sampler;
    @group(1) @binding(2) var result: texture_storage_2d<rgba16float, write>;
    var<workgroup> tile: array<f32, 4>;
    @compute @workgroup_size(4) fn reverse(@builtin(local_invocation_index) l: u32, @builtin(global_invocation_id) g: vec3u) {
      tile[l] = data[g.x];
      workgroupBarrier();
      data[g.x] = tile[3 - l] * settings.scale + textureSampleLevel(picture, how, vec2f(1.5), 0).x;
      textureStore(result, g.xy, vec4f(f32(arrayLength(&data))));
      atomicAdd(&calls, 1u);
    }
    fn frame() {
      let b = buffer([1.0, 2, 3, 4, 5, 6, 7, 8]);
      let n = atomics<u32>(1);
      let t = texture(1, 1);
      let u = texture(8, 1);
      t.clear(vec4f(0.5));
      dispatch(reverse, groups: 2, data: b, settings: Settings(2, vec2f()), calls: n, picture: t, how: Sampler(wrap: .repeat), result: u);
      parallel for (i in 0..1) { b[i] += u[vec2i(7, 0)].x; }
      show(b); show(n);
    })",
                {"16.5 6.5 4.5 2.5 16.5 14.5 12.5 10.5", "8"});
}

TEST_F(Dispatch, PassesParametersAndCapturesState) {
  expect_prints(R"(
    var bias = 100;
    @compute @workgroup_size(2) fn pairs<T>(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32,
                                           items: Buffer<T>, out: Workspace<T>, scale = 2) {
      var<workgroup> both: array<T, 2>;
      both[l] = items[g.x * 2 + l];
      workgroupBarrier();
      if (l == 0) { out[g.x] = (both[0] + both[1]) * T(scale) + T(bias); }
    }
    fn frame() {
      let w = workspace<i32>(2);
      let v = workspace<f32>(1);
      dispatch(pairs, groups: vec3i(2, 1, 1), items: buffer([1, 2, 3]), out: w);
      dispatch(pairs, groups: 1, items: buffer([0.5]), out: v, scale: 3);
      dispatch(pairs, groups: 0, items: buffer([0.5]), out: v);
      show(w); show(v);
    })",
                {"106 106", "101.5"});
}

TEST_F(Dispatch, TakesItsGroupsFromTheGpu) {
  const std::string source = R"(
    let l = append_list<i32>(4);
    let a = atomics<i32>(2);
    @compute @workgroup_size(1) fn tick(which: i32) { a.add(which, 1); }
    fn frame() { parallel for (i in 0..6) { l.push(i); })";
  expect_prints(source + R"(
      dispatch(tick, groups: vec2i(l.count, 3), which: 0);
      dispatch(tick, which: 1, groups: l.overflow);
      show(a);
    })",
                {"12 2"});
  each_way([&](const SketchOptions& options) {
    TestSketch sketch(source + "dispatch(tick, groups: l.count * 20000, which: 0); gpu.sync(); }", options);
    EXPECT_THAT(sketch.try_frame().error().message, testing::HasSubstr("cannot be (80000, 1, 1)"));
  });
}

TEST_F(Dispatch, RefusesWhatTheDeviceCannotRun) {
  const std::string entry =
      "@group(0) @binding(0) var<storage, read_write> data: array<u32, 4>; @compute @workgroup_size(1) fn k() { "
      "data[0] = 1; }";
  expect_stop(entry + "fn frame() { dispatch(k, groups: 70000, data: buffer<u32>(4)); }", "bad-groups");
  expect_stop(entry + "fn frame() { dispatch(k, groups: 1, data: buffer<u32>(3)); }", "too-small");
  expect_stop("@compute @workgroup_size(64, 64) fn k() {} fn frame() { dispatch(k, groups: 1); }", "too-large",
              "64x64x1");
}

}  // namespace
}  // namespace limn::test
