#include <gtest/gtest.h>

#include "judges/round_trip.hpp"
#include "sites/test_sketch.hpp"

// What the writers of WGSL and GLSL must take care over. These run on every backend, and through emitted WGSL.
namespace limn::test {
namespace {

/// `compute(n)` must give the same on the CPU and the GPU, for n from 0 to 15.
void expect_same(const std::string& functions) {
  TestSketch sketch(functions + R"(
    fn frame() {
      let results = texture(16, 1, format: .rgba32float);
      shade (p in results) { return vec4f(f32(compute(p.xy.x) & 0xffffff), 0, 0, 1); }
      gpu.sync();
      for (n in 0..16) {
        let got = results[vec2i(n, 0)];
        if (i32(got.x) != (compute(n) & 0xffffff) || got.w != 1) { print("{n}: GPU {got.x}, CPU {compute(n)}"); }
      }
    })");
  EXPECT_EQ(sketch.frame(), Lines{});
}

/// Runs a frame in which the sketch's one site has the code of a plain WGSL module.
void draw_with(TestSketch& sketch, const std::string& wgsl) {
  auto program = std::make_shared<Program>(sketch.script->program());
  replace_code(program->blueprints[0], wgsl, sketch.executor->targets());
  sketch.script = std::make_unique<sites::Script>(*sketch.executor, program, nullptr);
  must(sketch.executor->begin_frame(sketch.size));
  must(TestSketch::start(*sketch.script));
  must(sketch.executor->submit());
  sketch.frame();
}

TEST(Targets, ContinueRunsTheContinuingBlockWithTheBodysValues) {
  expect_same(R"(fn compute(n: i32) -> i32 {
    var sum = 0; var i = 0;
    loop {
      let step = 1 + (sum + n) % 3;
      var seen: i32;
      seen += i;
      if (i % 4 == n % 4) { continue; }
      if (sum > 5000) { break; }
      seen += 7;
      sum = sum * 3 + i;
      continuing { i += step; sum += seen; break if i > n + step; }
    }
    return sum * 100 + i;
  })");
}

TEST(Targets, ContinueAndBreakLeaveNestedSwitchesRightly) {
  expect_same(R"(fn compute(n: i32) -> i32 {
    var sum = 0;
    for (var i = 0; i < 6; i++) {
      switch ((i + n) % 4) {
        case 0, 1: {
          switch (i) { case 2: { continue; } case 3: { break; } default: { sum += 1; } }
          for (k in 0..3) { if (k == i) { continue; } sum += k; }
        }
        case 2, default: { if (n > 7) { continue; } else if (n > 3) { break; } else { sum += 5; } sum *= 2; }
      }
      sum = sum * 3 + 1;
    }
    return sum;
  })");
}

TEST(Targets, LoadsStoresAndCallsKeepTheirOrder) {
  expect_same(R"(
    fn next(p: ptr<function, i32>) -> i32 { *p = *p * 2 + 1; return *p % 3; }
    fn peek(p: ptr<function, i32>) -> i32 { return *p; }
    fn compute(n: i32) -> i32 {
      var a = n; var cells = [1, 2, 3]; var v = vec2(n, 5);
      let mixed = a * 7 + next(&a) * a - peek(&a) + next(&a);
      let cell = &cells[a % 3];
      let before = *cell;
      cells[next(&a)] += next(&a) + a;
      *cell += 10;
      v.xy = v.yx;
      let skipped = select(next(&cells[0]), next(&a), n > 4);
      return ((((mixed * 5 + before) * 5 + cells[0]) * 5 + cells[1] - cells[2]) * 5 + v.x - 2 * v.y) * 5 + skipped + a;
    })");
}

TEST(Targets, NestedArraysStartAtZeroAndCopy) {
  expect_same(R"(
    struct Board { cells: array<array<i32, 3>, 6>, on: vec2<bool> }
    const table = [[1, 2], [3, 4], [5, 6]];
    fn compute(n: i32) -> i32 {
      var sum = 0;
      for (round in 0..2) {
        var board: Board;
        board.cells[n % 6][round] += table[n % 3][round];
        let copy = board;
        board.cells[n % 6] = [7, 8, n];
        let built = [copy.cells[n % 6], board.cells[n % 6]];
        sum = sum * 100 + built[0][0] + built[0][1] * 10 + built[round][2] + i32(any(copy.on));
      }
      return sum;
    })");
}

