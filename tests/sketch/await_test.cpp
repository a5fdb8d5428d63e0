#include <gmock/gmock.h>

#include "sketch/harness.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

class Await : public SketchTest {
 protected:
  /// What each of the next frames prints, on one line with a bar after each frame.
  std::string ticks(int count) {
    std::string all;
    for (int i = 0; i < count; ++i) all += frames() + "|";
    std::erase(all, '\n');
    return all;
  }
  std::string type(std::string text) {
    sketch->type({"<" + std::to_string(++lines_) + ">", std::move(text)});
    settle();
    return frames();
  }

 private:
  int lines_ = 0;
};

TEST_F(Await, AFrameGoesOnWhereItWasInPlaceOfANewOne) {
  must(try_start(R"(
    fn count(from: i32) -> i32 {
      if (from == 0) { return 0; }
      var kept = list<string>();
      kept.push("{from}");
      await next_frame();
      for (i in 0..5000) { let garbage = "{i}"; }
      let rest = count(from - 1);
      print(kept[0]);
      return from + rest;
    }
    fn frame() { print("at {env.frame}:"); print(" is {count(2)}"); })"));
  EXPECT_EQ(ticks(6), "at 0:||12 is 3|at 3:||12 is 3|");
}

TEST_F(Await, ALoopSeesTheEnvironmentOfEachFrame) {
  must(try_start("fn setup() { while (true) { print(env.time * 16); await next_frame(); } }"));
  EXPECT_EQ(ticks(4), "0|1|2|3|");
}

TEST_F(Await, ADelayEndsInTheFirstFrameThatIsLateEnough) {
  options.offline = true;
  input.step = 1.0 / 60;
  must(try_start(R"(fn frame() {
    for (i in 0..5) { let from = env.frame; await delay([0.5, 0.1, 0.02, 0, -1][i]); print(env.frame - from); }
  })"));
  EXPECT_EQ(frames(41), "30\n6\n2\n1\n1\n");
}

TEST_F(Await, StateIsBuiltInOrderBeforeTheFirstFrame) {
  options.settings = {"b=7"};
  must(try_start(R"(
    fn slow(value: i32) -> i32 { await next_frame(); print(value); return value; }
    var a = slow(1);
    @slider(0, 9) var b = slow(2);
    fn setup() { slow(a + b); }
    fn frame() { print(" frame {env.frame}"); })"));
  EXPECT_EQ(ticks(5), "|1|2|8 frame 0| frame 1|");
}

TEST_F(Await, WhatWasDrawnBeforeItIsShownAndOutlivesALaterError) {
  start(R"(fn frame() {
    shade (p) { return vec3f(1, 0, 0); }
    await next_frame();
    shade (p) { return vec3f(0, 1, 0); }
    assert(false);
  })",
        drawing);
  EXPECT_EQ(pixel(), red);
  frames(2);
  EXPECT_EQ(errors(), "assertion main.limn:5:5");
  EXPECT_EQ(pixel(), red);
}

/// One texture comes along with the results. The other is too large for that until it has been read.
constexpr std::string_view reader = R"(
  var small = texture(1, 1);
  var large = texture(256, 256);
  var round = 0.0;
  fn draw_and_read() {
    round += 1;
    shade (p in small) { return vec4f(round); }
    shade (p in large) { return vec4f(round * 10); }
    await gpu.finished();
    print(small[vec2i()].x, large[vec2i(255)].x);
  })";

TEST_F(Await, AllThatWasWrittenIsReadableOnceTheGpuHasFinished) {
  must(try_start(std::string(reader) + "fn frame() { draw_and_read(); }", drawing));
  std::string all;
  ASSERT_TRUE(frames_until([&] { return std::ranges::count(all += printed, '\n') == 3; }));
  EXPECT_EQ(all, "1 10\n2 20\n3 30\n");
}

