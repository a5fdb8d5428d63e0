#include "scene/groups.hpp"

#include <mutex>

namespace limn::scene {
namespace {

/// Scenes on different threads may share a material that nobody edits.
std::mutex watchers_mutex;

}  // namespace

Groups::~Groups() {
  for (uint32_t slot = 0; slot < material_slots_.count(); ++slot) {
    if (tables_.materials.items[slot]) drop_material(slot);
  }
}

uint32_t Groups::join(const std::shared_ptr<const Primitive>& primitive, const std::shared_ptr<MaterialState>& material,
                      bool mirrored, bool skinned) {
  const uint32_t slot = slot_of(material);
  const auto [entry, is_new] = groups_.try_emplace({primitive.get(), slot, mirrored, skinned});
  if (is_new) {
    entry->second = group_slots_.take();
    lengthen(tables_.groups, group_slots_.count());
    emptied_.allow(group_slots_.count());
    tables_.groups[entry->second] = {primitive, slot, mirrored, skinned};
    tables_.groups_changed = tables_.revision;
    ++material_uses_[slot];
  }
  ++tables_.groups[entry->second].objects;
  tables_.members_changed = tables_.revision;
  return entry->second;
}

void Groups::leave(uint32_t group) {
  if (--tables_.groups[group].objects == 0) emptied_.add(group);
  tables_.members_changed = tables_.revision;
}

uint32_t Groups::slot_of(const std::shared_ptr<MaterialState>& material) {
  const auto [entry, is_new] = materials_.try_emplace(material.get());
  if (!is_new) return entry->second;
  const uint32_t slot = entry->second = material_slots_.take();
  tables_.materials.lengthen(material_slots_.count());
  lengthen(material_uses_, material_slots_.count());
  edited_.allow(material_slots_.count());
  tables_.materials.items[slot] = material;
  edited_.add(slot);
  const std::scoped_lock lock(watchers_mutex);
  material->watchers.push_back({&edited_, slot});
  return slot;
}

void Groups::drop_material(uint32_t slot) {
  const std::shared_ptr<const MaterialState> material = std::move(tables_.materials.items[slot]);
  materials_.erase(material.get());
  material_slots_.give_back(slot);
  edited_.add(slot);
  const std::scoped_lock lock(watchers_mutex);
  std::erase_if(material->watchers, [&](const MaterialState::Watcher& watcher) { return watcher.edited == &edited_; });
}

void Groups::finish() {
  emptied_.drain([&](uint32_t index) {
    Group& group = tables_.groups[index];
    if (group.objects != 0) return;
    groups_.erase({group.primitive.get(), group.material, group.mirrored, group.skinned});
    if (--material_uses_[group.material] == 0) drop_material(group.material);
    group = {};
    group_slots_.give_back(index);
    tables_.groups_changed = tables_.revision;
  });
  edited_.drain([&](uint32_t slot) {
    tables_.materials_changed = tables_.materials.changed[slot / chunk_size] = tables_.revision;
  });
}

}  // namespace limn::scene
