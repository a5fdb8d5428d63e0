// A Forward frame that fails, or loses its device, leaves no trace in the next.

#include "live/core.hpp"
#include "render/rig.hpp"

namespace limn::test {
namespace {

using engine::Phase;
using rhi::InjectedFault;

constexpr std::array phases{Phase::declare, Phase::compile, Phase::prepare, Phase::execute, Phase::submit};

const std::string trails = R"(
import std::render::screen::Screen;
@uniform(material) var now: Texture;
@uniform(material) var before: Texture;
@fragment fn trail(screen: Screen) -> @location(0) vec4f {
  return mix(now.sample(screen.uv, level: 0), before.sample(screen.uv, level: 0), 0.5);
})";

/// A film with textures of both kinds, two shadows, a sky and history, in which something changes in every frame.
struct Film : Set {
  explicit Film(On on = On::gpu) : Set(trails, on) {
    window = must(engine.texture({24, 16, TextureFormat::rgba8unorm}));
    camera = Camera::looking_at({0, 3, 5}, {});
    const std::array checks{red, white, blue, green};
    scene.set_sky({must(Picture::from_pixels(2, 2, TextureFormat::rgba8unorm, checks)), 0.2, 0, true});
    const Material floor;
    floor.set_texture(TextureSlot::color, {must(Picture::from_pixels(2, 2, TextureFormat::rgba8unorm, checks))});
    scene.add(must(Mesh::plane(6)), floor);
    paint.set_texture(TextureSlot::color, {Picture(uploaded)});
    box = scene.add(must(Mesh::cube()), paint);
    scene.add(Light{.intensity = 2, .shadows = true}).look_at({1, -1, 0});
    const Node spot = scene.add(Light{.kind = LightKind::spot, .intensity = 20, .shadows = true});
    spot.set_position({2, 3, -2});
    spot.look_at({});
  }

  void stage(int frame) {
    box.set_position({0.3 * frame - 1, 1, 0});
    paint.set_pbr({.roughness = 0.2F + 0.05F * frame});
    must(uploaded.write(frame % 2 == 0 ? white : green));
    if (frame % 3 == 2) scene.add(must(Mesh::sphere(0.4, 6, 4))).set_position({0.4 * frame - 2, 0.4, 1.5});
  }
  live::Core& core() const { return *live::Access::state(engine); }

  Texture uploaded = must(engine.texture({1, 1}, white));
  Material paint;
  Node box;
  bool had_history = false;
  Renderer forward = renderer(plain({Feature::of(Hook::before_post, {.color = true}, [this](FeatureView& view) {
    const History past = view.context().history("trail");
    had_history = past.valid;
    view.context().fullscreen("trail", past.next, {{"now", view.color()}, {"before", past.previous}});
    view.replace_color(past.next, Encoding::linear);
  })}));
};

TEST(GpuRecovery, TheFrameAfterAFailureEqualsThatOfAnUndisturbedRun) {
  Film disturbed;
  Film calm;
  int frame = 0;
  for (const Phase phase :
       {Phase::submit, Phase::declare, Phase::compile, Phase::prepare, Phase::execute, Phase::submit}) {
    disturbed.stage(frame);
    calm.stage(frame);
    disturbed.core().engine.inject(phase, InjectedFault::failure);
    ASSERT_EQ(error_id(disturbed.render(disturbed.forward)), "out-of-memory");
    ASSERT_EQ(disturbed.pixels(disturbed.forward), calm.pixels(calm.forward)) << frame;
    EXPECT_EQ(disturbed.had_history, frame++ > 0);
  }
}

TEST(GpuRecovery, TheFrameAfterALossEqualsThatOfAnUndisturbedRunWithNoHistory) {
  Film disturbed;
  Film calm;
  int frame = 0;
  for (const Phase phase : phases) {
    must(disturbed.render(disturbed.forward));  // It is in flight as the device is lost.
    disturbed.stage(frame);
    calm.stage(frame++);
    disturbed.core().engine.inject(phase, InjectedFault::loss);
    ASSERT_EQ(error_id(disturbed.render(disturbed.forward)), "device-lost");
    calm.forward.release_gpu_resources();
    for (const bool history : {false, true}) {
      ASSERT_EQ(disturbed.pixels(disturbed.forward), calm.pixels(calm.forward)) << frame;
      EXPECT_EQ(disturbed.had_history, history);
    }
  }
}

TEST(Recovery, AnyCallToTheDriverMayFailOrLoseTheDevice) {
  Film film(On::null);
  const auto alive = [&] {
    for (int i = 0; i < 2; ++i) must(film.render(film.forward));
    return film.probe.alive(rhi::ObjectKind::pipeline);
  };
  const uint64_t pipelines = alive();
  for (const InjectedFault fault : {InjectedFault::failure, InjectedFault::loss}) {
    uint32_t calls = 0;
    for (;; ++calls) {
      // After a loss, a frame makes everything that it needs.
      film.core().engine.inject(Phase::submit, InjectedFault::loss);
      ASSERT_EQ(error_id(film.render(film.forward)), "device-lost");
      film.core().device->inject(fault, calls);
      const Result<> struck = film.render(film.forward);
      film.core().device->inject(fault, UINT32_MAX);
      if (struck && calls > 200) break;
      EXPECT_THAT(error_id(struck),
                  testing::AnyOf("ok", fault == InjectedFault::loss ? "device-lost" : "out-of-memory"));
      ASSERT_EQ(alive(), pipelines) << calls;
    }
  }
}

}  // namespace
}  // namespace limn::test
