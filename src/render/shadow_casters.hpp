#pragma once

#include <span>
#include <vector>

#include "scene/tables.hpp"

// Whether what is in a shadow has changed since it was drawn.
namespace limn::render {

/// What a scene's materials mean to shadows.
class CasterLooks {
 public:
  /// Says whether an edit to a material may show in a shadow. Most edits cannot.
  bool update(const scene::Tables& tables);

  /// Whether its shadow can change while the scene does not, as it can if a surface moves its vertices.
  bool restless(uint32_t material) const { return looks_[material].restless; }
  bool any_restless() const { return any_restless_; }

 private:
  struct Look {
    uint64_t key = 0;  ///< Zero for a free slot.
    bool restless = false;
  };

  static Look look_of(const scene::MaterialState& material);

  scene::Revision revision_ = 0;
  std::vector<Look> looks_;
  bool any_restless_ = false;
};

/// The objects in one tile.
class DrawnCasters {
 public:
  /// Says whether they are other objects than the last time, or any has moved. `mask` has a word for each chunk.
  bool update(const scene::Tables& tables, std::span<const uint64_t> mask, const CasterLooks& looks);

  scene::Revision revision() const { return revision_; }
  /// Whether they must be drawn in every frame.
  bool restless() const { return restless_; }

 private:
  scene::Revision revision_ = 0;
  std::vector<uint64_t> mask_;
  bool restless_ = false;
};

}  // namespace limn::render
