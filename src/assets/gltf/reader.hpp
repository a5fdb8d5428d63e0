#pragma once

#include "assets/gltf.hpp"
#include "assets/gltf/document.hpp"

namespace limn::assets::gltf {

struct ReadPrefab {
  scene::Prefab prefab;
  std::vector<Refusal> beyond_parts;  ///< The first of each kind of thing that a flat model has no room for.
};

ReadPrefab read_prefab(Document& document, ModelContents contents, Jobs& jobs);

}  // namespace limn::assets::gltf
