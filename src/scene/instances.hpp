#pragma once

#include <map>

#include "limn/scene.hpp"
#include "scene/model.hpp"
#include "scene/objects.hpp"

namespace limn::scene {

/// A run of `Tables::poses`, and the objects that read it.
struct Pose {
  std::vector<float> weights;
  const Skin* skin = nullptr;
  uint32_t first = 0;
  bool stale = true;
  std::vector<NodeId> users;

  uint32_t weight_items() const { return (weights.size() + 3) / 4; }
  uint32_t size() const { return weight_items() + (skin ? 3 * skin->joints.size() : 0); }
};

/// A model in a scene. It lasts as long as any of its nodes.
struct Instance {
  struct Member {
    NodeId node;  ///< Null if it is not in the chosen scene of the file.
    uint32_t pose = none;
  };

  std::shared_ptr<const ModelState> model;
  NodeId root;
  std::vector<Member> members;  ///< For each node of the prefab.
  std::vector<Pose> poses;
  uint32_t nodes_left = 0;
  bool joints_moved = false;
};

/// Makes nodes from models, animates them, and keeps a scene's table of poses.
class Instances {
 public:
  Instances(Tables& tables, Nodes& nodes) : tables_(tables), nodes_(nodes) {}

  /// Gives the root.
  uint32_t add(uint32_t parent, const std::shared_ptr<const ModelState>& model, uint32_t scene);
  /// For each node that is removed.
  void forget(uint32_t node);

  /// The instance that the node stands for, if it does.
  const Instance* rooted_at(uint32_t node) const;
  /// What the file says of the node, if it came from one.
  const PrefabNode* origin_of(uint32_t node) const;
  const Prefab& prefab_of(uint32_t node) const { return *instances_[nodes_.detail(node).instance].model->prefab; }

  /// Visits the node and its parts, and if it stands for a model then all of that.
  void for_each_own(uint32_t node, auto visit) const {
    nodes_.with_parts(node, visit);
    const Instance* instance = rooted_at(node);
    if (!instance) return;
    for (const Instance::Member& member : instance->members) {
      if (nodes_.holds(member.node)) nodes_.with_parts(member.node.index, visit);
    }
  }

  std::span<const float> weights(uint32_t node) const;
  /// The same, to be changed.
  std::span<float> edit_weights(uint32_t node);

  void animate(const Instance& instance, const Animation& animation, float time, AnimateOptions options);
  void rest(const Instance& instance);
  void set_variant(const Instance& instance, std::optional<uint32_t> variant);

  /// During an update, for a joint or a posed node that has changed.
  void note_change(uint32_t node);
  bool has_changes() const { return !stale_.empty(); }
  /// Ends an update, once transforms are up to date.
  void finish(Objects& objects);

 private:
  uint32_t add_node(uint32_t parent, uint32_t instance, uint32_t origin);
  void add_mesh(uint32_t node, uint32_t pose);
  uint32_t add_pose(Instance& instance, const PrefabNode& origin);
  void write(const Instance& instance, const Pose& pose, Objects& objects);
  Affine world_of(const Instance& instance, uint32_t joint) const;

  Tables& tables_;
  Nodes& nodes_;
  std::vector<Instance> instances_;
  Slots slots_;
  Marks stale_;
  uint32_t pose_items_ = 0;
  std::map<uint32_t, std::vector<uint32_t>> free_runs_;  ///< Of poses, by size.
  std::vector<float> sampled_;
  std::vector<Affine> joints_;
};

}  // namespace limn::scene
