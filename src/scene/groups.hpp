#pragma once

#include <memory_resource>
#include <unordered_map>

#include "scene/marks.hpp"
#include "scene/tables.hpp"

namespace limn::scene {

/// Keeps a scene's tables of groups and of materials.
class Groups {
 public:
  explicit Groups(Tables& tables) : tables_(tables) {}
  Groups(const Groups&) = delete;
  Groups& operator=(const Groups&) = delete;
  ~Groups();

  /// Counts one more object in the group of this kind.
  uint32_t join(const std::shared_ptr<const Primitive>& primitive, const std::shared_ptr<MaterialState>& material,
                bool mirrored, bool skinned);
  void leave(uint32_t group);

  bool has_edits() const { return !edited_.empty(); }
  /// Ends an update. Groups last until now, so that one whose only object is replaced stays.
  void finish();

 private:
  struct Key {
    const Primitive* primitive;
    uint32_t material;
    bool mirrored;
    bool skinned;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    size_t operator()(const Key& key) const noexcept {
      return reinterpret_cast<uintptr_t>(key.primitive) + (key.material * 4 + key.mirrored * 2 + key.skinned) * 40503U;
    }
  };

  uint32_t slot_of(const std::shared_ptr<MaterialState>& material);
  void drop_material(uint32_t slot);

  Tables& tables_;
  /// With this, entries that come and go allocate nothing.
  std::pmr::unsynchronized_pool_resource memory_;
  std::pmr::unordered_map<Key, uint32_t, KeyHash> groups_{&memory_};
  std::pmr::unordered_map<const MaterialState*, uint32_t> materials_{&memory_};
  Slots group_slots_;
  Slots material_slots_;
  std::vector<uint32_t> material_uses_;  ///< By groups.
  Marks emptied_;
  Marks edited_;
};

}  // namespace limn::scene
