#include <rapidcheck.h>

#include <algorithm>
#include <cstring>
#include <latch>

#include "base/free_ranges.hpp"
#include "rhi/rig.hpp"
#include "support/allocations.hpp"

namespace limn::rhi {
namespace {

class Frames : public testing::Test, public Rig {
 protected:
  Frames() : Rig(BackendKind::null) { probe.hold_submissions = true; }

  void finish_all() {
    probe.finished = device->submitted();
    device->completed();
  }

  /// Runs a frame that takes so many KiB of uniforms.
  void frame(uint32_t kibibytes) {
    must(device->begin_frame());
    for (uint32_t i = 0; i < kibibytes; ++i) must(device->uniforms().allocate(1024));
    ASSERT_EQ(submit(), "ok");
  }

  uint64_t arena_bytes() { return device->describe(device->uniforms().buffer())->size; }
  uint64_t textures() const { return probe.alive(ObjectKind::texture); }
};

TEST_F(Frames, TheCpuRunsAtMostTwoFramesAhead) {
  frame(0);
  frame(0);
  EXPECT_EQ(probe.stalls, 0);
  must(device->begin_frame());
  EXPECT_EQ(probe.stalls, 1);
  EXPECT_EQ(device->completed(), device->submitted() - 1);
  EXPECT_EQ(error_id(device->wait(device->submitted() + 1)), "not-submitted");
}

TEST_F(Frames, DestructionWaitsForSubmissionsInFlight) {
  const Target picture = target();
  ready(picture.texture, Usage::sampled);
  EXPECT_EQ(submit(), "ok");
  device->destroy(picture.texture);
  device->destroy(picture.texture);
  EXPECT_FALSE(device->describe(picture.texture));
  device->completed();
  EXPECT_EQ(textures(), 1);
  finish_all();
  EXPECT_EQ(textures(), 0);
}

TEST_F(Frames, DestructionWaitsForTheFrameBeingRecorded) {
  const Target picture = target();
  ready(picture.texture, Usage::sampled);
  device->destroy(picture.texture);
  finish_all();
  EXPECT_EQ(submit(), "ok");
  device->completed();
  EXPECT_EQ(textures(), 1);
  finish_all();
  EXPECT_EQ(textures(), 0);
}

TEST_F(Frames, AnAbandonedFrameHoldsNothingBack) {
  encoder();
  device->destroy(target().texture);
  abandon();
  finish_all();
  EXPECT_EQ(textures(), 0);
}

TEST_F(Frames, AbandoningOrFailingTakesUsagesAndUniformsBack) {
  const Target picture = target();
  ready(picture.texture, Usage::sampled);
  write({});
  EXPECT_EQ(submit(), "ok");
  const Serial serial = device->submitted();
  const uint32_t offset = write({});
  for (const bool by_failing : {false, true}) {
    ready(picture.texture, Usage::attachment);
    ready(picture.texture, Usage::copy_source);
    EXPECT_EQ(device->usage_of(picture.texture), Usage::copy_source);
    if (by_failing) {
      probe.failing_submits = 1;
      EXPECT_EQ(submit(), "out-of-memory");
    } else {
      abandon();
    }
    EXPECT_EQ(device->usage_of(picture.texture), Usage::sampled);
    EXPECT_EQ(device->submitted(), serial);
    EXPECT_EQ(write({}), offset);
  }
}

TEST_F(Frames, StayingInAUsageCostsABarrierOnlyIfItWrites) {
  const Target picture = target();
  const auto barriers = [&](Usage usage) {
    const uint64_t before = probe.encoded.transitions;
    ready(picture.texture, usage);
    ready(picture.texture, usage);
    return probe.encoded.transitions - before;
  };
  EXPECT_EQ(barriers(Usage::sampled), 1);
  EXPECT_EQ(barriers(Usage::attachment), 2);
}

TEST_F(Frames, ALostDeviceIsASystemFault) {
  frame(0);
  probe.lost = true;
  EXPECT_EQ(device->wait(device->submitted()).error().fault, Fault::system);
  EXPECT_EQ(error_id(device->begin_frame()), "device-lost");
  EXPECT_EQ(error_id(device->begin_commands()), "device-lost");
}

TEST_F(Frames, AReopenedDeviceKnowsNoOldHandleAndGoesOnCounting) {
  NoWindow window;
  const auto surface = must(Surface::create(*device, window));
  const SurfaceTexture image = *must(surface->acquire({3, 2}));
  probe.hold_submissions = true;
  frame(0);
  const Serial in_flight = device->submitted();
  device->inject(InjectedFault::loss);
  EXPECT_EQ(error_id(device->create_sampler({})), "device-lost");
  EXPECT_TRUE(device->lost());

  must(device->reopen());
  EXPECT_FALSE(device->lost());
  EXPECT_EQ(probe.stalls, 1) << "nothing may be freed under a submission";
  EXPECT_EQ(probe.alive(ObjectKind::buffer), 0);
  EXPECT_EQ(device->completed(), in_flight);
  must(device->create_buffer({"new", 16, Usage::vertex}));
  EXPECT_FALSE(device->describe(triangles));
  EXPECT_FALSE(device->describe(image.texture));
  EXPECT_TRUE(device->describe(must(surface->acquire({3, 2}))->texture));
  must(device->begin_commands());
  EXPECT_EQ(must(device->submit()), in_flight + 1);
}

TEST_F(Frames, MappingIsPolledAndExcludesCommands) {
  const Buffer readback = must(device->create_buffer({"readback", 16, Usage::readback}));
  EXPECT_EQ(error_id(device->map(triangles)), "usage-not-allowed");
  EXPECT_EQ(error_id(device->mapped(readback)), "buffer-not-mapped");
  encoder().clear_buffer(readback, 0, 16);
  EXPECT_EQ(error_id(device->map(readback)), "not-submitted");
  EXPECT_EQ(submit(), "ok");
  must(device->map(readback));
  EXPECT_TRUE(must(device->mapped(readback)).empty());
  probe.finished = device->submitted();
  EXPECT_EQ(must(device->mapped(readback)).size(), 16);
  EXPECT_EQ(probe.stalls, 0);
  encoder().clear_buffer(readback, 0, 16);
  EXPECT_EQ(submit(), "buffer-mapped");
  device->unmap(readback);
  encoder().clear_buffer(readback, 0, 16);
  EXPECT_EQ(submit(), "ok");
}

TEST_F(Frames, TheArenaSettlesAndThenNeverGrowsWhenTheGpuFallsBehind) {
  probe.hold_submissions = false;
  for (int i = 0; i < 3; ++i) frame(3000);
  const uint32_t generation = device->uniforms().generation();
  probe.hold_submissions = true;
  EXPECT_EQ(test::count_allocations([&] {
              for (int i = 0; i < 30; ++i) frame(3000);
            }),
            0);
  EXPECT_EQ(device->uniforms().generation(), generation);
}

TEST_F(Frames, OneLargeLoadIsLetGo) {
  frame(40'000);
  EXPECT_GT(arena_bytes(), 16 << 20);
  for (int i = 0; i < 4; ++i) frame(1);
  EXPECT_LT(arena_bytes(), 2 << 20);
  finish_all();
  EXPECT_EQ(probe.alive(ObjectKind::buffer), 3) << "the triangles, the arena and the upload ring";
}

TEST_F(Frames, ALargeLoadThatKeepsComingBackStopsCostingBuffers) {
  const auto cycles = [&] {
    for (int i = 0; i < 40; ++i) frame(i % 4 == 0 ? 9000 : 1);
    return probe.created(ObjectKind::buffer);
  };
  const uint64_t settled = cycles();
  EXPECT_EQ(cycles(), settled);
}

TEST_F(Frames, TheArenaSurvivesRunningOutOfMemory) {
  probe.failing_allocations = 1;
  EXPECT_EQ(error_id(device->uniforms().allocate(16)), "out-of-memory");
  EXPECT_EQ(error_id(device->uniforms().allocate(UINT32_MAX)), "buffer-too-large");
  EXPECT_EQ(error_id(device->uniforms().allocate(16)), "ok");
}

TEST_F(Frames, ASurfaceGivesFreshHandlesAndNoneWhenMinimised) {
  NoWindow window;
  const auto surface = must(Surface::create(*device, window));
  EXPECT_FALSE(must(surface->acquire({0, 0})));
  const SurfaceTexture first = *must(surface->acquire({3, 2}));
  EXPECT_EQ(device->describe(first.texture)->size, (Extent{3, 2}));
  ready(first.texture, Usage::attachment);
  EXPECT_EQ(submit(), "ok");
  ready(first.texture, Usage::attachment);
  EXPECT_EQ(submit(), "surface-submitted");
  must(surface->present());
  const SurfaceTexture second = *must(surface->acquire({3, 2}));
  EXPECT_FALSE(device->describe(first.texture));
  EXPECT_EQ(device->usage_of(second.texture), Usage::undefined);
}

/// A device whose one worker is busy until `release`.
class BusyWorker : public testing::Test {
 protected:
  BusyWorker() {
    jobs.run([this] { gate.wait(); });
    pipeline = must(rig.device->create_pipeline(rig.painting()));
  }
  ~BusyWorker() override { release(); }

  void release() {
    if (!gate.try_wait()) gate.count_down();
    std::latch drained(1);
    jobs.run([&] { drained.count_down(); });
    drained.wait();
  }

  std::latch gate{1};
  Jobs jobs{1};
  Rig rig{BackendKind::null, Profile::native, &jobs};
  Pipeline pipeline;
};

TEST_F(BusyWorker, APipelineIsPolledAndRefusedUntilBuilt) {
  EXPECT_FALSE(must(rig.device->poll(pipeline)));
  rig.begin(rig.target(), pipeline);
  EXPECT_EQ(rig.submit(), "pipeline-not-ready");
  release();
  EXPECT_TRUE(must(rig.device->poll(pipeline)));
}

TEST_F(BusyWorker, WaitingBuildsThePipelineAtOnceAndOnlyOnce) {
  must(rig.device->wait(pipeline));
  release();
  EXPECT_EQ(rig.probe.created(ObjectKind::pipeline), 1);
}

TEST_F(BusyWorker, ADestroyedPipelineIsNeverBuilt) {
  rig.device->destroy(pipeline);
  release();
  EXPECT_EQ(rig.probe.created(ObjectKind::pipeline), 0);
}

TEST_F(BusyWorker, AFailedBuildIsReportedByPolling) {
  rig.probe.failing_pipelines = 1;
  release();
  EXPECT_EQ(error_id(rig.device->poll(pipeline)), "pipeline-failed");
}

TEST(Properties, SlicesInUseAreAlignedAndNeverOverwritten) {
  struct Stamped {
    Serial serial;
    Slice slice;
    uint32_t size;
    std::byte stamp;
  };
  EXPECT_TRUE(rc::check([] {
    test::TestDevice device(BackendKind::null);
    device.probe.hold_submissions = true;
    std::vector<Stamped> live;
    uint8_t stamp = 0;
    for (const int step : *rc::gen::container<std::vector<int>>(150, rc::gen::resize(100, rc::gen::inRange(0, 10)))) {
      const Serial next = device->submitted() + 1;
      if (step < 6) {
        const auto size = *rc::gen::resize(100, rc::gen::inRange(1U, 300'000U));
        live.push_back({next, must(device->uniforms().allocate(size)), size, std::byte{++stamp}});
        std::memset(live.back().slice.data, stamp, size);
        RC_ASSERT(live.back().slice.offset % device->uniforms().alignment() == 0U);
        RC_ASSERT(live.back().slice.offset + size <= device->describe(live.back().slice.buffer)->size);
      } else if (step < 8) {
        must(device->begin_commands());
        must(device->submit());
      } else if (step == 8) {
        device->abandon();
        std::erase_if(live, [&](const Stamped& each) { return each.serial == next; });
      } else {
        device.probe.finished += 2;
        std::erase_if(live, [done = device->completed()](const Stamped& each) { return each.serial <= done; });
      }
      for (const Stamped& each : live) {
        RC_ASSERT(each.slice.data[0] == each.stamp && each.slice.data[each.size - 1] == each.stamp);
      }
    }
  }));
}

TEST(Properties, FreeRangesNeverOverlapAndJoinUpAgain) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<uint8_t, uint8_t>>& steps) {
    FreeRanges ranges(2048);
    std::vector<std::pair<uint64_t, uint64_t>> taken;
    for (const auto& [length, choice] : steps) {
      const uint64_t size = length + 1;
      const uint64_t alignment = 1U << (choice % 7U);
      if (choice % 3 == 0 && !taken.empty()) {
        const auto victim = taken.begin() + length % std::ssize(taken);
        ranges.give_back(victim->first, victim->second);
        taken.erase(victim);
      } else if (const std::optional<uint64_t> start = ranges.take(size, alignment)) {
        RC_ASSERT(*start % alignment == 0U && *start + size <= 2048U);
        for (const auto& other : taken) RC_ASSERT(*start + size <= other.first || other.first + other.second <= *start);
        taken.emplace_back(*start, size);
      }
      RC_ASSERT(ranges.all_free() == taken.empty());
    }
    for (const auto& [start, size] : taken) ranges.give_back(start, size);
    RC_ASSERT(ranges.take(2048, 1).has_value());
  }));
}

}  // namespace
}  // namespace limn::rhi
