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

/// Each call makes materials of its own.
Model make_model(std::shared_ptr<const Prefab> prefab);

}  // namespace limn::scene
