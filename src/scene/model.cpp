#include "scene/model.hpp"

#include "scene/tables.hpp"

namespace limn {

Model scene::make_model(std::shared_ptr<const Prefab> prefab) {
  auto model = std::make_shared<ModelState>();
  for (const PrefabScene& scene : prefab->scenes) model->scenes.push_back(scene.name);
  for (const Animation& animation : prefab->animations)
    model->animations.push_back({animation.name, animation.duration});
  for (const PrefabMaterial& material : prefab->materials) {
    model->materials.push_back({material.name, Material(material.pbr)});
    Access::state(model->materials.back().material)->textures = material.textures;
  }
  for (const uint32_t index : nodes_of(*prefab, prefab->default_scene)) {
    const PrefabNode& node = prefab->nodes[index];
    if (!node.camera) continue;
    const PrefabCamera& camera = prefab->cameras[*node.camera];
    model->cameras.push_back({camera.name.empty() ? node.name : camera.name, place(camera, node.world)});
  }
  model->prefab = std::move(prefab);
  return Access::wrap<Model>(std::move(model));
}

std::span<const std::string> Model::scenes() const { return state_->scenes; }
std::span<const Model::Animation> Model::animations() const { return state_->animations; }
std::span<const std::string> Model::variants() const { return state_->prefab->variants; }
std::span<const Model::NamedMaterial> Model::materials() const { return state_->materials; }
std::span<const Model::NamedCamera> Model::cameras() const { return state_->cameras; }
Box Model::bounds() const { return scene::rest_bounds(*state_->prefab); }

}  // namespace limn
