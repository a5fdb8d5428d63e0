#pragma once

#include <optional>
#include <string>

#include "base/pool.hpp"
#include "scene/marks.hpp"
#include "scene/tables.hpp"

namespace limn::scene {

/// What has happened to a node since the last update, as bits.
namespace change {
inline constexpr uint8_t shifted = 1;   ///< Its position.
inline constexpr uint8_t turned = 2;    ///< Any of its transform.
inline constexpr uint8_t relinked = 4;  ///< Its parent, or whether it is visible.
inline constexpr uint8_t dressed = 8;   ///< What it holds, its layers or its shadows.
inline constexpr uint8_t moved = shifted | turned;
/// These happen to its descendants too.
inline constexpr uint8_t inherited = moved | relinked;
}  // namespace change

namespace flag {
inline constexpr uint16_t invisible = 1U << 0U;
inline constexpr uint16_t detached = 1U << 1U;
inline constexpr uint16_t shadowless = 1U << 2U;
/// These two are as of the last update: it or an ancestor is invisible, or detached.
inline constexpr uint16_t hidden = 1U << 3U;
inline constexpr uint16_t outside = 1U << 4U;
/// It is one primitive or one copy of its parent's mesh, and no handle names it. Parts come first among children.
inline constexpr uint16_t part = 1U << 5U;
inline constexpr uint16_t joint = 1U << 6U;      ///< Its model's skins follow it.
inline constexpr uint16_t posed = 1U << 7U;      ///< Its primitive is skinned or morphed.
inline constexpr uint16_t extra = 1U << 8U;      ///< It has, or had, a light or a prepass.
inline constexpr uint16_t published = 1U << 9U;  ///< An update has seen it.
inline constexpr uint16_t removed = 1U << 10U;
inline constexpr uint16_t off_center = 1U << 11U;  ///< Its primitive's sphere is not about the origin.
}  // namespace flag

/// What moving a node touches.
struct NodeCore {
  glm::vec3 position{0};
  uint32_t generation = 1;
  uint8_t changes = 0;
  uint8_t passed = 0;  ///< During an update, the changes that its children inherit.
  uint16_t flags = 0;
  uint32_t parent = none;
  uint32_t first_child = none;
  uint32_t next = none;

  bool has(uint16_t any) const { return (flags & any) != 0; }
  void set(uint16_t which, bool on) { flags = on ? flags | which : flags & ~which; }
};

/// What few nodes have.
struct NodeExtra {
  std::optional<std::string> name;
  std::optional<Light> light;
  uint64_t light_id = 0;
  uint32_t placed_light = none;  ///< In `Tables::lights`.
  std::shared_ptr<const Prepass> prepass;
  std::shared_ptr<const DrawHook> hook;
};

struct NodeDetail {
  glm::vec4 rotation{0, 0, 0, 1};
  glm::vec3 scale{1};
  uint32_t previous = none;  ///< For a first child, the last.
  uint32_t layers = 1;
  uint32_t instance = none;  ///< Of a model, if the node came with one.
  uint32_t origin = none;    ///< The prefab's node that it was made from or is a part of. The root has none.
  uint32_t searched = 0;     ///< The low bits of the last revision that found it to have no changed ancestor.
  std::shared_ptr<const Primitive> primitive;
  std::shared_ptr<MaterialState> material;
  std::unique_ptr<NodeExtra> extra;
};

using NodeId = Handle<NodeCore>;

/// A forest in flat arrays, and a list of those of its nodes that have changed. Nothing here recurses.
class Nodes {
 public:
  /// `parent` may be `none`.
  uint32_t add(uint32_t parent);
  /// Ends the handles of a node that has no links left.
  void bury(uint32_t index);
  /// Lets a buried node's index be used again.
  void release(uint32_t index);
  void link(uint32_t index, uint32_t parent);
  void unlink(uint32_t index);

  uint32_t count() const { return slots_.count(); }
  bool holds(NodeId id) const { return id && cores_[id.index].generation == id.generation; }
  NodeId id(uint32_t index) const { return {index, cores_[index].generation}; }
  NodeCore* cores() { return cores_.data(); }
  NodeCore& core(uint32_t index) { return cores_[index]; }
  const NodeCore& core(uint32_t index) const { return cores_[index]; }
  NodeDetail& detail(uint32_t index) { return details_[index]; }
  const NodeDetail& detail(uint32_t index) const { return details_[index]; }
  NodeExtra& extra(uint32_t index);

  Transform local(uint32_t index) const {
    return {cores_[index].position, details_[index].rotation, details_[index].scale};
  }
  void set_local(uint32_t index, const Transform& local);
  void set_position(uint32_t index, glm::vec3 position) {
    cores_[index].position = position;
    mark(index, change::shifted);
  }
  void set_rotation(uint32_t index, glm::vec4 rotation) {
    details_[index].rotation = rotation;
    mark(index, change::turned);
  }
  void set_scale(uint32_t index, glm::vec3 scale) {
    details_[index].scale = scale;
    mark(index, change::turned);
  }
  uint32_t root_of(uint32_t index) const;
  bool is_within(uint32_t index, uint32_t ancestor) const;

  void mark(uint32_t index, uint8_t changes) {
    NodeCore& node = cores_[index];
    if (node.changes == 0) changed_[changed_count_++] = index;
    node.changes |= changes;
  }
  std::span<const uint32_t> changed() const { return {changed_.data(), changed_count_}; }
  /// Once each has had its `changes` cleared.
  void forget_changed() { changed_count_ = 0; }

  /// The node after `index` among `top` and its descendants, depth first, or `none`.
  uint32_t after(uint32_t index, uint32_t top) const {
    if (cores_[index].first_child != none) return cores_[index].first_child;
    while (index != top && cores_[index].next == none) index = cores_[index].parent;
    return index == top ? none : cores_[index].next;
  }

  /// Visits the node, and then its parts.
  void with_parts(uint32_t index, auto visit) const {
    visit(index);
    for (uint32_t at = cores_[index].first_child; at != none && cores_[at].has(flag::part); at = cores_[at].next)
      visit(at);
  }

 private:
  std::vector<NodeCore> cores_;
  std::vector<NodeDetail> details_;
  std::vector<uint32_t> changed_;  ///< With room for every node.
  size_t changed_count_ = 0;
  Slots slots_;
};

}  // namespace limn::scene
