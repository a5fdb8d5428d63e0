#include "render/shadow_casters.hpp"

#include <algorithm>
#include <bit>

#include "render/looks.hpp"
#include "render/pictures.hpp"

namespace limn::render {
namespace {

template <class Test>
bool any_bit(uint64_t bits, Test test) {
  for (; bits != 0; bits &= bits - 1) {
    if (test(static_cast<uint32_t>(std::countr_zero(bits)))) return true;
  }
  return false;
}

}  // namespace

CasterLooks::Look CasterLooks::look_of(const scene::MaterialState& material) {
  const Pbr& pbr = material.pbr;
  const bool has_holes = pbr.alpha_mode != AlphaMode::opaque || pbr.transmission > 0;
  const bool holes_move =
      has_holes && std::ranges::any_of(material.textures, [](const MaterialTexture& texture) {
        return dynamic_cast<const DevicePicture*>(scene::Access::state(texture.picture).get()) != nullptr;
      });
  const bool own_program =
      std::ranges::any_of(material.programs, [](const auto& each) { return each.first == role::shadow; });
  const bool restless = holes_move || own_program || !material.surface.empty();
  const uint64_t sides = pbr.double_sided ? 2 : 1;
  return {sides | uint64_t{restless} << 2U | (has_holes ? material.edits + 1 : 0) << 3U, restless};
}

bool CasterLooks::update(const scene::Tables& tables) {
  if (std::exchange(revision_, tables.materials_changed) == tables.materials_changed) return false;
  looks_.resize(tables.materials.items.size());
  any_restless_ = false;
  bool shows = false;
  for (size_t slot = 0; slot < looks_.size(); ++slot) {
    const scene::MaterialState* material = tables.materials.items[slot].get();
    const Look was = std::exchange(looks_[slot], material ? look_of(*material) : Look());
    // The objects of a slot that was filled or emptied have changed their group, which counts as a move.
    shows |= material && was.key != 0 && was.key != looks_[slot].key;
    any_restless_ |= looks_[slot].restless;
  }
  return shows;
}

bool DrawnCasters::update(const scene::Tables& tables, std::span<const uint64_t> mask, const CasterLooks& looks) {
  const scene::Revision known = std::exchange(revision_, tables.revision);
  mask_.resize(std::max(mask_.size(), mask.size()));
  bool changed = std::any_of(mask_.begin() + std::ssize(mask), mask_.end(), [](uint64_t bits) { return bits != 0; });
  mask_.resize(mask.size());
  restless_ = false;
  for (size_t i = 0; i < mask.size(); ++i) {
    const scene::Chunk& chunk = tables.chunks[i];
    const auto has_moved = [&](uint32_t bit) {
      return static_cast<int32_t>(chunk.moved[bit] - static_cast<uint32_t>(known)) > 0;
    };
    const auto is_restless = [&](uint32_t bit) {
      return looks.restless(tables.objects.items[i * scene::chunk_size + bit].material);
    };
    changed |= std::exchange(mask_[i], mask[i]) != mask[i];
    changed = changed || (chunk.changed > known && any_bit(mask[i], has_moved));
    restless_ = restless_ || (looks.any_restless() && any_bit(mask[i], is_restless));
  }
  return changed;
}

}  // namespace limn::render
