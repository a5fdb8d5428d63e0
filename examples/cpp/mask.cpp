// Usage: mask [OUT.png]. Outlines a selection, also where it is hidden, from a mask that an ordered list draws.
#include "show.hpp"

int main(int argc, char** argv) {
  const limn::Scene scene = still_life();
  const std::array selection{scene.find("ring"), scene.find("ball")};

  const auto outline = [=](limn::FeatureView& view) {
    limn::RenderContext& context = view.context();
    const limn::Target mask = view.transient(limn::TextureFormat::r8unorm);
    const limn::DrawList list = context.ordered_list(view.culled(), selection, {.role = "selected"});
    context.scene_pass({.label = "mask", .colors = {mask}}, [&](limn::PassContext& pass) { pass.draw(list); });
    view.draw([&](limn::PassContext& pass) { pass.fullscreen("outline", {{"mask", mask}}, limn::Blend::alpha); });
  };
  const auto feature = limn::Feature::of(limn::Hook::after_transparent, {}, outline);
  return show({argv, argv + argc}, SHADERS, scene, limn::forward({.features = {feature, limn::tonemap()}}));
}
