#pragma once

#include <limits>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "scene/animation.hpp"
#include "scene/image.hpp"
#include "scene/material.hpp"
#include "scene/primitive.hpp"
#include "scene/transform.hpp"

namespace limn::scene {

struct Node {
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
  std::vector<glm::mat4> instances;  ///< If there are any, the mesh is drawn once at `world` times each.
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
struct Camera {
  std::string name;
  bool orthographic = false;
  float y_fov = 0;              ///< In radians, if in perspective.
  std::optional<float> aspect;  ///< With none, that of the target.
  glm::vec2 half_size{0};       ///< If orthographic.
  float near = 0;
  float far = std::numeric_limits<float>::infinity();
};

enum class LightKind : uint8_t { directional, point, spot };

/// It shines along its node's -z.
struct Light {
  std::string name;
  LightKind kind = LightKind::directional;
  glm::vec3 color{1};
  float intensity = 1;  ///< In lux if directional, or else in candela.
  float range = std::numeric_limits<float>::infinity();
  float inner_angle = 0;  ///< Of a spot, in radians from its axis.
  float outer_angle = std::numbers::pi_v<float> / 4;
};

struct PrefabScene {
  std::string name;
  std::vector<uint32_t> roots;
};

/// All that a model's file describes. It does not change once it is loaded, and every index in it is in range.
struct Prefab {
  std::vector<Node> nodes;          ///< Depth first, so parents come before their children.
  std::vector<PrefabScene> scenes;  ///< There is at least one, though it may be empty.
  uint32_t default_scene = 0;
  std::vector<PrefabMesh> meshes;
  std::vector<Material> materials;
  std::vector<Image> images;
  std::vector<Skin> skins;
  std::vector<Animation> animations;
  std::vector<Camera> cameras;
  std::vector<Light> lights;
  std::vector<std::string> variants;
};

/// The nodes that a scene shows, parents first.
std::vector<uint32_t> nodes_of(const Prefab& prefab, uint32_t scene);

}  // namespace limn::scene
