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

TEST_F(Recovery, ARunThatMustRepeatFails) {
  options.offline = true;
  start("fn frame() { shade (p) { return vec3f(1); } }");
  sketch->executor().engine().inject(Phase::submit, rhi::InjectedFault::loss);
  EXPECT_EQ(error_id(sketch->frame(input)), "device-lost");
}

}  // namespace
}  // namespace limn::test
