// Usage: mirror [OUT.png]. The floor shows an auxiliary view, from a camera that is mirrored in it.
#include "show.hpp"

class Mirror final : public limn::FeatureRuntime {
 public:
  explicit Mirror(limn::Node glass) : glass_(std::move(glass)) {}

  void plan(limn::RenderContext& context, limn::Needs& /*needs*/) override {
    const limn::Camera camera = context.camera().mirrored(glass_.position(), {0, 1, 0});
    reflection_ = context.transient("reflection");
    context.view(camera, reflection_, [&](limn::RenderContext& inner) { forward_.record(inner); });
  }

  void record(limn::FeatureView& view) override {
    const limn::DrawList list = view.context().ordered_list(view.culled(), {glass_}, {.role = "mirror"});
    view.draw([&](limn::PassContext& pass) { pass.draw(list, {{"reflection", reflection_}}); });
  }

 private:
  limn::Node glass_;
  limn::Forward forward_;
  limn::Target reflection_;
};

int main(int argc, char** argv) {
  const limn::Scene scene = still_life();
  const limn::Node floor = scene.find("floor");
  floor.detach();  // So only the feature draws it.
  const limn::Feature mirror{.hook = limn::Hook::after_opaque,
                             .create = [=](const limn::PipelineSetup&) { return std::make_shared<Mirror>(floor); }};
  return show({argv, argv + argc}, SHADERS, scene, limn::forward({.features = {mirror, limn::tonemap()}}));
}
