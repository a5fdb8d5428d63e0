#include <gtest/gtest.h>

#include <algorithm>
#include <latch>

#include "graph/passes.hpp"
#include "sites/test_sketch.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

using rhi::ObjectKind;
using Bytes = std::vector<uint8_t>;

/// Stands in for a window's texture, and has the sketch present to it.
struct Window {
  Window(TestSketch& sketch, TextureFormat format) : sketch(sketch), shape(engine::texture_shape(sketch.size, format)) {
    const engine::Allocation made = must(allocate(*sketch.device, "window", shape, any_texture_use));
    surface = {made.texture, made.view, format, sketch.size};
    sketch.surface = &surface;
  }

  Bytes bytes() const {
    graph::Graph& graph = sketch.executor->graph();
    const engine::ReadbackId id =
        add_readback(graph, {"read"}, graph.import("window", surface.texture, surface.view, true));
    must(sketch.executor->submit());
    Bytes pixels(shape.content_bytes());
    must(sketch.engine.readbacks().take(id, std::as_writable_bytes(std::span(pixels))));
    return pixels;
  }

  TestSketch& sketch;
  engine::Shape shape;
  rhi::SurfaceTexture surface;
};

TEST(Presenting, EncodesOnceWhateverTheSurface) {
  TestSketch sketch("fn frame() { shade (p) { return vec3f(0.5, 7, -1); } }", {.size = {1, 1}});
  for (const TextureFormat format : {TextureFormat::rgba8unorm, TextureFormat::rgba8unorm_srgb}) {
    const Window window(sketch, format);
    sketch.frame();
    EXPECT_EQ(window.bytes(), (Bytes{188, 255, 0, 255}));
  }
  EXPECT_EQ(must(sketch.executor->read_encoded_canvas()), (Bytes{188, 255, 0, 255}));
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{0.5, 7, -1, 1}));
}

TEST(Presenting, AWindowIsOpaqueAndAFileHasStraightAlpha) {
  TestSketch sketch("fn frame() { canvas.clear(vec4f(0)); shade (p) { return vec4f(1, 0, 0, 0.25); } }",
                    {.size = {1, 1}});
  const Window window(sketch, TextureFormat::rgba8unorm_srgb);
  sketch.frame();
  EXPECT_EQ(window.bytes(), (Bytes{137, 0, 0, 255}));
  EXPECT_EQ(must(sketch.executor->read_encoded_canvas()), (Bytes{255, 0, 0, 64}));
}

TEST(Presenting, ARampAtAnOddWidthComesBackAsItWent) {
  TestSketch sketch("var input: Texture; fn frame() { shade (p) { return input[p.xy]; } }", {.size = {257, 2}});
  std::vector<std::byte> ramp;
  for (uint32_t i = 0; i < 257 * 2; ++i) {
    ramp.insert(ramp.end(), {std::byte(i), std::byte(i / 3), std::byte(255 - i), std::byte{255}});
  }
  sketch.set_input(must(sketch.executor->make_texture("ramp", {257, 2}, TextureFormat::rgba8unorm_srgb,
                                                      std::make_shared<const std::vector<std::byte>>(ramp))));
  const Window window(sketch, TextureFormat::rgba8unorm_srgb);
  sketch.frame();
  EXPECT_TRUE(
      std::ranges::equal(std::as_bytes(std::span<const uint8_t>(must(sketch.executor->read_encoded_canvas()))), ramp));
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span<const uint8_t>(window.bytes())), ramp));
}

TEST(Presenting, NeedsNoProgramAndAnOverlayJoinsItsPass) {
  TestSketch sketch(R"(
    @export fn overlay(onto: Texture) { shade (p in onto, blend: .alpha) { return vec4f(0, 1, 0, f32(p.xy.x)); } }
    @export fn peek(onto: Texture) { print(onto[vec2i(0)]); }
    fn setup() { shade (p) { return vec3f(1, 0, 0); } })",
                    {.size = {2, 1}});
  const Window window(sketch, TextureFormat::rgba8unorm_srgb);
  const auto call = [&](std::string_view name, Ref surface) {
    return sketch.script->machine().call(*sketch.script->program().find_export(name), {&surface, 1});
  };
  const Ref surface = must(sketch.executor->present(window.surface));
  EXPECT_EQ(error_id(call("peek", surface)), "write-only");
  must(call("overlay", surface));
  sketch.script.reset();
  must(sketch.executor->submit());
  EXPECT_EQ(sketch.executor->counts().passes, 1);
  EXPECT_EQ(window.bytes(), (Bytes{255, 0, 0, 255, 0, 255, 0, 255}));

  must(sketch.executor->present(window.surface));
  EXPECT_EQ(window.bytes(), (Bytes{255, 0, 0, 255, 255, 0, 0, 255}));
}

