#pragma once

#include "limn/model.hpp"
#include "scene/prefab.hpp"

namespace limn::scene {

struct ModelState {
  std::shared_ptr<const Prefab> prefab;
  std::vector<std::string> scenes;
  std::vector<Model::Animation> animations;
  std::vector<Model::NamedMaterial> materials;
  std::vector<Model::NamedCamera> cameras;
};

Material make_material(const PrefabMaterial& source);

/// `materials` stand for the prefab's. Without them it has new ones.
Model make_model(std::shared_ptr<const Prefab> prefab, std::span<const Material> materials = {});

}  // namespace limn::scene