TEST(Targets, ConstantsThatWouldBeErrorsInWgslHaveTheirRunTimeMeaning) {
  expect_same(R"(fn compute(n: i32) -> i32 {
    let zero = 0; let wide = 33u; let most = 2147483647; let least = -most - 1; let huge = 3e38;
    return n / zero + n % zero + (n << wide) + (most + most) + least / -1 + (i32(huge) >> 12) + clamp(n, 9, zero);
  })");
}

TEST(Targets, PackingAndHalves) {
  expect_same(R"(fn compute(n: i32) -> i32 {
    let v = vec4f(f32(n) / 16 + 0.01, -0.3, 2, -f32(n) / 7);
    let bits = 0x80ff017fu * u32(n + 1);
    let unpacked = round(unpack4x8unorm(bits) * 255) + round(unpack4x8snorm(bits) * 127) * 3;
    let packed = pack4x8unorm(v) * 3 + pack4x8snorm(v);
    return i32(packed ^ (packed >> 12)) + i32(dot(unpacked, vec4f(1, 3, 5, 7)) + quantizeToF16(vec2(f32(n) + 0.5)).y * 2);
  })");
}

TEST(Targets, ADiscardedPixelStillHelpsItsNeighbours) {
  TestSketch sketch(R"(fn frame() {
    shade (p) {
      var height = p.pos.x;
      if (p.xy.x % 2 == 0) { discard; }
      height *= 0.25;
      return vec4f(dpdx(height), 0, 0, 1);
    }
  })");
  sketch.frame();
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{0, 0, 0, 1}));
  EXPECT_EQ(sketch.pixel(1, 0), (Rgba{0.25, 0, 0, 1}));
}

// The site fills its block with the floats 0, 1, 2 and so on, so each value tells where it was read from.
TEST(Targets, APlainUniformIsReadWhereWgslLaysItOut) {
  const std::string site = R"(
    var rows: array<vec4f, 12>;
    fn frame() {
      for (i in 0..48) { rows[i / 4][i % 4] = f32(i); }
      shade (p, blend: .replace) { return rows[p.xy.x]; }
    })";
  const std::string plain = R"(
    struct Inner { a: f32, @size(12) b: f32 }
    struct Block { first: f32, inner: Inner, m: mat3x2f, tight: array<f32, 6>, @align(32) v: vec3f, pairs: array<Inner, 2> }
    @group(0) @binding(0) var<uniform> block: Block;
    @vertex fn vertex_main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
    }
    @fragment fn fragment_main(@builtin(position) at: vec4f) -> @location(0) vec4f {
      let i = i32(at.x);
      let copy = Block(block.first, block.inner, block.m, block.tight, block.v, block.pairs);
      if (at.y < 1) { return vec4f(block.inner.b, block.m[i + 1].y, block.tight[i + 3], block.pairs[i].b); }
      return vec4f(copy.v.z, copy.m[i + 1].y, copy.tight[i + 3], copy.pairs[i].b);
    })";
  TestSketch sketch(site, {.size = {2, 2}});
  draw_with(sketch, plain);
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{2, 9, 15, 28}));
  EXPECT_EQ(sketch.pixel(1, 0), (Rgba{2, 11, 16, 32}));
  EXPECT_EQ(sketch.pixel(1, 1), (Rgba{26, 11, 16, 32}));
}

TEST(Targets, LinearInterpolationIgnoresThePerspective) {
  TestSketch sketch("fn frame() { shade (p, blend: .replace) { return vec4f(); } }");
  draw_with(sketch, R"(
    struct Between {
      @builtin(position) clip: vec4f,
      @location(0) @interpolate(linear) on_screen: f32,
      @location(1) in_space: f32,
    }
    @vertex fn vertex_main(@builtin(vertex_index) i: u32) -> Between {
      let right = f32(i & 1);
      return Between(vec4f(right * 4 - 1, f32(i & 2) * 2 - 1, 0, 1) * (1 + 2 * right), 8 * right, 8 * right);
    }
    @fragment fn fragment_main(given: Between) -> @location(0) vec4f { return vec4f(given.on_screen, given.in_space, 0, 1); })");
  EXPECT_NEAR(sketch.pixel(2, 1)[0], 2.5, 0.01);
  EXPECT_NEAR(sketch.pixel(2, 1)[1], 20.0 / 19, 0.01);
}

}  // namespace
}  // namespace limn::test
