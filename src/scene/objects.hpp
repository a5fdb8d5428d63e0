#pragma once

#include "scene/groups.hpp"
#include "scene/nodes.hpp"

namespace limn::scene {

/// Keeps a scene's tables of objects and of chunks. A node has at most one object, and the two have one index.
class Objects {
 public:
  explicit Objects(Tables& tables) : tables_(tables), groups_(tables) {}

  /// Starts an update of so many nodes.
  void allow(uint32_t count);
  /// Writes all of a node's object.
  void put(uint32_t index, const Nodes& nodes, Sphere sphere, bool mirrored, bool skinned = false, uint32_t pose = 0);
  /// For a node with no object, whether or not it had one.
  void erase(uint32_t index);

  /// For a node that is not posed, and whose translation alone has changed.
  void shift(uint32_t index, const NodeCore& node, const Affine& world) {
    Chunk& chunk = tables_.chunks[index / chunk_size];
    const uint32_t group = chunk.group[index % chunk_size];
    if (group == none) return;
    const glm::vec3 center = world * tables_.groups[group].primitive->sphere.center;
    chunk.moved[index % chunk_size] = static_cast<uint32_t>(tables_.revision);
    place(index, node, {center, chunk.radius[index % chunk_size]});
  }

  /// The same, if the rest of its transform has changed too. False if it must now be `put` in another group.
  bool turn(uint32_t index, const NodeCore& node, const Affine& world) {
    Chunk& chunk = tables_.chunks[index / chunk_size];
    if (chunk.group[index % chunk_size] == none) return true;
    const Group& group = tables_.groups[chunk.group[index % chunk_size]];
    if (group.mirrored != world.mirrors()) return false;
    chunk.moved[index % chunk_size] = static_cast<uint32_t>(tables_.revision);
    place(index, node, world * group.primitive->sphere);
    return true;
  }

  bool has_edits() const { return groups_.has_edits(); }
  void finish();

 private:
  static void set_bit(uint64_t& mask, uint32_t index, bool on) {
    mask ^= ((mask >> index % chunk_size ^ uint64_t{on}) & 1U) << index % chunk_size;
  }

  void place(uint32_t index, const NodeCore& node, const Sphere& sphere) {
    Chunk& chunk = touch(index);
    const uint32_t lane = index % chunk_size;
    chunk.x[lane] = sphere.center.x;
    chunk.y[lane] = sphere.center.y;
    chunk.z[lane] = sphere.center.z;
    chunk.radius[lane] = sphere.radius;
    const bool finite = std::isfinite(sphere.center.x + sphere.center.y + sphere.center.z + sphere.radius);
    set_bit(chunk.shown, index, finite && !node.has(flag::hidden | flag::outside));
  }

  Chunk& touch(uint32_t index) {
    Chunk& chunk = tables_.chunks[index / chunk_size];
    if (chunk.changed != tables_.revision) [[unlikely]] {
      chunk.changed = tables_.revision;
      touched_.add(index / chunk_size);
    }
    return chunk;
  }

  Tables& tables_;
  Groups groups_;
  Marks touched_;
  /// Around each `chunk_size` chunks, so that one move need not read them all.
  std::vector<Box> regions_;
  Marks touched_regions_;
};

}  // namespace limn::scene
