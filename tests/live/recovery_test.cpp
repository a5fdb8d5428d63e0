#include "live/core.hpp"
#include "live/rig.hpp"

namespace limn::test {
namespace {

using engine::Phase;
using rhi::InjectedFault;

live::Core& core_of(const Engine& engine) { return *live::Access::state(engine); }

/// A frame that uses each kind of thing that an application holds.
struct Holder : Rig {
  explicit Holder(On on = On::gpu)
      : Rig(R"(
    @uniform(material) var picture: texture_2d<f32>;
    @uniform(material) var smooth: sampler;
    @uniform(material) var tint: vec4f;
    @vertex fn corner(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0.5, 1); }
    @fragment fn paint() -> @location(0) vec4f { return tint * textureSample(picture, smooth, vec2f(0.5)); }
    program tinted { vertex: corner, fragment: paint })",
            on) {
    must(corners.write(std::array{3.0F, -1.0F}, 8));
  }

  Result<> draw() const {
    return frame([&](Pass& pass) { pass.use(tinted).bind(group).vertices(corners).indices(order).draw(3); });
  }
  std::vector<Rgba> drawn() const {
    must(draw());
    return as<Rgba>(must(engine.read(window)));
  }
  void lose() const {
    core_of(engine).engine.inject(Phase::submit, InjectedFault::loss);
    EXPECT_EQ(error_id(draw()), "device-lost");
  }

  const std::vector<Rgba> all_green = std::vector(16, green);
  Pipeline tinted = pipeline("tinted", {.depth = DepthConvention::none});
  Buffer corners = must(engine.vertices(tinted.vertex_layout(), std::array{-1.0F, -1.0F, 0.0F, 0.0F, -1.0F, 3.0F}));
  Buffer order = must(engine.indices(std::array<uint16_t, 3>{0, 1, 2}));
  Texture texture = must(engine.texture({1, 1, TextureFormat::rgba8unorm}, Rgba{255, 255, 0, 255}));
  BindGroup group = must(engine.bind_group(
      tinted.layout("material"), {{"picture", texture}, {"smooth", Sampler()}, {"tint", Floats{0, 1, 1, 1}}}));
};

TEST(GpuRecovery, TheFrameAfterAFaultInAnyPhaseIsAsEver) {
  const Holder rig;
  for (const InjectedFault fault : {InjectedFault::failure, InjectedFault::loss}) {
    for (const Phase phase : {Phase::declare, Phase::compile, Phase::prepare, Phase::execute, Phase::submit}) {
      core_of(rig.engine).engine.inject(phase, fault);
      EXPECT_EQ(error_id(rig.draw()), fault == InjectedFault::loss ? "device-lost" : "out-of-memory");
      EXPECT_EQ(rig.drawn(), rig.all_green);
      must(rig.draw());  // This one is in flight as the next fault strikes.
    }
  }
  EXPECT_EQ(std::ranges::count(rig.warnings, "device-restored", &Diagnostic::id), 5);
}

TEST(GpuRecovery, ASecondLossMayStrikeAtAnyCallOfTheRecovery) {
  const Holder rig;
  for (uint32_t calls = 0;; ++calls) {
    rig.lose();
    core_of(rig.engine).device->inject(InjectedFault::loss, calls);
    if (rig.draw()) {
      EXPECT_GT(calls, 8);
      return;
    }
    ASSERT_EQ(rig.drawn(), rig.all_green) << calls;
  }
}

TEST(GpuRecovery, AnyCallOfTheRecoveryMayFail) {
  const Holder rig;
  for (uint32_t calls = 0; calls < 12; ++calls) {
    rig.lose();
    core_of(rig.engine).device->inject(InjectedFault::failure, calls);
    std::ignore = rig.draw();
    ASSERT_EQ(rig.drawn(), rig.all_green) << calls;
  }
}

TEST(GpuRecovery, WritesAndEditsMadeWhileTheDeviceIsLostCount) {
  const Holder rig;
  rig.lose();
  must(rig.texture.write(blue));
  EXPECT_EQ(rig.drawn()[0], blue);
  rig.lose();
  rig.define(
      "@fragment fn paint() -> @location(0) vec4f { return tint.yxxw * textureSample(picture, smooth, vec2f()).z; }");
  rig.engine.catch_up();
  must(rig.draw());
  EXPECT_EQ(rig.drawn()[0], red);
}

TEST(GpuRecovery, WhatOnlyTheDeviceHeldIsAnErrorToRead) {
  const Holder rig;
  must(rig.draw());
  Frame frame = rig.engine.begin_frame();
  const Readback under_way = frame.read_back(rig.window);
  must(frame.submit());
  rig.lose();
  const Result<std::vector<std::byte>> read = rig.engine.read(rig.window);
  ASSERT_EQ(error_id(read), "contents-lost");
  EXPECT_THAT(read.error().message, HasSubstr("`texture`"));
  EXPECT_TRUE(under_way.ready());
  EXPECT_EQ(error_id(under_way.take()), "device-lost");
  EXPECT_EQ(rig.drawn(), rig.all_green);
}

TEST(Recovery, WithoutCopiesUploadsMustBeMadeAgainWhole) {
  const Engine engine =
      must(Engine::create(Library(), {.backend = Backend::null, .keep_uploads = false, .on_diagnostic = {}}));
  const Buffer buffer = must(engine.buffer(std::array{1, 2}));
  core_of(engine).device->inject(InjectedFault::loss);
  EXPECT_EQ(error_id(engine.read(buffer)), "device-lost");
  EXPECT_EQ(error_id(engine.read(buffer)), "contents-lost");
  EXPECT_EQ(error_id(buffer.write(std::array{3})), "contents-lost");
  must(buffer.write(std::array{3, 4}));
  must(buffer.write(std::array{5}));
  EXPECT_EQ(error_id(engine.read(buffer)), "ok");
}

TEST(Recovery, NothingOfTheOldDeviceIsLeft) {
  Holder rig(On::null);
  const auto alive = [&] {
    must(rig.draw());
    std::vector<uint64_t> counts;
    counts.reserve(rhi::object_kind_count);
    for (size_t kind = 0; kind < rhi::object_kind_count; ++kind)
      counts.push_back(rig.probe.alive(rhi::ObjectKind(kind)));
    return counts;
  };
  must(rig.draw());
  const std::vector<uint64_t> before = alive();
  rig.lose();
  must(rig.draw());
  EXPECT_EQ(alive(), before);
}

}  // namespace
}  // namespace limn::test
