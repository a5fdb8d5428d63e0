#include "scene/prefab.hpp"

#include <glm/matrix.hpp>

namespace limn::scene {
namespace {

/// Past this many steps, `rest_bounds` places the boxes of primitives and not their vertices.
constexpr uint64_t most_steps_for_tight_bounds = uint64_t{1} << 23U;

/// Calls `visit(node, primitive, placement)` for each object of the default scene.
void for_each_object(const Prefab& prefab, auto visit) {
  for (const uint32_t index : nodes_of(prefab, prefab.default_scene)) {
    const PrefabNode& node = prefab.nodes[index];
    if (!node.mesh) continue;
    for (const Primitive& primitive : prefab.meshes[*node.mesh].primitives) {
      if (is_skinned(node, primitive)) {
        visit(node, primitive, Affine());
      } else if (node.instances.empty()) {
        visit(node, primitive, to_affine(node.world));
      } else {
        for (const Transform& instance : node.instances) {
          visit(node, primitive, to_affine(node.world) * to_affine(instance));
        }
      }
    }
  }
}

Box loose_bounds(const PrefabNode& node, const Primitive& primitive, std::span<const glm::mat4> joints) {
  const float reach = morph_reach(primitive, node.weights);
  if (!is_skinned(node, primitive)) return {primitive.bounds.low - reach, primitive.bounds.high + reach};
  Box box;
  for (const auto& [joint, sphere] : primitive.joint_spheres) {
    const Sphere placed = to_affine(joints[joint]) * Sphere{sphere.center, sphere.radius + reach};
    box.include(Box{placed.center - placed.radius, placed.center + placed.radius});
  }
  return box;
}

}  // namespace

std::vector<uint32_t> nodes_of(const Prefab& prefab, uint32_t scene) {
  std::vector<uint32_t> nodes;
  for (const uint32_t root : prefab.scenes[scene].roots) {
    for (uint32_t node = root; node < prefab.nodes[root].end; ++node) nodes.push_back(node);
  }
  return nodes;
}

Camera place(const PrefabCamera& camera, const glm::mat4& world) {
  Transform placed = decompose(world);
  placed.scale = glm::vec3(1);
  return {.view = glm::inverse(to_matrix(placed)),
          .fov = camera.orthographic ? Camera().fov : camera.y_fov,
          .height = 2 * std::abs(camera.half_size.y),
          .near = camera.near,
          .far = camera.far};
}

std::vector<Model::NamedCamera> rest_cameras(const Prefab& prefab) {
  std::vector<Model::NamedCamera> cameras;
  for (const uint32_t index : nodes_of(prefab, prefab.default_scene)) {
    const PrefabNode& node = prefab.nodes[index];
    if (!node.camera) continue;
    const PrefabCamera& camera = prefab.cameras[*node.camera];
    cameras.push_back({camera.name.empty() ? node.name : camera.name, place(camera, node.world)});
  }
  return cameras;
}

std::vector<std::vector<glm::mat4>> rest_joints(const Prefab& prefab) {
  std::vector<std::vector<glm::mat4>> skins;
  for (const Skin& skin : prefab.skins) {
    std::vector<glm::mat4>& joints = skins.emplace_back(skin.inverse_binds);
    for (size_t i = 0; i < joints.size(); ++i) joints[i] = prefab.nodes[skin.joints[i]].world * joints[i];
  }
  return skins;
}

bool is_posed(const PrefabNode& node, const Primitive& primitive) {
  return is_skinned(node, primitive) || std::ranges::any_of(node.weights, [](float weight) { return weight != 0; });
}

Box rest_bounds(const Prefab& prefab) {
  uint64_t steps = 0;
  for_each_object(prefab, [&](const PrefabNode& node, const Primitive& primitive, const Affine&) {
    steps += primitive.geometry.vertices.size() * (1 + node.weights.size());
  });
  const std::vector<std::vector<glm::mat4>> skins = rest_joints(prefab);
  Box box;
  for_each_object(prefab, [&](const PrefabNode& node, const Primitive& primitive, const Affine& placement) {
    const auto joints = node.skin ? std::span(skins[*node.skin]) : std::span<const glm::mat4>();
    if (steps > most_steps_for_tight_bounds) {
      const Box own = loose_bounds(node, primitive, joints);
      for (int i = 0; i < 8; ++i) box.include(placement * glm::mix(own.low, own.high, glm::bvec3(i & 1, i & 2, i & 4)));
    } else {
      for (size_t i = 0; i < primitive.geometry.vertices.size(); ++i) {
        box.include(placement * posed_position(primitive, i, node.weights, joints));
      }
    }
  });
  return box;
}

}  // namespace limn::scene
