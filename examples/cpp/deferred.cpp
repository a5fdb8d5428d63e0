// Usage: deferred [OUT.png]. A whole pipeline in place of the stock one: it draws the surfaces of opaque things first,
// and then lights each pixel once.
#include <glm/trigonometric.hpp>

#include "show.hpp"

void record(limn::RenderContext& context) {
  const limn::Culled culled = context.cull();
  context.shadows(culled);

  const limn::Target paint = context.transient("colour and metal", {.format = limn::TextureFormat::rgba8unorm_srgb});
  const limn::Target shape = context.transient("normal and roughness");
  const limn::Target glow = context.transient("emission");
  const limn::Target depth = context.transient("depth", {.format = limn::TextureFormat::depth32float});
  const limn::DrawList opaque = context.list(culled, limn::Queue::opaque, {.role = limn::role::attributes});
  context.scene_pass({.colors = {paint, shape, glow}, .depth = depth},
                     [&](limn::PassContext& pass) { pass.draw(opaque); });

  const limn::Target light = context.transient("light");
  const glm::vec4 background = context.scene().background();
  context.scene_pass({.label = "light", .colors = {light}}, [&](limn::PassContext& pass) {
    pass.fullscreen("light_pixel", culled,
                    {{"paint", paint}, {"shape", shape}, {"glow", glow}, {"depth", depth}, {"background", background}});
  });
  context.present(light, limn::Encoding::linear, {{"tonemap"}});
}

int main(int argc, char** argv) {
  const limn::Scene scene = still_life();
  for (int i = 0; i < 48; ++i) {
    const float angle = 0.131F * static_cast<float>(i);
    const glm::vec3 color = 0.5F + 0.5F * glm::cos(5 * angle + glm::vec3(0, 2.1, 4.2));
    scene.add(limn::Light{.kind = limn::LightKind::point, .color = color, .intensity = 0.4, .range = 1})
        .set_position({2.5 * std::sin(angle), 0.15, 2.5 * std::cos(angle)});
  }
  return show({argv, argv + argc}, SHADERS, scene, limn::PipelineFactory::of(record));
}
