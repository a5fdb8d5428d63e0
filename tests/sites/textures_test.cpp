#include <gtest/gtest.h>

#include <algorithm>

#include "sites/test_sketch.hpp"

namespace limn::test {
namespace {

/// A texture whose first texel the GPU sets to the number of the frame, plus one.
const std::string counter = R"(
  var t = texture(2, 1, format: .r32float);
  fn count() { shade (p in t) { return vec4f(f32(env.frame + 1)); } }
  fn first() -> f32 { return t[vec2i(0)].x; }
)";

TEST(Textures, StartAtZeroOnTheCpuAndTheGpu) {
  TestSketch sketch(R"(var a = texture(2, 2); var b = texture(2, 2, format: .rg8unorm);
    fn frame() { print(a[vec2i(1)], b[vec2i(1)]); shade (p, blend: .replace) { return a[vec2i(1)] + 2 * b[vec2i(1)]; } })");
  EXPECT_EQ(sketch.frame(), Lines{"(0, 0, 0, 0) (0, 0, 0, 1)"});
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{0, 0, 0, 2}));
}

TEST(Textures, FiveWithNoAlphaReadsBackUnchanged) {
  TestSketch sketch(R"(var t = texture(3, 3);
    fn frame() { shade (p in t) { return vec4f(5, 0, 0, 0); } gpu.sync(); print(t[vec2i(2)]); })");
  EXPECT_EQ(sketch.frame(), Lines{"(5, 0, 0, 0)"});
}

TEST(Textures, TheCpuAndTheGpuAgreeOnEveryFormat) {
  TestSketch sketch(R"(var input: Format;
    fn apart(a: vec4f, b: vec4f, most: f32) -> bool { return any(abs(a - b) > vec4f(most)); }
    fn frame() {
      let color = vec4f(0.2, 0.4, 0.8, 1.0 / 3);
      let written = texture(3, 1, format: input);
      let drawn = texture(3, 1, format: input);
      let cleared = texture(3, 1, format: input);
      let seen = texture(3, 1, format: .rgba32float);
      written[vec2i(2, 0)] = color;
      cleared.clear(color);
      let known = written[vec2i(2, 0)];
      shade (p in drawn) { return color; }
      shade (p in seen) { return p.xy.x == 0 ? cleared[p.xy] : written[p.xy]; }
      gpu.sync();
      print(abs(known.x - 0.2) > 0.004, any(cleared[vec2i(0)] != known), apart(drawn[vec2i(2, 0)], known, 0.008),
            apart(seen[vec2i(0)], known, 0.008), apart(seen[vec2i(2, 0)], known, 0.002), seen[vec2i(1, 0)].x);
    })");
  for (Word format = 0; format < float_format_count; ++format) {
    sketch.set_input(format);
    EXPECT_EQ(sketch.frame(), Lines{"false false false false false 0"})
        << format_info(static_cast<TextureFormat>(format)).name;
  }
}

TEST(Textures, AFilteredSampleIsRightWhereTheDeviceCannotFilter) {
  for (const rhi::Profile profile : {rhi::Profile::webgpu, rhi::Profile::native}) {
    TestSketch sketch(R"(var wide = texture(2, 1, format: .rgba32float); var narrow = texture(2, 1);
      fn show(t: Texture) {
        t[vec2i(0, 0)] = vec4f(8); t[vec2i(1, 0)] = vec4f(16);
        shade (p, blend: .replace) {
          return vec4f(t.sample(p.uv).x, t.sample(p.uv, filter: .nearest).x, t.sample(p.uv - 0.25, wrap: .repeat).x, 1);
        }
      }
      fn frame() { if (env.frame == 0) { show(wide); } else { show(narrow); } })",
                      {.profile = profile});
    for (int frame = 0; frame < 2; ++frame) {
      sketch.frame();
      EXPECT_EQ(sketch.pixel(0, 0), (Rgba{8, 8, 14, 1}));
      EXPECT_EQ(sketch.pixel(1, 0), (Rgba{10, 8, 10, 1}));
    }
  }
}

TEST(Textures, AnImageIsTheSameWayUpThroughAnyNumberOfPasses) {
  TestSketch sketch(R"(var input: Texture; var a = texture(); var b = texture();
    fn frame() {
      var last = input;
      if (env.frame >= 1) { shade (p in a) { return input.sample(p.uv); } last = a; }
      if (env.frame >= 2) { shade (p in b) { return a[p.xy]; } last = b; }
      shade (p) { return last.sample(p.uv); }
    })",
                    {.size = {3, 2}});
  std::vector<uint8_t> image{255, 0,  0,  255, 0, 255, 0, 255, 0,  0,  255, 255,
                             10,  20, 30, 255, 0, 0,   0, 255, 99, 98, 97,  255};
  const auto bytes = std::as_bytes(std::span(image));
  sketch.set_input(
      must(sketch.executor->make_texture("image", {3, 2}, TextureFormat::rgba8unorm_srgb,
                                         std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end()))));
  for (int passes = 0; passes <= 2; ++passes) {
    sketch.frame();
    EXPECT_EQ(must(sketch.executor->read_encoded_canvas()), image) << passes;
  }
}

