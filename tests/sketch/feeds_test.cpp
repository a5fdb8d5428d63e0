#include <gmock/gmock.h>

#include "base/fail.hpp"
#include "sketch/harness.hpp"
#include "sketch/media.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

using sketch::MediaFrame;
using sketch::MediaRequest;

/// Its sources give what the test has posted, and count what is asked of them.
struct PretendMedia final : sketch::MediaHost {
  struct Source final : sketch::MediaSource {
    explicit Source(PretendMedia& host) : host(host) { ++host.live; }
    ~Source() override { --host.live; }

    Result<bool> take(double time, bool exact, MediaFrame& frame) override {
      host.last_time = time;
      host.waits += exact ? 1 : 0;
      LIMN_TRY(host.status);
      if (std::exchange(seen, host.posts) == host.posts) return false;
      frame = host.newest;
      return true;
    }

    PretendMedia& host;
    int seen = 0;
  };

  std::unique_ptr<sketch::MediaSource> open(const MediaRequest& request) override {
    opened.push_back(request.bytes ? *request.bytes : "device");
    return std::make_unique<Source>(*this);
  }

  void post(Rgba color, rhi::Extent size = {2, 2}) {
    newest.size = size;
    newest.pixels.resize(size_t{4} * size.width * size.height);
    for (size_t i = 0; i < newest.pixels.size(); ++i) newest.pixels[i] = std::byte{color[i % 4]};
    ++posts;
  }

  MediaFrame newest;
  int posts = 0;
  Result<> status;
  std::vector<std::string> opened;
  int live = 0;
  int waits = 0;
  double last_time = -1;
};

class Feeds : public SketchTest {
 protected:
  Feeds() {
    options.media = &media;
    options.offline = false;
    scratch.write("a.mp4", "first");
  }
  ~Feeds() override { sketch.reset(); }

  PretendMedia media;
};

TEST_F(Feeds, ATextureKeepsItsIdentityWhileFramesOfAnySizeArrive) {
  EXPECT_EQ(start(R"(
    let camera = media.camera();
    let copy = camera;
    fn frame() {
      print(copy.size, copy[copy.size - 1].g);
      shade (p) { return copy.sample(p.uv).rgb; }
    })",
                  drawing),
            "(1, 1) 0\n");
  EXPECT_EQ(pixel(), black);
  media.post(red);
  media.post(green);
  EXPECT_EQ(frames(2), "(2, 2) 1\n(2, 2) 1\n");
  EXPECT_EQ(pixel(), green);
  media.post(blue, {5, 3});
  EXPECT_EQ(frames(), "(5, 3) 0\n");
  EXPECT_EQ(pixel(), blue);
  EXPECT_EQ(media.waits, 0);
}

TEST_F(Feeds, WhatAProgramDrawsIntoOneLastsUntilTheNextFrameArrives) {
  media.post(red);
  start(R"(
    let v = media.video("a.mp4");
    fn frame() {
      feedback (p in v) { return v[p.xy].brga; }
      _ = v[vec2i()];
      shade (p) { return v.sample(p.uv); }
    })",
        drawing);
  EXPECT_EQ(pixel(), green);
  frames();
  EXPECT_EQ(pixel(), blue);
  for (const uint32_t side : {2, 7}) {
    media.post(red, {side, side});
    frames();
    EXPECT_EQ(pixel(), green);
  }
  frames(3);
  EXPECT_EQ(errors(), "");
}

TEST_F(Feeds, AStepWaitsForAFilesFrameButNotForACameras) {
  start(R"(let v = media.video("a.mp4"); let c = media.camera(); fn frame() {})");
  media.waits = 0;
  input.paused = true;
  frames(2);
  input.paused = false;
  frames();
  EXPECT_EQ(media.waits, 1);
  frames(2);
  EXPECT_EQ(media.waits, 1);
}

