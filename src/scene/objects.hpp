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

  class Shifter;

  /// For a node that is not posed, and whose transform alone has changed. False if it must be `put` in another group.
  bool move(uint32_t index, const NodeCore& node, const Affine& world) {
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

  [[gnu::always_inline]] void place(uint32_t index, const NodeCore& node, const Sphere& sphere) {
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

/// The commonest change at the least cost: gives objects that show new translations, and changes nothing else.
class Objects::Shifter {
 public:
  explicit Shifter(Objects& objects)
      : objects_(objects),
        worlds_(objects.tables_.transforms.items.data()),
        now_(static_cast<uint32_t>(objects.tables_.revision)) {}

  /// False if the object does not show, before or after, and so needs more than this.
  [[gnu::always_inline]] bool shift(uint32_t index, const NodeCore& node, glm::vec3 to) {
    if (index / chunk_size != chunk_index_) [[unlikely]] {
      chunk_index_ = index / chunk_size;
      chunk_ = &objects_.touch(index);
      objects_.tables_.transforms.edit(index, objects_.tables_.revision);
    }
    const uint32_t lane = index % chunk_size;
    if ((chunk_->shown >> lane & 1U) == 0) return false;
    worlds_[index].set_translation(to);
    if (node.has(flag::off_center))
      to = worlds_[index] * objects_.tables_.groups[chunk_->group[lane]].primitive->sphere.center;
    chunk_->x[lane] = to.x;
    chunk_->y[lane] = to.y;
    chunk_->z[lane] = to.z;
    chunk_->moved[lane] = now_;
    return std::isfinite(to.x + to.y + to.z);
  }

 private:
  Objects& objects_;
  Affine* worlds_;
  uint32_t now_;
  uint32_t chunk_index_ = none;
  Chunk* chunk_ = nullptr;
};

}  // namespace limn::scene
