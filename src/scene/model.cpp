#include "scene/model.hpp"

#include "scene/tables.hpp"

namespace limn {

Material scene::make_material(const PrefabMaterial& source) {
  Material material(source.pbr);
  Access::state(material)->textures = source.textures;
  return material;
}

Model scene::make_model(std::shared_ptr<const Prefab> prefab, std::span<const Material> materials) {
  auto model = std::make_shared<ModelState>();
  for (const PrefabScene& scene : prefab->scenes) model->scenes.push_back(scene.name);
  for (const Animation& animation : prefab->animations)
    model->animations.push_back({animation.name, animation.duration});
  for (size_t i = 0; i < prefab->materials.size(); ++i) {
    const PrefabMaterial& source = prefab->materials[i];
    model->materials.push_back({source.name, materials.empty() ? make_material(source) : materials[i]});
  }
  model->cameras = rest_cameras(*prefab);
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
