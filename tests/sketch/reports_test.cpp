// When what GPU code reports reaches a running sketch.

#include <gmock/gmock.h>

#include "sketch/harness.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::StartsWith;

class Reports : public SketchTest {
 protected:
  /// Gives what is printed meanwhile.
  std::string finish() {
    printed.clear();
    must(sketch->finish());
    return printed;
  }

  bool has_storage() const { return drawing != rhi::BackendKind::gles; }
};

constexpr std::string_view counting = R"(var n = 0;
  fn frame() { n += 1; parallel for (i in 0..2) { print(n, i);
    assert(n != 3); } })";

TEST_F(Reports, OfflineComeInTheFrameThatMadeThem) {
  options.offline = true;
  EXPECT_EQ(start(counting, drawing), "1 0\n1 1\n");
  EXPECT_EQ(frames(), "2 0\n2 1\n");
  EXPECT_EQ(frames(), "3 0\n");
  EXPECT_EQ(errors(), "assertion main.limn:3:5");
  EXPECT_EQ(frames(), "");
}

TEST_F(Reports, LiveAllComeAndEndWithTheFirstFault) {
  std::string all = start(counting, drawing);
  all += frames(5);
  EXPECT_EQ(all + finish(), "1 0\n1 1\n2 0\n2 1\n3 0\n");
  EXPECT_EQ(errors(), "assertion main.limn:3:5");
  EXPECT_THAT(reported.back().message, "this assertion does not hold");
}

TEST_F(Reports, OfAnOldProgramDoNotStopTheNewOne) {
  std::string all =
      start(R"(fn frame() { parallel for (i in 0..1) { print("old", vec2i(i)); assert(i > 0); } })", drawing);
  all += save(R"(fn frame() { parallel for (i in 0..1) { print("new", i); } })");
  EXPECT_EQ(all + finish(), "old (0, 0)\nnew 0\n");
  EXPECT_EQ(errors(), "");
}

TEST_F(Reports, AFaultInSetupRejectsTheSave) {
  start("fn frame() { print(1); }", drawing);
  EXPECT_EQ(save("fn setup() { parallel for (i in 0..4) { assert(i < 3); } } fn frame() { print(2); }"), "1\n");
  EXPECT_THAT(errors(), StartsWith("assertion main.limn:1:"));
}

TEST_F(Reports, ComeBeforeAnAwaitEndsAndBeforeALaterError) {
  std::string all = start(R"(fn frame() {
      parallel for (i in 0..1) { print("first"); }
      await gpu.finished();
      print("second");
      parallel for (i in 0..1) { print("third"); }
      await next_frame();
      assert(false);
    })",
                          drawing);
  ASSERT_TRUE(frames_until([&] {
    all += printed;
    return !sketch->running();
  }));
  EXPECT_EQ(all, "first\nsecond\nthird\n");
}

TEST_F(Reports, SayHowManyLinesFoundNoRoom) {
  options.offline = true;
  for (const bool on_vm : {false, true}) {
    options.kernels_on_vm = on_vm;
    const std::string lines = start("fn frame() { parallel for (i in 0..5000) { print(i); } }", drawing);
    EXPECT_EQ(std::ranges::count(lines, '\n'), 4096);
    EXPECT_EQ(reported.back().id, "print-overflow");
    EXPECT_THAT(reported.back().message, StartsWith("904 more lines"));
    EXPECT_TRUE(sketch->running());
  }
}

TEST_F(Reports, AllocateNothingInASteadyFrame) {
  size_t bytes = 0;
  options.offline = true;
  options.on_print = [&](std::string_view lines) { bytes += lines.size(); };
  for (const bool on_vm : {false, true}) {
    options.kernels_on_vm = on_vm;
    start(R"(var name = "a name that is longer than a small string";
      fn frame() { parallel for (i in 0..8) { print(name, vec4f(1000.125 + f32(i))); } })",
          drawing);
    frames(200);
    bytes = 0;
    EXPECT_EQ(count_allocations([&] { frames(20); }), 0U);
    EXPECT_GT(bytes, 10000U);
  }
}

TEST_F(Reports, AFragmentWithNoStorageIsToldSo) {
  if (has_storage()) GTEST_SKIP();
  start("fn frame() { shade (p) {\n  print(p.xy); return vec4f(); } }", drawing);
  EXPECT_EQ(errors(), "target-lacks main.limn:2:3");
  EXPECT_THAT(reported.back().message, HasSubstr("print or assert"));
}

TEST_F(Reports, LiveAnEndlessLoopStopsTheProgramUntilTheNextSave) {
  start("", drawing);
  if (!has_storage() || (*device)->adapter().kind != rhi::AdapterKind::software) GTEST_SKIP();
  const auto source = [](const std::string& step) {
    return "var step = " + step + R"(; fn frame() { shade (p) { var x = 0.0;
      while (x < 1) { x += step + min(step, abs(fbm(p.uv + x, octaves: env.frame + 3))); }
      return vec4f(0, x, 0, 1); } })";
  };
  save(source("0.0"));
  finish();
  EXPECT_EQ(errors(), "loop-budget main.limn:2:7");
  EXPECT_THAT(reported.back().message, HasSubstr("more than 64000 turns"));
  save(source("0.5"));
  finish();
  EXPECT_EQ(errors(), "");
  EXPECT_EQ(pixel(), green);
}

TEST_F(Reports, AnEndlessLoopOnTheVmIsStoppedByTheTimeLimit) {
  options.kernels_on_vm = true;
  options.time_limit = 50ms;
  const auto source = [](const std::string& step) {
    return "var step = " + step + R"(; let b = buffer<f32>(1000); fn frame() { parallel for (i in 0..b.len) {
      while (b[i] < 1) { b[i] += step; assert(i >= 0, "{i}"); }
      } gpu.sync(); print(b[999]); })";
  };
  EXPECT_EQ(start(source("0.0")), "");
  EXPECT_THAT(errors(), StartsWith("time-limit main.limn:2:"));
  EXPECT_EQ(frames(2), "");
  EXPECT_EQ(save(source("0.5")), "1\n");
}

}  // namespace
}  // namespace limn::test
