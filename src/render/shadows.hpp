#pragma once

#include "render/drawer.hpp"
#include "render/shadow_atlas.hpp"
#include "render/shadow_casters.hpp"
#include "render/shadow_fit.hpp"

namespace limn::render {

/// The shadows of one view of one scene, in an atlas that is kept from frame to frame. A light's place among the
/// shadows is the number of lights before it in `Tables::lights` that have `shadows`.
class Shadows {
 public:
  explicit Shadows(Services& services);

  /// Draws the tiles whose light or casters have changed, at most once in a transaction. `scopes` has the view's
  /// values.
  void draw(const Mirror& mirror, const ShadowView& view, Scopes scopes);
  /// Adds what `std/render/shadows.limn` reads, if that call found any light with shadows.
  void supply(Inputs& inputs) const;

 private:
  struct Tile {
    explicit Tile(Services& services) : selection(services) {}

    ShadowSquare square;
    glm::mat4 view_projection{0};
    Selection selection;
    DrawnCasters casters;
    Stamp drawn = 0;
  };

  struct Shadow {
    uint64_t light = 0;
    glm::vec3 position{0};
    ShadowFit fit;
    std::vector<Tile> tiles;  ///< At least as many as the fit has.
  };

  void follow_lights(const scene::Tables& tables, const ShadowView& view);
  Result<> arrange();
  void write_table();
  /// Gives the number of tiles that are as they should be.
  size_t find_stale(const Mirror& mirror, uint32_t layers, bool all);
  Result<> draw_tile(Tile& tile, const Mirror& mirror, bool clear, Scopes scopes);

  Services& services_;
  Drawer drawer_;
  std::vector<Shadow> shadows_;
  ShadowAtlas layout_;
  OwnedTexture atlas_;
  CasterLooks looks_;
  uint32_t layers_ = 0;
  uint64_t programs_ = 0;

  Table table_;
  scene::Tracked<glm::vec4> rows_;
  scene::Revision rows_revision_ = 0;
  graph::Texture current_table_;

  std::vector<ShadowAtlas::Claim> claims_;
  std::vector<glm::vec4> next_rows_;
  std::vector<Tile*> stale_;
  std::vector<Values> scopes_;
};

}  // namespace limn::render