TEST(Failures, AnErrorDropsTheFramesWorkAndTheLastPictureIsPresented) {
  TestSketch sketch(R"(var t = texture(2, 1); var input = 0;
    fn frame() {
      feedback (p in t) { return t[p.xy] + 1; }
      t[vec2i(1, 0)] = t[vec2i(1, 0)] + 10;
      canvas.clear(vec4f(f32(input), 1, 0, 1));
      assert(input == 0);
    }
    @export fn look() { let known = t[vec2i(1, 0)].x; gpu.sync(); print(t[vec2i(0)].x, known, t[vec2i(1, 0)].x); })",
                    {.size = {1, 1}});
  const Window window(sketch, TextureFormat::rgba8unorm);
  sketch.frame();
  sketch.set_input(1);
  EXPECT_FALSE(sketch.try_frame());
  EXPECT_EQ(sketch.executor->counts().draws, 1) << "only the present";
  EXPECT_EQ(window.bytes(), (Bytes{0, 255, 0, 255}));
  EXPECT_EQ(sketch.frame("look"), Lines{"1 10 10"});
  sketch.set_input(0);
  sketch.frame();
  EXPECT_EQ(sketch.frame("look"), Lines{"2 20 20"});
}

TEST(Failures, WhatCameBeforeASyncStays) {
  TestSketch sketch(
      "fn frame() { canvas.clear(vec4f(1)); gpu.sync(); canvas.clear(vec4f(2)); assert(env.frame < 0); }");
  EXPECT_FALSE(sketch.try_frame());
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{1, 1, 1, 1}));
}

TEST(Failures, AFailedSubmitTakesBackClearsAndDepth) {
  TestSketch sketch(R"(var t = texture(2, 2);
    @export fn reversed() { draw (vertices: 3, into: t, depth: .reversed) { vertex (v) { return vec4f(0); } fragment (f) { return vec4f(0); } } }
    @export fn standard() { draw (vertices: 3, into: t, depth: .standard) { vertex (v) { return vec4f(0); } fragment (f) { return vec4f(0); } } })",
                    on_null);
  sketch.probe.failing_submits = 1;
  EXPECT_EQ(error_id(sketch.try_frame("reversed")), "out-of-memory");
  sketch.probe.failing_pipelines = 1;
  const Result<> unbuilt = sketch.try_frame("standard");
  ASSERT_EQ(error_id(unbuilt), "pipeline-failed");
  EXPECT_EQ(unbuilt.error().place.line, 3);
  EXPECT_EQ(error_id(sketch.try_frame("standard")), "ok");
}

TEST(Saves, AFailedSetupLeavesTheCanvasEvenPastASync) {
  TestSketch sketch(
      "fn setup() { shade (p) { return vec4f(1); } } fn frame() { shade (p, blend: .add) { return vec4f(1); } }");
  const size_t resources = sketch.resources.size();
  auto next = sketch.load(
      "var t = texture(); fn setup() { shade (p in t) { return vec4f(1); } shade (p) { return t[p.xy] / 2; } "
      "gpu.sync(); assert(t.size.x < 0); }");
  EXPECT_FALSE(TestSketch::start(*next));
  sketch.executor->drop();
  next.reset();
  sketch.frame();
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{2, 2, 2, 2}));
  sketch.executor->heap().collect();
  sketch.frame();
  EXPECT_EQ(sketch.resources.size(), resources);

  next = sketch.load("fn setup() { shade (p, blend: .add) { return vec4f(1, 0, 0, 0); } }");
  must(TestSketch::start(*next));
  must(sketch.executor->submit());
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{1, 0, 0, 1}));
}

/// Three sites in passes of three kinds. `edit` goes into each.
std::string three_sites(const std::string& edit, const std::string& first = "") {
  return "var wide = texture(4, 4, format: .rgba32float); fn frame() {\n" + first +
         "feedback (p in wide) { return wide.sample(p.uv) + " + edit +
         "; }\n"
         "shade (p) { return wide.sample(p.uv) * " +
         edit +
         "; }\n"
         "draw (vertices: 3, depth: .reversed) { vertex (v) { return vec4f(" +
         edit + "); } fragment (f) { return vec4f(1); } } }";
}

