#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "scene/flat_model.hpp"

namespace limn::scene {
namespace {

/// With what a runtime keeps for it.
constexpr uint64_t bytes_per_part = 512;

uint64_t bytes_to_place(const PrefabNode& node, const PrefabMesh& mesh) {
  uint64_t bytes = 0;
  for (const Primitive& primitive : mesh.primitives) {
    bytes += std::max<size_t>(node.instances.size(), 1) * bytes_per_part;
    if (!is_posed(node, primitive)) continue;
    bytes += std::span(primitive.geometry.vertices).size_bytes() + std::span(primitive.geometry.indices).size_bytes();
  }
  return bytes;
}

class Flattener {
 public:
  explicit Flattener(const Prefab& prefab) : prefab_(prefab), skins_(rest_joints(prefab)) {}

  void add_parts(const PrefabNode& node) {
    for (const Primitive& primitive : prefab_.meshes[*node.mesh].primitives) {
      if (primitive.topology != Topology::triangles) continue;
      const uint32_t mesh = mesh_for(node, primitive);
      const glm::mat4 world = is_skinned(node, primitive) ? glm::mat4(1) : node.world;
      if (node.instances.empty()) model_.parts.push_back({mesh, primitive.material, world});
      for (const Transform& instance : node.instances) {
        model_.parts.push_back({mesh, primitive.material, world * to_matrix(instance)});
      }
    }
  }

  FlatModel finish() && { return std::move(model_); }

 private:
  uint32_t mesh_for(const PrefabNode& node, const Primitive& primitive) {
    const auto next = static_cast<uint32_t>(model_.meshes.size());
    if (is_posed(node, primitive)) {
      model_.meshes.push_back(pose(primitive, node.weights, node.skin ? skins_[*node.skin] : std::span<glm::mat4>()));
    } else {
      const auto [shared, is_new] = shared_.try_emplace(&primitive, next);
      if (!is_new) return shared->second;
      model_.meshes.push_back(primitive.geometry);
    }
    if (const uint32_t set = prefab_.materials[primitive.material].first_uv_set(); set != 0) {
      std::vector<Vertex>& vertices = model_.meshes.back().vertices;
      const bool present = set <= primitive.more_uvs.size();
      for (size_t i = 0; i < vertices.size(); ++i)
        vertices[i].uv = present ? primitive.more_uvs[set - 1][i] : glm::vec2(0);
    }
    return next;
  }

  const Prefab& prefab_;
  FlatModel model_;
  std::vector<std::vector<glm::mat4>> skins_;
  std::map<const Primitive*, uint32_t> shared_;
};

}  // namespace

Result<FlatModel> flatten(const Prefab& prefab, uint64_t room) {
  std::vector<uint32_t> nodes = nodes_of(prefab, prefab.default_scene);
  std::erase_if(nodes, [&](uint32_t node) { return !prefab.nodes[node].mesh; });
  uint64_t bytes = 0;
  for (const uint32_t index : nodes) {
    const PrefabNode& node = prefab.nodes[index];
    bytes += bytes_to_place(node, prefab.meshes[*node.mesh]);
    if (bytes > room) return fail("model-too-large", "its parts need more than the {} MiB that are left", room >> 20U);
  }
  Flattener flattener(prefab);
  for (const uint32_t index : nodes) flattener.add_parts(prefab.nodes[index]);
  return std::move(flattener).finish();
}

}  // namespace limn::scene
