#pragma once

#include <array>
#include <glm/mat4x4.hpp>

#include "scene/tables.hpp"

// What each light's shadow must cover. A fit follows from the scene and the camera alone, and moves in coarse steps,
// so that most frames find it as it was.
namespace limn::render {

/// The camera that shadows are for.
struct ShadowView {
  glm::mat4 view;
  glm::mat4 projection;
  glm::uvec2 size;
  uint32_t layers;
};

struct ShadowFit {
  static constexpr uint32_t most_tiles = 6;
  /// As in `std/render/shadows.limn`.
  static constexpr float cascade_ratio = 3;
  /// A cascade moves by this fraction of its width, and so by whole texels if it has a multiple of so many.
  static constexpr uint32_t steps = 16;

  struct Tile {
    glm::mat4 view_projection{0};  ///< With reversed depth.
    uint32_t size = 0;             ///< What it would like, in texels. 0 if the light does not shine that way.
  };

  /// Cascades from the nearest, or one for a spot, or the faces +x, -x, +y, -y, +z and -z.
  std::array<Tile, most_tiles> tiles;
  uint32_t count = 0;     ///< 0 if no shadow of this light can show.
  float first_split = 0;  ///< How far from the eye the first cascade serves.
  bool is_cube = false;
};

/// Fits shadows to one view of one scene.
class ShadowFitter {
 public:
  ShadowFitter(const scene::Tables& tables, const ShadowView& view);

  ShadowFit fit(const scene::PlacedLight& light) const;

 private:
  ShadowFit fit_cascades(glm::vec3 direction) const;
  ShadowFit fit_local(const scene::PlacedLight& light) const;
  scene::Box caster_bounds(const glm::mat3& to_light) const;
  scene::Box seen_without_perspective(const glm::mat3& to_light) const;

  const scene::Tables& tables_;
  uint32_t layers_;
  uint32_t full_size_;
  glm::mat4 view_projection_;
  glm::mat4 camera_;     ///< From the camera to the world.
  glm::mat4 unproject_;  ///< From clip space to the camera.
  bool perspective_;
  glm::vec3 eye_;
  glm::vec3 axis_{0};  ///< The view lies in a cone around this,
  float cosine_ = 1;   ///< with this at its edge.
  float near_;
};

}  // namespace limn::render
