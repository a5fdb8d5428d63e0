#include <gtest/gtest.h>

#include <algorithm>
#include <latch>

#include "base/fail.hpp"
#include "engine/test_engine.hpp"

namespace limn::engine {
namespace {

using rhi::ObjectKind;
using test::error_id;
using test::must;
using test::small_shape;

constexpr PipelineState one_target{.targets = {.formats = {TextureFormat::rgba8unorm}, .count = 1}};

struct Rig : test::TestEngine {
  using TestEngine::TestEngine;

  Result<rhi::Serial> submit() {
    return engine.submit([](rhi::Encoder&) { return Result<>(); });
  }
  Result<rhi::Serial> submit_and_fail() {
    probe.failing_submits = 1;
    return submit();
  }
  Allocation allocation(ResourceId id, Side side = Side::front) { return must(resources.resolve(id, side)).allocation; }
  bool valid(ResourceId id, Side side = Side::front) { return must(resources.resolve(id, side)).valid; }
  void write(ResourceId id, Side side = Side::front) { resources.stage_write(id, allocation(id, side)); }

  rhi::BindGroup bind(const Bound& bound, rhi::BindLayoutEntry entry) {
    entry.stages = stage_bit(ShaderStage::fragment);
    if (!layout) layout = must(device->create_bind_layout({"layout", {&entry, 1}}));
    return must(engine.bindings().group("group", layout, {&bound, 1}));
  }
  rhi::BindGroup bind(TextureId id) { return bind({allocation(id)}, {.type = rhi::BindingType::texture}); }

  std::vector<std::byte> read(ResourceId id) {
    const Shape shape = resources.find(id)->shape;
    const Allocation source = allocation(id);
    const ReadbackId readback = must(engine.readbacks().open(shape));
    must(engine.submit([&](rhi::Encoder& encoder) {
      const rhi::Transition transition = transition_to(*device, source, rhi::Usage::copy_source, true);
      encoder.transition({&transition, 1});
      engine.readbacks().encode(encoder, readback, source);
      return Result<>();
    }));
    std::vector<std::byte> contents(shape.content_bytes());
    must(engine.readbacks().take(readback, contents));
    return contents;
  }

