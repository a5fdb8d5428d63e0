#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "scene/model.hpp"

namespace limn::scene {
namespace {

/// With what a runtime keeps for it.
constexpr uint64_t bytes_per_part = 512;

bool is_skinned(const Node& node, const Primitive& primitive) { return node.skin && !primitive.influences.empty(); }

/// Whether the node needs a mesh of its own for the primitive.
bool is_posed(const Node& node, const Primitive& primitive) {
  return is_skinned(node, primitive) || std::ranges::any_of(node.weights, [](float weight) { return weight != 0; });
}

uint64_t bytes_to_place(const Node& node, const PrefabMesh& mesh) {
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
  explicit Flattener(Prefab& prefab) : prefab_(prefab) {
    for (PrefabMesh& mesh : prefab.meshes) {
      std::erase_if(mesh.primitives, [](const Primitive& item) { return item.topology != Topology::triangles; });
      for (Primitive& primitive : mesh.primitives) {
        swap_uvs(primitive, prefab.materials[primitive.material].texture(TextureSlot::color).uv_set);
      }
    }
    for (const Skin& skin : prefab.skins) {
      std::vector<glm::mat4>& joints = skins_.emplace_back(skin.inverse_binds);
      for (size_t i = 0; i < joints.size(); ++i) joints[i] = prefab.nodes[skin.joints[i]].world * joints[i];
    }
  }

  void add_parts(const Node& node) {
    for (Primitive& primitive : prefab_.meshes[*node.mesh].primitives) {
      const uint32_t mesh = mesh_for(node, primitive);
      const glm::mat4 world = is_skinned(node, primitive) ? glm::mat4(1) : node.world;
      if (node.instances.empty()) model_.parts.push_back({mesh, primitive.material, world});
      for (const glm::mat4& instance : node.instances) {
        model_.parts.push_back({mesh, primitive.material, world * instance});
      }
    }
  }

  Model finish() && {
    for (const auto& [primitive, mesh] : shared_) model_.meshes[mesh] = std::move(primitive->geometry);
    model_.materials = std::move(prefab_.materials);
    model_.images = std::move(prefab_.images);
    return std::move(model_);
  }

 private:
  uint32_t mesh_for(const Node& node, Primitive& primitive) {
    const auto next = static_cast<uint32_t>(model_.meshes.size());
    if (is_posed(node, primitive)) {
      model_.meshes.push_back(pose(primitive, node.weights, node.skin ? skins_[*node.skin] : std::span<glm::mat4>()));
      return next;
    }
    const auto [shared, is_new] = shared_.try_emplace(&primitive, next);
    if (is_new) model_.meshes.emplace_back();
    return shared->second;
  }

  Prefab& prefab_;
  Model model_;
  std::vector<std::vector<glm::mat4>> skins_;
  /// These move into the model last, since another node may yet pose them.
  std::map<Primitive*, uint32_t> shared_;
};

}  // namespace

Result<Model> flatten(Prefab prefab, uint64_t room) {
  Flattener flattener(prefab);
  std::vector<uint32_t> nodes = nodes_of(prefab, prefab.default_scene);
  std::erase_if(nodes, [&](uint32_t node) { return !prefab.nodes[node].mesh; });
  uint64_t bytes = 0;
  for (const uint32_t index : nodes) {
    const Node& node = prefab.nodes[index];
    bytes += bytes_to_place(node, prefab.meshes[*node.mesh]);
    if (bytes > room) return fail("model-too-large", "its parts need more than the {} MiB that are left", room >> 20U);
  }
  for (const uint32_t index : nodes) flattener.add_parts(prefab.nodes[index]);
  return std::move(flattener).finish();
}

}  // namespace limn::scene