TEST(Saves, PipelinesAreBuiltAheadSoThatNoFrameWaits) {
  Jobs jobs(1);
  TestSketch sketch(three_sites("1"), {.backend = rhi::BackendKind::null, .jobs = &jobs});
  sketch.frame();
  std::latch busy(1);
  jobs.run([&] { busy.wait(); });

  auto next = sketch.load(three_sites("2", "\n\n"));
  const uint64_t builds = sketch.pipelines.builds();
  next->prepare(*sketch.script);
  EXPECT_EQ(sketch.pipelines.builds(), builds + 3);
  sketch.frame();
  EXPECT_FALSE(next->ready());

  std::latch done(1);
  jobs.run([&] { done.count_down(); });
  busy.count_down();
  done.wait();
  EXPECT_TRUE(next->ready());
  must(TestSketch::start(*next));
  sketch.script = std::move(next);
  sketch.frame();
  EXPECT_EQ(sketch.pipelines.builds(), builds + 3);
}

TEST(Saves, UnchangedSitesKeepTheirPipelinesAndANewOneIsBuiltAtFirstUse) {
  TestSketch sketch(three_sites("1"), on_null);
  sketch.frame();
  auto next = sketch.load(three_sites("1", "shade (p in texture(1, 1, format: .r8unorm)) { return vec4f(0.5); }\n"));
  must(TestSketch::start(*next));
  const uint64_t builds = sketch.pipelines.builds();
  sketch.script = std::move(next);
  sketch.frame();
  EXPECT_EQ(sketch.pipelines.builds(), builds + 1);
}

TEST(Memory, IsFlatOverAThousandSaves) {
  TestSketch sketch(three_sites("0"), on_null);
  const auto alive_after = [&](int first, int end) {
    for (int edit = first; edit < end; ++edit) {
      auto next = sketch.load(three_sites(std::to_string(edit)));
      next->prepare(*sketch.script);
      must(TestSketch::start(*next));
      sketch.script = std::move(next);
      sketch.frame();
    }
    sketch.frame();
    std::vector<uint64_t> counts{sketch.resources.size(), sketch.executor->heap().live_objects()};
    for (size_t kind = 0; kind < rhi::object_kind_count; ++kind)
      counts.push_back(sketch.alive(static_cast<ObjectKind>(kind)));
    return counts;
  };
  const std::vector<uint64_t> early = alive_after(1, 10);
  EXPECT_EQ(alive_after(10, 1000), early);
}

TEST(Memory, IsFlatForAProgramThatMakesATextureEveryFrame) {
  TestSketch sketch(R"(fn frame() {
      let t = texture(64, 64);
      shade (p in t) { return vec4f(1); }
      shade (p) { return t[p.xy]; }
      let read = t[vec2i(0)];
    })",
                    on_null);
  uint64_t most = 0;
  for (int i = 0; i < 500; ++i) {
    sketch.frame();
    most = std::max({most, sketch.alive(ObjectKind::texture), sketch.alive(ObjectKind::buffer),
                     sketch.alive(ObjectKind::bind_group)});
  }
  EXPECT_LE(most, 5);
}

TEST(Memory, ASteadyFrameAllocatesNothing) {
  for (const rhi::BackendKind backend : {rhi::BackendKind::null, gpu.backend}) {
    TestSketch sketch(R"(var life = texture(); var marks = texture(8, 8); var input = 0; var total = 0.0;
      fn frame() {
        marks[vec2i(env.frame % 8, 1)] = vec4f(env.time);
        feedback (p in life) { return life.sample(p.uv) * 0.9 + marks[p.xy]; }
        total += life[vec2i(0)].x;
        shade (p) { return life[p.xy]; }
        for (i in 0..50) {
          draw (vertices: 3, samples: 4, depth: .reversed) { vertex (v) { return vec4f(f32(i)); } fragment (f) { return vec4f(1); } }
        }
        if (input == 1) { let planted = texture(1, 1); planted[vec2i(0)] = vec4f(1); }
      })",
                      {.backend = backend});
    const Window window(sketch, TextureFormat::bgra8unorm_srgb);
    const auto frames = [&] {
      for (int i = 0; i < 20; ++i) must(sketch.try_frame());
    };
    frames();
    EXPECT_EQ(count_allocations(frames), 0);
    sketch.set_input(1);
    EXPECT_GT(count_allocations(frames), 0);
  }
}

}  // namespace
}  // namespace limn::test
