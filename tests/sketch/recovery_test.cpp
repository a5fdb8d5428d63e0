#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sketch/harness.hpp"

namespace limn::test {
namespace {

using engine::Phase;

class Recovery : public SketchTest {
 protected:
  void lose_in(Phase phase) {
    sketch->executor().engine().inject(phase, rhi::InjectedFault::loss);
    frames();
  }
};

TEST_F(Recovery, TheProgramStartsAgainAndSaysSo) {
  scratch.write("green.png", png_of(green));
  const std::string first = start(R"(
    var picture = image("green.png");
    var counts = buffer<u32>(4);
    var trail = texture(2, 2);
    var n = 0;
    fn setup() { picture.mips(); }
    fn frame() {
      n += 1;
      parallel for (i in 0..4) { counts[i] += 1; }
      feedback (p in trail) { return trail.sample(p.uv) + 0.25; }
      shade (p) { return picture.sample(p.uv).rgb * f32(counts[0]) * trail.sample(p.uv).r; }
      print(n, counts[3] < 100);
    })",
                                  drawing);
  ASSERT_EQ(errors(), "");
  const Rgba first_pixel = pixel();
  for (const Phase phase : {Phase::declare, Phase::submit}) {
    frames(3);
    ASSERT_NE(pixel(), first_pixel);
    reported.clear();
    lose_in(phase);
    EXPECT_EQ(frames(), first);
    EXPECT_EQ(pixel(), first_pixel);
    EXPECT_EQ(errors(), "");
    ASSERT_EQ(reported.size(), 1);
    EXPECT_EQ(reported[0].id, "device-restored");
  }
}

TEST_F(Recovery, ASceneIsDrawnAsInAnUndisturbedRun) {
  write_model(".");
  scratch.write("sky.png", png_of(blue));
  input.size = {24, 24};
  start(R"(
    import std::effects::tonemap;
    let scene = Scene();
    let ink = texture(2, 2);
    @surface fn lift(s: ptr<function, Surface>) { s.position.y += env.time; }
    let ball = scene.add(sphere(), Pbr(color_texture: ink, surface: lift()));
    fn setup() {
      shade (p in ink) { return vec3f(p.uv, 1); }
      scene.environment = environment("sky.png", visible: true);
      scene.add(model("square.gltf")).position.x = 2;
      scene.add(plane(9)).position.y = -1;
      scene.add(DirectionalLight(shadows: true));
    }
    @feature fn trail(view: View) {
      let past = view.history();
      shade (p in past.next) { return view.color[p.xy] + 0.5 * past.previous[p.xy]; }
      view.replace_color(past.next);
    }
    fn frame() {
      ball.position.x -= 0.3;
      render(scene, OrbitCamera(radius: 6), features: [trail(), tonemap()]);
    })",
        drawing);
  ASSERT_EQ(errors(), "");
  const auto picture = [&] { return must(sketch->executor().read_linear_canvas()); };
  const std::vector<float> first = picture();
  frames();
  const std::vector<float> second = picture();
  ASSERT_NE(first, second);
  for (const Phase phase : {Phase::declare, Phase::compile, Phase::prepare, Phase::execute, Phase::submit}) {
    SCOPED_TRACE(static_cast<int>(phase));
    reported.clear();
    lose_in(phase);
    frames();
    EXPECT_EQ(picture(), first);
    frames();
    EXPECT_EQ(picture(), second);
    ASSERT_EQ(reported.size(), 1);
    EXPECT_EQ(reported[0].id, "device-restored");
    input.paused = true;
    frames(601);  // So that the losses do not count as in a row.
    input.paused = false;
  }
}

/// `setup` draws the red, and an effect adds the green.
std::string two_colors(int red, int green) {
  return fmt::format(R"(
    let scene = Scene();
    let ink = texture(1, 1);
    fn setup() {{ shade (p in ink) {{ return vec3f({}, 0, 0); }} }}
    @pixel_effect fn paint(color: vec4f, p: Pixel) -> vec4f {{ return ink.sample(p.uv) + vec4f(0, {}, 0, 0); }}
    fn frame() {{ render(scene, Camera(), features: [paint()]); }})",
                     red, green);
}

TEST_F(Recovery, ASaveThatMeetsALossTakesEffect) {
  for (const int red : {0, 1}) {  // With `setup` to run again, and without.
    for (const bool before_the_frame : {false, true}) {
      SCOPED_TRACE(fmt::format("{} {}", red, before_the_frame));
      start(two_colors(1, 0), drawing);
      reported.clear();
      if (before_the_frame) {
        (*device)->inject(rhi::InjectedFault::loss);
        ASSERT_EQ(error_id((*device)->create_sampler({})), "device-lost");
      }
      write(options.entry, two_colors(red, 1));
      settle();
      before_the_frame ? void(frames()) : lose_in(Phase::submit);
      frames();
      settle();
      frames();
      EXPECT_EQ(errors(), "");
      EXPECT_EQ(pixel(), (Rgba{static_cast<uint8_t>(255 * red), 255, 0, 255}));
      EXPECT_THAT(reported, testing::ElementsAre(testing::Field(&Diagnostic::id, "device-restored")));
    }
  }
}

TEST_F(Recovery, ASaveThatLosesTheDeviceTwiceIsRejected) {
  start(two_colors(1, 0), drawing);
  write(options.entry, two_colors(0, 1));
  for (int i = 0; i < 2; ++i) {
    settle();
    lose_in(Phase::submit);
    frames();
  }
  EXPECT_FALSE(sketch->saving());
  EXPECT_THAT(errors(), testing::StartsWith("device-lost"));
  EXPECT_EQ(pixel(), red);
}

TEST_F(Recovery, WhatTheCpuKnowsComesBack) {
  start(R"(
    var known = texture(1, 1);
    var words = buffer<f32>(2);
    fn setup() { known[vec2i(0)] = vec4f(0, 0, 1, 1); words[1] = 1; }
    fn frame() { shade (p) { return known.sample(p.uv).rgb * words[1]; } })",
        drawing);
  ASSERT_EQ(errors(), "");
  (*device)->inject(rhi::InjectedFault::loss);
  ASSERT_EQ(error_id((*device)->create_sampler({})), "device-lost");
  must(sketch->executor().recover());
  frames();
  EXPECT_EQ(errors(), "");
  EXPECT_EQ(pixel(), blue);
}

TEST_F(Recovery, AProgramThatKeepsLosingTheDeviceStopsUntilItIsSaved) {
  start("fn frame() { shade (p) { return vec3f(1); } }");
  for (int i = 0; i < 3; ++i) lose_in(Phase::execute);
  frames();
  EXPECT_FALSE(sketch->running());
  EXPECT_THAT(errors(), testing::StartsWith("device-lost"));
  EXPECT_EQ(save("fn frame() { print(1); }"), "1\n");
}

TEST_F(Recovery, TheSaveThatResumesAProgramBuildsWhatWasLost) {
  start(two_colors(1, 0), drawing);
  for (int i = 0; i < 3; ++i) lose_in(Phase::execute);
  ASSERT_FALSE(sketch->running());
  save(two_colors(1, 1));
  EXPECT_EQ(pixel(), (Rgba{255, 255, 0, 255}));
}

TEST_F(Recovery, ARunThatMustRepeatFails) {
  options.offline = true;
  start("fn frame() { shade (p) { return vec3f(1); } }");
  sketch->executor().engine().inject(Phase::submit, rhi::InjectedFault::loss);
  EXPECT_EQ(error_id(sketch->frame(input)), "device-lost");
}

}  // namespace
}  // namespace limn::test
