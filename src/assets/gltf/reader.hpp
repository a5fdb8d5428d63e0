#pragma once

#include "assets/gltf/document.hpp"
#include "base/jobs.hpp"
#include "scene/prefab.hpp"

namespace limn::assets::gltf {

enum class Scope : uint8_t {
  everything,
  parts,     ///< What `scene::flatten` needs of the default scene: triangles, and base textures on one set of uvs.
  geometry,  ///< The same without images.
};

struct ReadPrefab {
  scene::Prefab prefab;
  std::vector<Refusal> left_out;  ///< The first of each kind of thing that the scope has no room for.
};

ReadPrefab read_prefab(Document& document, Scope scope, Jobs& jobs);

}  // namespace limn::assets::gltf