TEST(Textures, ClonesShareMemoryUntilOneIsWritten) {
  TestSketch sketch(R"(var input: Texture; var kept: Texture;
    @export fn keep() { kept = input; }
    @export fn show() { shade (p, blend: .replace) { return vec4f(kept[p.xy].x, input[p.xy].x, input[p.xy].y, 1); } }
    @export fn change() { print(input[vec2i(0)].y * 255); shade (p in input, blend: .add) { return vec4f(1, 0, 0, 0); } })");
  const Ref original = must(sketch.executor->make_texture(
      "image", {1, 1}, TextureFormat::rg8unorm,
      std::make_shared<const std::vector<std::byte>>(std::vector{std::byte{0}, std::byte{255}})));
  sketch.set_input(must(sketch.executor->clone_texture(original)));
  const Ref second = must(sketch.executor->clone_texture(original));
  sketch.executor->heap().pin(second);
  sketch.frame("keep");
  sketch.set_input(second);
  sketch.frame("show");
  const size_t resources = sketch.resources.size();
  EXPECT_EQ(sketch.frame("change"), Lines{"255"});
  sketch.frame("show");
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{0, 1, 1, 1}));
  EXPECT_EQ(sketch.resources.size(), resources + 1);
}

TEST(Feedback, ReadsTheOldGenerationEachTime) {
  TestSketch sketch(R"(var t = texture(3, 1);
    fn setup() { t[vec2i(0)] = vec4f(1); }
    fn frame() {
      for (i in 0..2) { feedback (p in t) { return 2 * t.load(p.xy - vec2i(1, 0), wrap: .repeat); } }
      shade (p in t, blend: .add) { return vec4f(0, 1, 0, 0); }
      gpu.sync(); print(t[vec2i(0, 0)].x, t[vec2i(1, 0)].x, t[vec2i(2, 0)].x);
    })");
  EXPECT_EQ(sketch.frame(), Lines{"0 0 4"});
  EXPECT_EQ(sketch.frame(), Lines{"0 16 0"});
}

TEST(Feedback, ADiscardOrABlendSeesTheOldContents) {
  TestSketch sketch(R"(var t = texture(2, 1);
    fn show() { gpu.sync(); print(t[vec2i(0, 0)].x, t[vec2i(1, 0)].x); }
    fn frame() {
      t.clear(vec4f(1));
      feedback (p in t) { return t[p.xy] + 1; } show();
      feedback (p in t) { if (p.xy.x == 0) { discard; } return t[p.xy] + 1; } show();
      feedback (p in t, blend: .add) { return t[p.xy]; } show();
    })");
  EXPECT_EQ(sketch.frame(), (Lines{"2 2", "2 3", "4 6"}));
}

TEST(Feedback, ThatReplacesEveryPixelCopiesNothing) {
  TestSketch sketch("fn frame() { feedback (p) { return canvas[p.xy] * 0.5; } }", on_null);
  for (int i = 0; i < 3; ++i) sketch.frame();
  EXPECT_EQ(sketch.probe.encoded.copies, 0);
  EXPECT_EQ(sketch.executor->counts().passes, 1);
}

TEST(CpuWrites, AreSeenByLaterSitesOnlyAndLeaveTheirNeighbours) {
  TestSketch sketch(counter + R"(var seen = texture(2, 1);
    fn look(x: i32) { shade (p in seen) { if (p.xy.x != x) { discard; } return vec4f(t[vec2i(0)].x, t[vec2i(1, 0)].x, 0, 0); } }
    fn frame() { count(); look(0); t[vec2i(0)] = vec4f(9); look(1); gpu.sync(); print(seen[vec2i(0)].xy, seen[vec2i(1, 0)].xy); })");
  EXPECT_EQ(sketch.frame(), Lines{"(1, 1) (9, 1)"});
}

TEST(CpuWrites, ARectangleIsOneCopyInWhateverOrderItIsWritten) {
  TestSketch sketch(
      "var t = texture(64, 64); fn frame() { for (x in 3..40) { for (y in 5..9) { t[vec2i(x, y)] = vec4f(1); } } }",
      on_null);
  sketch.frame();
  EXPECT_EQ(sketch.probe.encoded.copies, 1);
}

TEST(Snapshots, OfflineAreExactlyOneFrameOld) {
  TestSketch sketch(counter + "fn frame() { count(); if (env.frame != 2 && env.frame != 3) { print(first()); } }");
  Lines all;
  for (int i = 0; i < 6; ++i) std::ranges::copy(sketch.frame(), std::back_inserter(all));
  EXPECT_EQ(all, (Lines{"0", "1", "4", "5"}));
}