  rhi::BindLayout layout;
};

struct Outcomes final : TransactionHook {
  void committed(rhi::Serial serial) override { events.push_back("commit " + std::to_string(serial)); }
  void rolled_back() override { events.emplace_back("roll back"); }
  std::vector<std::string> events;
};

TEST(Resources, AnUploadStaysQueuedUntilASubmitSucceeds) {
  Rig rig;
  const TextureId id = rig.texture("photo");
  must(rig.resources.upload(id, *test::counting_bytes(64)));
  EXPECT_EQ(error_id(rig.submit_and_fail()), "out-of-memory");
  rig.engine.roll_back();
  EXPECT_EQ(rig.resources.queued_uploads(), 1);

  rig.probe.logging = true;
  must(rig.submit());
  EXPECT_EQ(std::ranges::count(rig.probe.log, "copy to photo"), 1);
  EXPECT_EQ(rig.resources.queued_uploads(), 0);
}

TEST(Resources, BadRecipesAndUploadsAreRefused) {
  Rig rig;
  EXPECT_EQ(error_id(rig.resources.create_texture({"empty", {}, test::any_texture_use})), "bad-shape");
  EXPECT_EQ(error_id(rig.resources.create_buffer({"empty", {}, rhi::Usage::vertex})), "bad-shape");
  EXPECT_EQ(
      error_id(rig.resources.create_texture({"short", small_shape, test::any_texture_use, test::counting_bytes(60)})),
      "bad-upload");
  const BufferId buffer = must(rig.resources.create_buffer({"numbers", buffer_shape(16), rhi::Usage::copy_target}));
  EXPECT_EQ(error_id(rig.resources.upload(buffer, *test::counting_bytes(8), 12)), "bad-upload");
  EXPECT_EQ(error_id(rig.resources.upload(buffer, *test::counting_bytes(3))), "bad-upload");
  rig.resources.destroy(buffer);
  must(rig.submit());
  EXPECT_EQ(error_id(rig.resources.upload(buffer, *test::counting_bytes(4))), "destroyed-resource");
}

TEST(Resources, FlipsWritesAndRevisionsAdvanceOnlyOnSubmit) {
  Rig rig;
  const TextureId id = rig.texture("state");
  const Allocation first = rig.allocation(id);
  const Allocation second = rig.allocation(id, Side::back);
  const auto step = [&] {
    rig.write(id, Side::back);
    rig.resources.flip(id);
    EXPECT_EQ(rig.allocation(id), second);
    EXPECT_EQ(rig.allocation(id, Side::committed), first);
  };

  step();
  EXPECT_FALSE(rig.submit_and_fail());
  EXPECT_EQ(rig.allocation(id), first);
  EXPECT_FALSE(rig.valid(id, Side::back));
  EXPECT_EQ(rig.resources.revision(id), 0);

  step();
  must(rig.submit());
  EXPECT_EQ(rig.allocation(id, Side::committed), second);
  EXPECT_TRUE(rig.valid(id));
  EXPECT_EQ(rig.resources.revision(id), 1);
}

TEST(Resources, DestroyingWaitsForTheSubmissionsThatUseIt) {
  Rig rig;
  rig.probe.hold_submissions = true;
  const TextureId id = rig.texture("photo", small_shape, test::counting_bytes(64));
  rig.allocation(id);
  rig.resources.destroy(id);
  const rhi::Serial serial = must(rig.submit());
  EXPECT_EQ(rig.resources.find(id), nullptr);
  EXPECT_EQ(rig.alive(ObjectKind::texture), 1);
  rig.probe.finished = serial;
  EXPECT_EQ(rig.alive(ObjectKind::texture), 0);
}

TEST(Resources, AreRebuiltFromTheirRecipesUnderTheSameIdentity) {
  Rig rig(rhi::BackendKind::vulkan);
  const SharedBytes pixels = test::counting_bytes(64);
  const TextureId photo = rig.texture("photo", small_shape, pixels);
  const TextureId target = rig.texture("target");
  rig.write(target);
  EXPECT_EQ(rig.read(photo), *pixels);
  const Allocation before = rig.allocation(photo);
  EXPECT_TRUE(rig.valid(target));

  rig.resources.release_memory();
  EXPECT_NE(rig.allocation(photo), before);
  EXPECT_EQ(rig.read(photo), *pixels);
  EXPECT_FALSE(rig.valid(target));
}

TEST(Resources, AFailedAllocationIsAnErrorThatCanBeRetried) {
  Rig rig;
  const TextureId id = rig.texture("target");
  rig.probe.failing_allocations = 1;
  EXPECT_EQ(error_id(rig.resources.resolve(id)), "out-of-memory");
  EXPECT_EQ(error_id(rig.resources.resolve(id)), "ok");
}

TEST(Transactions, HooksHearOfASubmitOrARollbackOnce) {
  Rig rig;
  Outcomes outcomes;
  rig.engine.add_hook(outcomes);
  must(rig.submit());
  must(rig.submit());
  rig.engine.add_hook(outcomes);
  rig.engine.roll_back();
  EXPECT_EQ(outcomes.events, (std::vector<std::string>{"commit 1", "roll back"}));
}

TEST(Transactions, FinishingTheCommandsIsNoProofOfSubmission) {
  Rig rig;
  Outcomes outcomes;
  rig.engine.add_hook(outcomes);
  EXPECT_FALSE(rig.submit_and_fail());
  EXPECT_EQ(rig.probe.encoded.encoders, 1);
  EXPECT_EQ(outcomes.events, std::vector<std::string>{"roll back"});
}

TEST(Transactions, AFailureAfterSomeCommandsAbandonsThemAll) {
  Rig rig;
  rig.allocation(rig.texture("photo", small_shape, test::counting_bytes(64)));
  EXPECT_EQ(error_id(rig.engine.submit([](rhi::Encoder&) -> Result<> { return fail("planted", "planted"); })),
            "planted");
  EXPECT_EQ(rig.probe.encoded.copies, 1);
  EXPECT_EQ(rig.probe.abandons, 1);
  EXPECT_EQ(rig.probe.submits, 0);
}

TEST(Readbacks, GiveTightRowsAtOddWidthsAndWholeBuffers) {
  Rig rig(rhi::BackendKind::vulkan);
  for (const TextureFormat format : {TextureFormat::r8unorm, TextureFormat::rgba8unorm, TextureFormat::rgba32float}) {
    const Shape shape = texture_shape({67, 3}, format);
    const SharedBytes pixels = test::counting_bytes(shape.content_bytes());
    EXPECT_EQ(rig.read(rig.texture("odd", shape, pixels)), *pixels);
  }
  const SharedBytes words = test::counting_bytes(20);
  const rhi::Usage usage = rhi::Usage::copy_source | rhi::Usage::copy_target;
  EXPECT_EQ(rig.read(must(rig.resources.create_buffer({"words", buffer_shape(20), usage, words}))), *words);
}

TEST(Readbacks, FinishWithTheirSubmissionAndEndWithARollback) {
  Rig rig;
  rig.probe.hold_submissions = true;
  Readbacks& readbacks = rig.engine.readbacks();
  std::vector<std::byte> pixels(64);
  const ReadbackId dropped = must(readbacks.open(small_shape));
  rig.engine.roll_back();
  EXPECT_EQ(error_id(readbacks.take(dropped, pixels)), "no-readback");

  const ReadbackId kept = must(readbacks.open(small_shape));
  const rhi::Serial serial = must(rig.submit());
  EXPECT_FALSE(readbacks.finished(kept));
  rig.probe.finished = serial;
  EXPECT_TRUE(readbacks.finished(kept));
  must(readbacks.take(kept, pixels));
  EXPECT_EQ(rig.probe.stalls, 0);
}

TEST(Pipelines, AreKeyedOnTheBlueprintAndAllOfTheState) {
  Rig rig;
  Blueprint blueprint = test::blank_blueprint(1, 1);
  blueprint.draw->attributes = {MeshAttribute::position};
  PipelineState base = one_target;
  base.mesh.stride = 32;
  std::vector<PipelineState> states(9, base);
  states[1].targets.formats[0] = TextureFormat::rgba16float;
  states[2].targets.count = 2;
  states[3].targets.depth = true;
  states[4].targets.samples = 4;
  states[5].blend = Blend::add;
  states[6].mesh.stride = 64;
  states[7].mesh.offsets[0] = 4;
  states[8].stop_filtering(0);

  const ShaderId shader = rig.pipelines.acquire(blueprint);
  for (int round = 0; round < 2; ++round) {
    for (const PipelineState& state : states) must(rig.pipelines.need(shader, state));
    EXPECT_EQ(rig.pipelines.builds(), states.size());
  }
  blueprint.label = "moved to another line";
  EXPECT_EQ(rig.pipelines.acquire(blueprint), shader);
  blueprint.hash = 2;
  EXPECT_NE(must(rig.pipelines.need(rig.pipelines.acquire(blueprint), base)).handle,
            must(rig.pipelines.need(shader, base)).handle);
}

TEST(Pipelines, BuildOnWorkersWhileFramesGoOn) {
  Jobs jobs(1);
  std::latch busy(1);
  jobs.run([&] { busy.wait(); });
  Rig rig(rhi::BackendKind::null, rhi::Profile::webgpu, &jobs);
  const ShaderId shader = rig.pipelines.acquire(test::blank_blueprint(1));
  rig.pipelines.expect(shader, one_target);
  must(rig.submit());
  EXPECT_FALSE(rig.pipelines.settled(shader));

  std::latch done(1);
  jobs.run([&] { done.count_down(); });
  busy.count_down();
  done.wait();
  EXPECT_TRUE(rig.pipelines.settled(shader));
  must(rig.pipelines.need(shader, one_target));
  EXPECT_EQ(rig.pipelines.builds(), 1);
}

TEST(Pipelines, AFailedBuildFailsTheFrameBeforeItsEncoderAndIsTriedAgain) {
  Rig rig;
  const ShaderId shader = rig.pipelines.acquire(test::blank_blueprint(1));
  rig.probe.failing_pipelines = 1;
  must(rig.pipelines.need(shader, one_target));
  EXPECT_EQ(error_id(rig.submit()), "pipeline-failed");
  EXPECT_EQ(rig.probe.encoded.encoders, 0);
  must(rig.pipelines.need(shader, one_target));
  EXPECT_EQ(error_id(rig.submit()), "ok");
}

TEST(Pipelines, MemoryIsFlatOverAThousandReloads) {
  Rig rig;
  ShaderId running = rig.pipelines.acquire(test::blank_blueprint(0, 1));
  for (uint64_t reload = 1; reload <= 1000; ++reload) {
    rig.pipelines.release(std::exchange(running, rig.pipelines.acquire(test::blank_blueprint(reload, 1))));
    const Pipeline pipeline = must(rig.pipelines.need(running, one_target));
    const Bound block{.allocation = {.buffer = must(rig.device->uniforms().allocate(16)).buffer}, .bytes = 16};
    must(rig.engine.bindings().group("block", pipeline.layouts[uniform_group], {&block, 1}));
    must(rig.submit());
  }
  EXPECT_EQ(rig.alive(ObjectKind::pipeline), 1);
  EXPECT_EQ(rig.alive(ObjectKind::shader), 1);
  EXPECT_EQ(rig.alive(ObjectKind::bind_group), 1);
  EXPECT_LE(rig.alive(ObjectKind::bind_layout), 2);
}

TEST(Bindings, FollowAFlip) {
  Rig rig;
  const TextureId id = rig.texture("state");
  const rhi::BindGroup first = rig.bind(id);
  rig.resources.flip(id);
  EXPECT_NE(rig.bind(id), first);
  rig.resources.flip(id);
  EXPECT_EQ(rig.bind(id), first);
}

TEST(Bindings, FollowABuffersGeneration) {
  Rig rig;
  const BufferId id = must(rig.resources.create_buffer({"dots", buffer_shape(64), rhi::Usage::storage}));
  const auto bind = [&] { return rig.bind({rig.allocation(id)}, {.type = rhi::BindingType::storage_buffer}); };
  const rhi::BindGroup first = bind();
  rig.resources.flip(id);
  EXPECT_NE(bind(), first);
  rig.engine.roll_back();
  EXPECT_EQ(bind(), first);
}

TEST(Bindings, EndWithTheViewThatAReallocationForMipsReplaces) {
  Rig rig;
  rig.probe.hold_submissions = true;
  const TextureId id = rig.texture("photo");
  const rhi::BindGroup before = rig.bind(id);
  Shape with_mips = small_shape;
  with_mips.mips = 3;
  rig.resources.reshape(id, with_mips);
  EXPECT_NE(rig.bind(id), before);

  const rhi::Serial serial = must(rig.submit());
  EXPECT_EQ(rig.alive(ObjectKind::bind_group), 2) << "the submission may still use the old group";
  rig.probe.finished = serial;
  EXPECT_EQ(rig.alive(ObjectKind::view), 2);  // Of all its levels, and of the first.
  EXPECT_EQ(rig.alive(ObjectKind::bind_group), 1);
}

TEST(Bindings, EndWithTheUniformArenaThatTheyBind) {
  Rig rig;
  const auto bind_slice = [&](uint32_t size) {
    const rhi::Slice slice = must(rig.device->uniforms().allocate(size));
    return rig.bind({.allocation = {.buffer = slice.buffer}, .bytes = 16}, {.dynamic = true});
  };
  const rhi::BindGroup first = bind_slice(16);
  EXPECT_EQ(bind_slice(16), first);
  EXPECT_NE(bind_slice(4 << 20), first);
  must(rig.submit());
  EXPECT_LE(rig.engine.bindings().size(), 1);
}

TEST(Bindings, IdleGroupsAreFreedAndSamplersShared) {
  Rig rig;
  rig.bind(rig.texture("photo"));
  for (rhi::Serial i = 0; i <= 2 * Bindings::idle_limit; ++i) must(rig.submit());
  EXPECT_EQ(rig.alive(ObjectKind::bind_group), 0);

  Bindings& bindings = rig.engine.bindings();
  EXPECT_EQ(must(bindings.sampler({Filter::linear, Wrap::repeat})),
            must(bindings.sampler({Filter::linear, Wrap::repeat})));
  EXPECT_NE(must(bindings.sampler({Filter::linear, Wrap::repeat})),
            must(bindings.sampler({Filter::nearest, Wrap::repeat})));
}

}  // namespace
}  // namespace limn::engine