TEST_F(Feeds, LiveOnlyAFileThatStateIsBuiltFromIsWaitedFor) {
  media.post(red, {4, 3});
  EXPECT_EQ(start(R"(fn frame() { print(media.video("a.mp4").size); })"), "(1, 1)\n");
  EXPECT_EQ(frames(), "(4, 3)\n");
  EXPECT_EQ(media.waits, 0);
  scratch.write("b.mp4", "second");
  EXPECT_EQ(save(R"(let like = texture(media.video("b.mp4").size); fn frame() { print(like.size); })"), "(4, 3)\n");
  EXPECT_EQ(media.waits, 1);
}

TEST_F(Feeds, OfflineEveryFrameWaitsForItsTime) {
  options.offline = true;
  input.step = 0.25;
  start(R"(let v = media.video("a.mp4"); fn frame() {})");
  frames(3);
  EXPECT_EQ(media.last_time, 0.75);
  EXPECT_EQ(media.waits, 4);
}

TEST_F(Feeds, ASourceOutlivesSavesAndClosesOnceNothingUsesIt) {
  start("let a = media.camera(); let b = media.camera(); fn frame() {}");
  save("let c = media.camera(); fn frame() {}");
  frames(3);
  EXPECT_EQ(media.opened.size(), 1);
  save("fn frame() {}");
  frames();
  EXPECT_EQ(media.live, 0);

  save(R"(fn frame() { if (!env.key("q")) { _ = media.camera(); } })");
  frames(3);
  save(R"(fn frame() { if (!env.key("q")) { print(media.camera().size); } })");
  frames(3);
  EXPECT_EQ(media.opened.size(), 2);
  EXPECT_EQ(media.live, 1);
  input.keys = {"q"};
  frames(2);
  EXPECT_EQ(media.live, 0);
  input.keys = {};
  frames();
  EXPECT_EQ(media.live, 1);
}

TEST_F(Feeds, APauseKeepsSourcesOpenAndTheirTexturesStill) {
  start("fn frame() { _ = media.camera(); }");
  frames();
  const double time = std::exchange(media.last_time, -1);
  input.paused = true;
  frames(4);
  EXPECT_EQ(media.last_time, -1);
  input.paused = false;
  frames();
  EXPECT_GT(media.last_time, time);
  EXPECT_EQ(media.opened.size(), 1);
}

TEST_F(Feeds, AfterARestartAFileIsAtItsBeginning) {
  start(R"(let v = media.video("a.mp4"); fn frame() {})");
  frames(3);
  sketch->restart();
  frames();
  EXPECT_EQ(media.last_time, 0);
  EXPECT_EQ(media.waits, 2);
}

TEST_F(Feeds, AFileIsOpenedAgainWhenItsBytesChange) {
  start(R"(let v = media.video("a.mp4"); fn frame() {})");
  save("a.mp4", "first");
  save("a.mp4", "second");
  frames(2);
  EXPECT_THAT(media.opened, testing::ElementsAre("first", "second"));
  EXPECT_EQ(media.live, 1);
}

TEST_F(Feeds, LiveADeviceThatFailsWarnsOnceAndAFileStopsTheProgram) {
  media.status = fail("no-camera", "unplugged");
  start("fn frame() { _ = media.camera(); }");
  frames(3);
  EXPECT_TRUE(sketch->running());
  ASSERT_EQ(reported.size(), 1);
  EXPECT_EQ(reported[0].severity, Severity::warning);
  save(R"(fn frame() { _ = media.video("a.mp4"); })");
  frames(2);
  EXPECT_FALSE(sketch->running());
  media.status = {};
  save("a.mp4", "mended");
  frames(2);
  EXPECT_TRUE(sketch->running());
}

TEST_F(Feeds, ASteadyFrameAllocatesNothing) {
  start(
      R"(fn frame() { let v = media.video("a.mp4"); let c = media.camera(); shade (p) { return v[p.xy] + c[p.xy]; } })");
  const auto play = [&] {
    for (int i = 0; i < 10; ++i) {
      media.post(red);
      frames();
    }
  };
  play();
  EXPECT_EQ(count_allocations(play), 0);
}

}  // namespace
}  // namespace limn::test