TEST(Snapshots, ShowTheLastFrameEvenIfEachFrameStartsWithAClear) {
  TestSketch sketch(counter +
                    "fn frame() { t.clear(vec4f(-1)); let cleared = first(); count(); print(cleared, first()); }");
  EXPECT_EQ(sketch.frame(), Lines{"-1 -1"});
  EXPECT_EQ(sketch.frame(), Lines{"-1 1"});
  EXPECT_EQ(sketch.frame(), Lines{"-1 2"});
}

TEST(Snapshots, LiveNeverWaitAndDoNotUndoLaterWrites) {
  TestSketch sketch(counter + R"(
    fn setup() { t[vec2i(0)] = vec4f(7); t[vec2i(1, 0)] = vec4f(7); }
    @export fn ask() { count(); print(first()); }
    @export fn write() { t[vec2i(1, 0)] = vec4f(8); }
    @export fn look() { print(first(), t[vec2i(1, 0)].x); })",
                    {.backend = rhi::BackendKind::null, .offline = false});
  sketch.probe.hold_submissions = true;
  sketch.probe.finished = sketch.device->submitted();
  EXPECT_EQ(sketch.frame("ask"), Lines{"7"});
  sketch.frame("write");
  EXPECT_EQ(sketch.probe.stalls, 0);
  sketch.probe.finished = sketch.device->submitted();
  EXPECT_EQ(sketch.frame("look"), Lines{"0 8"}) << "the null backend reads back zeroes";
}

TEST(Snapshots, StopWhenTheProgramStopsReading) {
  TestSketch sketch(counter + "fn frame() { count(); if (env.frame == 0) { print(first()); } }",
                    {.backend = rhi::BackendKind::null, .offline = false});
  for (int i = 0; i < 10; ++i) sketch.frame();
  EXPECT_EQ(sketch.probe.encoded.copies, 1);
}

TEST(Sync, MakesAllSoFarReadableAndNothingLater) {
  TestSketch sketch(counter + R"(
    fn frame() { count(); gpu.sync(); shade (p in t) { return vec4f(-1); } print(first()); })",
                    {.offline = false});
  EXPECT_EQ(sketch.frame(), Lines{"1"});
  const rhi::Serial before = sketch.device->submitted();
  EXPECT_EQ(sketch.frame(), Lines{"2"});
  EXPECT_EQ(sketch.device->submitted(), before + 2);
}

TEST(Sync, InSetupServesALaterFrame) {
  TestSketch sketch(
      counter +
      "fn setup() { count(); gpu.sync(); } fn frame() { feedback (p in t) { return t[p.xy] + 1; } print(first()); }");
  EXPECT_EQ(sketch.frame(), Lines{"1"});
  EXPECT_EQ(sketch.frame(), Lines{"2"});
}

TEST(Resizing, KeepsTheOverlapAndBlanksNewArea) {
  TestSketch sketch(R"(var life = texture(scale: 0.5); var fixed = texture(3, 3); var idle = texture();
    fn setup() { canvas.clear(vec4f(1)); idle.clear(vec4f(2)); }
    fn frame() {
      feedback (p in life) { return life[p.xy] + 1; }
      gpu.sync();
      print(life.size, fixed.size, life[vec2i(0)].x, life[life.size - 1].x, idle[vec2i(0)].x, idle[idle.size - 1].x);
    })");
  EXPECT_EQ(sketch.frame(), Lines{"(2, 2) (3, 3) 1 1 2 2"});
  sketch.size = {8, 2};
  EXPECT_EQ(sketch.frame(), Lines{"(4, 1) (3, 3) 2 1 2 0"});
  EXPECT_EQ(sketch.pixel(3, 1), (Rgba{1, 1, 1, 1}));
  EXPECT_EQ(sketch.pixel(4, 1), (Rgba{0, 0, 0, 1}));
  sketch.size = {0, 0};
  EXPECT_EQ(sketch.frame(), Lines{"(4, 1) (3, 3) 3 2 2 0"});
  sketch.size = {4, 4};
  EXPECT_EQ(sketch.frame(), Lines{"(2, 2) (3, 3) 4 1 2 0"});
  EXPECT_EQ(sketch.pixel(0, 3), (Rgba{0, 0, 0, 1}));
}

TEST(Resizing, ThatFailsLeavesTheOldSize) {
  TestSketch sketch("fn frame() { shade (p) { return vec4f(1); } }", on_null);
  sketch.frame();
  EXPECT_EQ(error_id(sketch.executor->begin_frame({9000, 4})), "too-large");
  sketch.probe.failing_allocations = 1;
  EXPECT_EQ(error_id(sketch.executor->begin_frame({8, 8})), "out-of-memory");
  EXPECT_EQ(sketch.executor->canvas_size(), (rhi::Extent{4, 4}));
  sketch.frame();
  EXPECT_EQ(sketch.alive(rhi::ObjectKind::texture), 1);
}

}  // namespace
}  // namespace limn::test
