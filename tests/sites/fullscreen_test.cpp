#include <random>

#include "sites/kernels.hpp"

namespace limn::test {
namespace {

struct Drawn {
  std::vector<float> pixels;
  uint64_t draws;
};

/// The second frame, at a size that is no multiple of a workgroup.
Drawn draw(const std::string& source, bool as_compute) {
  TestSketch sketch(source, {.size = {37, 11}, .least_pixels_as_compute = as_compute ? 0 : UINT64_MAX});
  sketch.frame();
  sketch.frame();
  const uint64_t draws = sketch.executor->counts().draws;
  return {must(sketch.executor->read_linear_canvas()), draws};
}

/// So many of a frame's sites must still be drawn.
void expect_same_picture(const std::string& source, uint64_t draws = 0) {
  const Drawn drawn = draw(source, false);
  const Drawn computed = draw(source, true);
  EXPECT_EQ(computed.draws, draws) << source;
  EXPECT_GT(std::ranges::max(drawn.pixels), 0);
  for (size_t i = 0; i < drawn.pixels.size(); ++i)
    ASSERT_NEAR(computed.pixels[i], drawn.pixels[i], 0.004 * std::max(std::abs(drawn.pixels[i]), 1.0F)) << source;
}

class AsCompute : public testing::Test {
  void SetUp() override {
    if (!gpu_has_compute()) GTEST_SKIP();
  }
};

TEST_F(AsCompute, AnyRowOfBlendsGivesTheSamePicture) {
  constexpr std::array blends{
      "", ", blend: .replace", ", blend: .alpha", ", blend: .premultiplied", ", blend: .add", ", blend: .multiply"};
  std::mt19937 random(7);
  for (size_t first = 0; first < blends.size(); ++first) {
    std::string source = fmt::format("fn frame() {{ {}", first % 2 ? "canvas.clear(vec4f(0.3, 0.6, 0.1, 0.7));" : "");
    for (const size_t blend : {size_t{random() % blends.size()}, first}) {
      source += fmt::format("{} (p in canvas{}) {{ return vec4f(p.uv, p.pos.x / 20, f32(p.xy.y + {}) / 16); }}",
                            random() % 3 ? "shade" : "feedback", blends[blend], random() % 5);
    }
    expect_same_picture(source + "}");
  }
}

TEST_F(AsCompute, ReadsTexturesBuffersAndOldGenerations) {
  expect_same_picture(R"(
    let a = texture(9, 5, .rgba32float);
    let b = texture(9, 5, .rgba8unorm);
    let gains = buffer([0.25, 0.5]);
    fn frame() {
      shade (p in [a, b]) { if (p.xy.x == 2) { return [vec4f(1), vec4f(2)]; } return [vec4f(p.uv, 0, 1), vec4f(p.uv.yxy, 1)]; }
      b[vec2i(3, 3)] = vec4f(1);
      feedback (p in a) { return a.load(p.xy + vec2i(1, 2), wrap: .repeat) * gains[p.xy.x % 3]; }
      feedback (p in canvas) { return canvas[p.xy + 1] * 0.5 + a.sample(p.uv) + b.sample(p.uv * 2, wrap: .mirror); }
    })");
}

TEST_F(AsCompute, LeavesDepthAndSamplesForLaterDraws) {
  expect_same_picture(R"(
    fn corner(i: i32, z: f32) -> vec4f { return vec4f(f32(i % 2) * 2 - z, f32(i / 2) * 2 - 1, z, 1); }
    fn frame() {
      canvas.clear(vec4f(0.5));
      for (z in [0.75, 0.25]) {
        draw (vertices: 3, depth: .reversed, samples: 4) { vertex (v) { return corner(v.index, z); } fragment (f) { return vec3f(z); } }
        shade (p) { return vec4f(1, 0, 0, 0.25); }
      }
    })",
                      3);
}

TEST_F(AsCompute, WhatNeedsTheRasteriserIsDrawn) {
  expect_same_picture("fn frame() { shade (p) { return vec3f(fwidth(p.uv.x * p.uv.x) * 9); } }", 1);
  expect_same_picture("fn frame() { shade (p) { if (p.xy.x > 9) { discard; } return vec3f(1); } }", 1);
  const std::string show = "shade (p) { return t[p.xy]; } }";
  expect_same_picture(
      "let t = texture(format: .rgba8unorm); fn frame() { shade (p in t, blend: .alpha) { return vec4f(2, 0, 0, 0.3); "
      "}" +
          show,
      1);
  expect_same_picture(
      "let t = texture(format: .rgba8unorm_srgb); fn frame() { shade (p in t) { return p.uv.xyy; }" + show, 1);
  expect_same_picture("fn tint(t: Texture) { shade (p in t) { return vec4f(0.5); } } fn frame() { tint(canvas); }", 1);
}

TEST_F(AsCompute, ASaveFindsItsPipelineBuiltEvenIfItChangesSides) {
  const auto source = [](std::string_view color) {
    return fmt::format("fn frame() {{ shade (p) {{ return vec3f({}); }} }}", color);
  };
  TestSketch sketch(source("1"), {.least_pixels_as_compute = 0});
  sketch.frame();
  for (const char* color : {"p.uv.x", "dpdx(p.uv.x)", "p.uv.y"}) {
    std::unique_ptr<sites::Script> saved = sketch.load(source(color));
    saved->prepare(*sketch.script);
    const uint64_t builds = sketch.engine.pipelines().builds();
    sketch.script = std::move(saved);
    must(sketch.executor->begin_frame(sketch.size));
    must(TestSketch::start(*sketch.script));
    must(sketch.executor->submit());
    sketch.frame();
    EXPECT_EQ(sketch.engine.pipelines().builds(), builds) << color;
  }
}

}  // namespace
}  // namespace limn::test
