#pragma once

#include <glm/mat4x4.hpp>
#include <span>
#include <vector>

#include "scene/tables.hpp"

namespace limn::render {

/// A view's lights as `std/render/lights.limn` reads them. It keeps its memory from one view to the next.
class LightTable {
 public:
  static constexpr uint32_t light_rows = 4;
  static constexpr uint32_t slabs = 64;  ///< In each of the three ways.
  static constexpr uint32_t lights_per_mask = 128;
  /// So many are given as uniforms, with no bins.
  static constexpr uint32_t few = 8;

  void clear();
  /// `shadow` is its place among the shadows, or -1. A light that is dark, or nowhere, is left out.
  void add(const scene::PlacedLight& placed, int32_t shadow = -1);
  /// Once, after the last `add`.
  void bin(const glm::mat4& view, const glm::mat4& view_projection);

  std::span<const glm::uvec4> rows() const { return rows_; }
  uint32_t count() const { return static_cast<uint32_t>(reaches_.size()); }
  bool has_rectangles() const { return has_rectangles_; }
  /// The shader's `light_depths`.
  const glm::vec4& depths() const { return depths_; }

 private:
  struct Reach {
    glm::vec4 sphere;  ///< Around what the light lights.
    /// From where to where that lies among the slabs, across and down.
    glm::vec2 across{0, slabs};
    glm::vec2 down{0, slabs};

    bool is_bounded() const;
    bool is_in_view() const;
  };

  void choose_depths(glm::vec4 to_depth);

  std::vector<glm::uvec4> rows_;
  std::vector<Reach> reaches_;
  glm::vec4 depths_{0};
  bool has_rectangles_ = false;
};

}  // namespace limn::render
