#pragma once

#include "scene/instances.hpp"
#include "scene/lights.hpp"

namespace limn::scene {

/// How nodes find their scene without keeping it, so that a hook may hold its own node.
struct Anchor {
  World* world;
};

/// What a `Scene` holds. Edits change its nodes, and `update` brings the tables into line with them. So what a hook
/// does to the scene cannot disturb the frame that called it.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  const Tables& update() {
    if (!nodes_.changed().empty() || surroundings_changed_ || objects_.has_edits() || instances_.has_changes())
      settle();
    return tables_;
  }
  const Tables& tables() const { return tables_; }

  bool holds(const Node& node) const { return node.anchor_ == anchor_ && node; }
  /// Appends the node's own objects, as of the last update.
  void objects_of(const Node& node, std::vector<uint32_t>& out) const;
  /// These take `Object::node`. A hook lasts until the next update.
  const DrawHook& draw_hook(uint32_t node) const;
  std::optional<Node> node_at(uint32_t index);

  // The rest is for `Scene` and `Node`. A parent may be `none`.

  static uint32_t index_of(const Node& node) { return node.index_; }
  Nodes& nodes() { return nodes_; }
  Instances& instances() { return instances_; }
  Node handle(uint32_t index) const {
    return index == none ? Node() : Node(anchor_, index, nodes_.id(index).generation);
  }

  Node add(uint32_t parent, const Mesh& mesh = {}, const Material* material = nullptr);
  Node add(uint32_t parent, const Light& light);
  Node add(uint32_t parent, const Model& model);
  Result<Node> add(uint32_t parent, const Model& model, uint32_t scene);
  Result<> attach(uint32_t parent, const Node& child);
  void remove(uint32_t top);
  void detach(uint32_t top);
  void update_detached(uint32_t top);

  Affine world_matrix(uint32_t index) const;
  std::string_view name(uint32_t index) const;
  void set_light(uint32_t index, const std::optional<Light>& light);
  void set_prepass(uint32_t index, std::shared_ptr<const Prepass> prepass);
  void set_hook(uint32_t index, const std::shared_ptr<const DrawHook>& hook);
  /// For the sky and the background.
  Tables& edit_surroundings();

 private:
  Node welcome(uint32_t top);
  bool is_outside(uint32_t index) const { return nodes_.core(nodes_.root_of(index)).has(flag::detached); }
  void keep_matrices(uint32_t top);
  void renew_matrices(uint32_t top, const Affine& world);
  Affine under_parent(uint32_t index) const;
  void retire(std::shared_ptr<const void> code);

  // These are in update.cpp.
  void settle();
  void settle_changed();
  uint32_t highest_changed(uint32_t index);
  void settle_tree(uint32_t top);
  void settle_node(uint32_t index, uint8_t changes);
  void settle_contents(uint32_t index);
  void list_prepasses();

  std::shared_ptr<Anchor> anchor_;
  Tables tables_;
  Nodes nodes_;
  Objects objects_{tables_};
  Instances instances_{tables_, nodes_};
  Lights lights_{tables_};
  std::vector<uint32_t> prepass_nodes_;
  /// Hooks that were taken away, and may be running.
  std::vector<std::shared_ptr<const void>> retired_;
  uint64_t lights_made_ = 0;
  bool prepasses_changed_ = false;
  bool surroundings_changed_ = true;
};

}  // namespace limn::scene

inline limn::scene::World* limn::Node::world() const {
  scene::World* world = anchor_ ? anchor_->world : nullptr;
  return world && world->nodes().core(index_).generation == generation_ ? world : nullptr;
}