TEST_F(Await, LiveItNeverBlocks) {
  must(try_start(std::string(reader) + "fn frame() { draw_and_read(); }"));
  rhi::NullProbe& probe = device->probe;
  probe.hold_submissions = true;
  std::string finished;
  for (int frame = 0; frame < 11; ++frame) {
    finished += frames().empty() ? "." : "x";
    probe.finished = (*device)->submitted() - 1;  // The GPU is one submission behind.
  }
  EXPECT_EQ(finished, "....x..x..x");
  EXPECT_EQ(probe.stalls, 1U) << "only the first frame, which submits twice, waits for a free frame";
}

TEST_F(Await, OfflineItTakesOneFrameAndNoneInSetup) {
  options.offline = true;
  must(try_start(std::string(reader) + "fn setup() { draw_and_read(); } fn frame() { draw_and_read(); }", drawing));
  EXPECT_EQ(ticks(4), "1 10|2 20||3 30|");
}

TEST_F(Await, AnEndlessSetupStillLetsOfflineFramesPass) {
  options.offline = true;
  EXPECT_EQ(start("fn setup() { for (i in 0..1000000) { await gpu.finished(); if (i % 17 == 0) { print(i); } } }"),
            "0\n");
  EXPECT_EQ(frames(), "17\n");
}

TEST_F(Await, ASaveStartsASuspendedFrameAgainAndKeepsItsState) {
  const std::string source = "var n = 0; fn frame() { n++; print(n); await delay(100); print(\"late\"); }";
  EXPECT_EQ(start(source), "1\n");
  EXPECT_EQ(save("broken"), "");
  EXPECT_EQ(save(source + " // Saved."), "2\n");
  EXPECT_EQ(frames(3), "");
}

TEST_F(Await, ASaveStartsUnfinishedStateAgain) {
  const std::string source = R"(
    fn said(text: string, frames: i32) -> i32 { print(text); for (i in 0..frames) { await next_frame(); } return 1; }
    var a = said("a", 0);
    var b = said("b", 1);
    var c = said("c", 0);
    var n = 0;
    fn setup() { n += a + b + c; said("setup {n}", 1); }
    fn frame() { print("frame {n}"); })";
  EXPECT_EQ(start(source), "a\nb\n");
  EXPECT_EQ(save(source + "// 1"), "b\n");
  EXPECT_EQ(frames(), "c\nsetup 3\n");
  EXPECT_EQ(save(source + "// 2"), "setup 3\n");
  EXPECT_EQ(frames(), "frame 3\n");
  EXPECT_EQ(save(source + "// 3"), "frame 3\n");
}

TEST_F(Await, ASetupThatFailsAfterItRunsAgainAtTheNextSave) {
  const std::string source = "fn setup() { print(1); await next_frame(); assert(env.time > 0.1); } fn frame() {}";
  start(source);
  frames();
  EXPECT_EQ(errors(), "assertion main.limn:1:44");
  EXPECT_EQ(save(source + " // Saved."), "1\n");
  frames(2);
  EXPECT_EQ(errors(), "");
}

TEST_F(Await, TypedStatementsLeaveItSuspendedAndCannotWaitThemselves) {
  options.interactive = true;
  start("var step = 1; fn setup() { var n = 0; while (true) { n += step; print(n); await next_frame(); } }");
  EXPECT_EQ(type("step = 10;"), "11\n");
  EXPECT_EQ(type("step = 0; await next_frame();"), "21\n");
  ASSERT_EQ(reported.size(), 1U);
  EXPECT_EQ(reported[0].id, "cannot-await");
}

TEST_F(Await, SteadyWaitingAllocatesNothing) {
  start(std::string(reader) + "fn frame() { draw_and_read(); await delay(0.1); }");
  frames(40);
  EXPECT_EQ(count_allocations([&] {
              for (int i = 0; i < 20; ++i) frames();
            }),
            0U);
}

}  // namespace
}  // namespace limn::test
