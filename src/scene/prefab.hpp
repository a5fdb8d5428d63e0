#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "limn/light.hpp"
#include "limn/model.hpp"
#include "scene/animation.hpp"
#include "scene/primitive.hpp"
#include "scene/transform.hpp"

namespace limn::scene {

struct PrefabNode {
  std::string name;
  std::optional<uint32_t> parent;
  uint32_t end = 0;     ///< Its descendants are the nodes after it and before this one.
  Transform transform;  ///< What animations change.
  glm::mat4 local{1};   ///< The same, but with any shear that the file gave it.
  glm::mat4 world{1};   ///< At rest.
  std::optional<uint32_t> mesh;
  /// It has every joint that the mesh uses. Joints alone place the primitives that have influences.
  std::optional<uint32_t> skin;
  std::optional<uint32_t> camera;
  std::optional<uint32_t> light;
  std::vector<float> weights;        ///< One for each morph target of its mesh.
  std::vector<Transform> instances;  ///< If there are any, the mesh is drawn once at `world` times each.
};

/// Primitives that a node draws together.
struct PrefabMesh {
  std::string name;
  std::vector<Primitive> primitives;
  std::vector<float> weights;  ///< The defaults. Every primitive has this many morph targets.
};

struct Skin {
  std::vector<uint32_t> joints;          ///< Nodes.
  std::vector<glm::mat4> inverse_binds;  ///< For each joint, from the mesh's space to its own.
};

/// It looks along its node's -z, with y up.
struct PrefabCamera {
  std::string name;
  bool orthographic = false;
  float y_fov = 0;              ///< In radians, if in perspective.
  std::optional<float> aspect;  ///< With none, that of the target.
  glm::vec2 half_size{0};       ///< If orthographic.
  float near = 0;
  float far = std::numeric_limits<float>::infinity();
};

struct PrefabMaterial {
  std::string name;
  Pbr pbr{.metallic = 1, .roughness = 1};
  /// An empty slot has the uv set of the material's first texture.
  std::array<MaterialTexture, texture_slot_count> textures;

  const MaterialTexture& texture(TextureSlot slot) const { return textures[static_cast<size_t>(slot)]; }
  /// A flat model's meshes have this set alone.
  uint32_t first_uv_set() const { return texture(TextureSlot::color).uv_set; }
  bool fits_parts(const MaterialTexture& own) const { return own.uv_set == first_uv_set(); }
};

struct PrefabScene {
  std::string name;
  std::vector<uint32_t> roots;
};

/// All that a model's file describes. It does not change once it is loaded, and every index in it is in range.
struct Prefab {
  std::vector<PrefabNode> nodes;    ///< Depth first, so parents come before their children.
  std::vector<PrefabScene> scenes;  ///< There is at least one, though it may be empty.
  uint32_t default_scene = 0;
  std::vector<PrefabMesh> meshes;
  std::vector<PrefabMaterial> materials;
  std::vector<Skin> skins;
  std::vector<Animation> animations;
  std::vector<PrefabCamera> cameras;
  std::vector<Light> lights;
  std::vector<std::string> variants;
};

/// The nodes that a scene shows, parents first.
std::vector<uint32_t> nodes_of(const Prefab& prefab, uint32_t scene);

/// The camera as it looks from a node that is placed so. Scale does not count.
Camera place(const PrefabCamera& camera, const glm::mat4& world);

/// Those of the default scene, at rest.
std::vector<Model::NamedCamera> rest_cameras(const Prefab& prefab);

/// For each skin and each of its joints, from the mesh's space to the world at rest.
std::vector<std::vector<glm::mat4>> rest_joints(const Prefab& prefab);

/// Around the default scene at rest.
Box rest_bounds(const Prefab& prefab);

inline bool is_skinned(const PrefabNode& node, const Primitive& primitive) {
  return node.skin && !primitive.influences.empty();
}

/// Whether the node changes the primitive's shape at rest.
bool is_posed(const PrefabNode& node, const Primitive& primitive);

}  // namespace limn::scene
