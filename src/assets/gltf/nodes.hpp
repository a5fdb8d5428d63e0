#pragma once

#include "assets/gltf/document.hpp"
#include "scene/prefab.hpp"

namespace limn::assets::gltf {

/// How the file's nodes are ordered in a prefab, where parents come first.
class Hierarchy {
 public:
  /// Fills in the prefab's scenes, and its nodes' names, families and transforms.
  Hierarchy(Document& document, scene::Prefab& prefab);

  /// The prefab's node that an index in the file refers to.
  uint32_t follow(const Field& index) const { return places_[document_.index("nodes", index)]; }
  /// What the file says of a node of the prefab.
  Field field(uint32_t node) const { return document_.root()["nodes"].at(origins_[node]); }

 private:
  void read_nodes(std::vector<scene::PrefabNode>& nodes);
  void read_scenes(scene::Prefab& prefab) const;

  Document& document_;
  std::vector<uint32_t> places_;   ///< For each node of the file.
  std::vector<uint32_t> origins_;  ///< For each node of the prefab.
};

/// From `EXT_mesh_gpu_instancing`. Empty if the node does not use it.
std::vector<scene::Transform> read_instances(Document& document, const Field& node, const glm::mat4& world);

scene::PrefabCamera read_camera(const Field& camera);
Light read_light(const Field& light);

}  // namespace limn::assets::gltf
