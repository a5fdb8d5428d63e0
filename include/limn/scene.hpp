#pragma once

#include <glm/ext/quaternion_float.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "limn/light.hpp"
#include "limn/model.hpp"
#include "limn/render_hooks.hpp"

namespace limn {

namespace scene {
struct Anchor;
class World;
}  // namespace scene

struct AnimateOptions {
  float weight = 1;  ///< Below 1, it blends with the pose that the model has.
  bool loop = true;  ///< Otherwise the ends hold.
};

/// A place in a scene, with perhaps a mesh and a light. Copies are the same node. Once it is removed, or its scene is
/// gone, it is false: then setters do nothing, getters give the defaults, and `add` gives no node.
///
/// A node that stands for a model counts all the model's meshes as its own.
class Node {
 public:
  Node() = default;

  explicit operator bool() const;
  bool operator==(const Node&) const = default;

  /// Each adds a child, as those of `Scene` do.
  Node add() const;
  Node add(const Mesh& mesh, const Material& material = {}) const;
  Node add(const Light& light) const;
  Node add(const Model& model) const;
  Result<Node> add(const Model& model, uint32_t scene) const;
  /// Makes a node of the same scene its child, with the position, rotation and scale that it has.
  [[nodiscard]] Result<> attach(const Node& child) const;
  /// Removes its descendants too.
  void remove() const;
  /// Takes it and its descendants out of the scene, until it is attached again. Only ordered lists draw them.
  void detach() const;
  /// The world matrices of detached nodes change only by this, which renews those of the node and its descendants.
  void update() const;

  Node parent() const;
  std::vector<Node> children() const;
  std::string_view name() const;
  void set_name(std::string name) const;
  /// The first of its descendants with this name, depth first.
  Node find(std::string_view name) const;

  /// Against its parent. While any of it is not finite, the node and its descendants do not show.
  glm::vec3 position() const;
  glm::quat rotation() const;
  glm::vec3 scale() const;
  void set_position(glm::vec3 position) const;
  /// Its length does not matter.
  void set_rotation(glm::quat rotation) const;
  void set_scale(glm::vec3 scale) const;
  /// Turns its -z to a point of the world.
  void look_at(glm::vec3 target, glm::vec3 up = {0, 1, 0}) const;
  glm::mat4 world_matrix() const;

  /// A node that is not visible hides its descendants.
  bool visible() const;
  void set_visible(bool visible) const;
  /// A bit for each layer that it is in. It starts with those of its parent, or else with the first alone.
  uint32_t layers() const;
  void set_layers(uint32_t layers) const;
  bool casts_shadows() const;
  void set_casts_shadows(bool casts) const;

  /// That of its first mesh.
  std::optional<Material> material() const;
  void set_material(const Material& material) const;
  std::optional<Light> light() const;
  void set_light(const std::optional<Light>& light) const;
  /// If it is one of a model's cameras: that camera, where the node is now.
  std::optional<Camera> camera() const;
  /// One for each morph target of its mesh. Good until the scene next changes.
  std::span<const float> weights() const;
  /// Sets as many as are given and as it has.
  void set_weights(std::span<const float> weights) const;

  /// These are for a node that stands for a model. An animation sets what it has channels for, to their values at
  /// `time`.
  [[nodiscard]] Result<> animate(uint32_t animation, float time, AnimateOptions options = {}) const;
  [[nodiscard]] Result<> animate(std::string_view animation, float time, AnimateOptions options = {}) const;
  /// Gives the model's nodes the transforms and the weights of its file.
  void rest() const;
  /// Gives the meshes the materials of a variant, or with an empty name those of none.
  [[nodiscard]] Result<> set_variant(std::string_view variant) const;

  /// One with nothing to record takes it away.
  void set_prepass(Prepass prepass) const;
  void on_draw(DrawHook hook) const;

 private:
  friend class scene::World;
  Node(std::shared_ptr<const scene::Anchor> anchor, uint32_t index, uint32_t generation)
      : anchor_(std::move(anchor)), index_(index), generation_(generation) {}
  /// Null once the node is gone.
  scene::World* world() const;

  std::shared_ptr<const scene::Anchor> anchor_;
  uint32_t index_ = 0;
  uint32_t generation_ = 0;
};

struct Hit {
  Node node;
  glm::vec3 position{0};
  glm::vec3 normal{0};  ///< Of the triangle's front.
  float distance = 0;
};

/// Nodes, and what surrounds them. Copies are the same scene. It and its nodes are for one thread at a time.
class Scene {
 public:
  Scene();

  bool operator==(const Scene&) const = default;

  Node add() const;
  Node add(const Mesh& mesh, const Material& material = {}) const;
  Node add(const Light& light) const;
  /// A node that stands for the model, with those of its default scene below it.
  Node add(const Model& model) const;
  /// The same for another of `Model::scenes`.
  Result<Node> add(const Model& model, uint32_t scene) const;
  /// A node that starts out detached.
  Node detached(const Mesh& mesh, const Material& material = {}) const;
  /// Puts one of its nodes at the top, with no parent.
  [[nodiscard]] Result<> attach(const Node& node) const;

  /// One of its nodes with this name.
  Node find(std::string_view name) const;

  /// These two bring the scene up to date as a frame does, so they are not for hooks and prepasses.
  /// Around all that shows, with some room to spare.
  Box bounds() const;
  /// The nearest triangle along a ray, from either side, among those that show in these layers.
  std::optional<Hit> cast_ray(glm::vec3 origin, glm::vec3 direction, uint32_t layers = all_layers) const;

  const Sky& sky() const;
  void set_sky(Sky sky) const;
  /// Linear, with straight alpha.
  glm::vec4 background() const;
  void set_background(glm::vec4 color) const;

 private:
  friend struct scene::Access;
  explicit Scene(std::shared_ptr<scene::World> state) : state_(std::move(state)) {}

  std::shared_ptr<scene::World> state_;
};

}  // namespace limn
