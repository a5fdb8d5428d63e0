#include "render/shadows.hpp"

#include <algorithm>
#include <glm/ext/matrix_transform.hpp>

#include "render/services.hpp"

namespace limn::render {
namespace {

/// Texels around what a tile must cover, for its filter and its bias to reach into.
constexpr uint32_t margin = 8;
static_assert(2 * margin % ShadowFit::steps == 0, "a cascade must move by whole texels");

constexpr size_t header_rows = 2;
constexpr size_t tile_rows = 5;

glm::mat4 with_margin(const glm::mat4& view_projection, uint32_t size) {
  const float inner = 1 - 2.0F * margin / static_cast<float>(size);
  return glm::scale(glm::mat4(1), {inner, inner, 1}) * view_projection;
}

}  // namespace

Shadows::Shadows(Services& services)
    : services_(services), drawer_(services), atlas_(services.engine()), table_(services, "shadow tiles") {}

void Shadows::draw(const Mirror& mirror, const ShadowView& view, Scopes scopes) {
  next_rows_.clear();
  follow_lights(mirror.tables(), view);
  if (!services_.check(arrange()) || shadows_.empty()) return;
  write_table();

  bool all = looks_.update(mirror.tables());
  all |= std::exchange(layers_, view.layers) != view.layers;
  all |= std::exchange(programs_, services_.programs.revision()) != services_.programs.revision();
  const bool keeps_any = find_stale(mirror, view.layers, all) != 0;
  const graph::Texture atlas = services_.graph.import(atlas_.id());
  if (stale_.empty() && services_.graph.holds(atlas)) return;

  Passes& passes = services_.passes;
  passes.open(
      {.label = {"shadows"}, .depth = atlas, .clear_depth = keeps_any ? graph::keep : graph::Load<float>(0.0F)});
  Result<> drawn;
  for (auto tile = stale_.begin(); drawn && tile != stale_.end(); ++tile) {
    drawn = draw_tile(**tile, mirror, keeps_any, scopes);
  }
  passes.close(std::move(drawn));
}

void Shadows::supply(Inputs& inputs) const {
  if (next_rows_.empty()) return;
  inputs.variants |= services_.programs.variant("has_shadows");
  inputs.add("shadow_atlas", services_.graph.import(atlas_.id()));
  inputs.add("shadow_sampler", Sampler{.compare = Compare::greater_equal, .mips = false});
  if (shadows_.size() > 1) return inputs.add("shadow_tiles", current_table_);
  inputs.variants |= services_.programs.variant("one_shadow");
  inputs.add_rows<header_rows + ShadowFit::most_tiles * tile_rows>("one_shadow_rows",
                                                                   std::as_bytes(std::span(next_rows_)));
}

void Shadows::follow_lights(const scene::Tables& tables, const ShadowView& view) {
  const ShadowFitter fitter(tables, view);
  auto next = shadows_.begin();
  for (const scene::PlacedLight& light : tables.lights) {
    if (!light.light.shadows) continue;
    const auto known = std::ranges::find(next, shadows_.end(), light.id, &Shadow::light);
    if (known == shadows_.end()) {
      next = shadows_.insert(next, Shadow{light.id});
    } else if (known != next) {
      std::iter_swap(known, next);
    }
    next->position = light.position;
    next->fit = fitter.fit(light);
    while (next->tiles.size() < next->fit.count) next->tiles.emplace_back(services_);
    ++next;
  }
  shadows_.erase(next, shadows_.end());
}

/// Gives each tile its square and its matrix. One for which either is new counts as never drawn.
Result<> Shadows::arrange() {
  claims_.clear();
  for (const Shadow& shadow : shadows_) {
    for (size_t i = 0; i < shadow.tiles.size(); ++i)
      claims_.push_back({shadow.fit.tiles[i].size, shadow.tiles[i].square});
  }
  const uint32_t device_limit = std::bit_floor(services_.engine().device().adapter().limits.texture_size);
  layout_.arrange(claims_, std::min(device_limit, ShadowAtlas::most_side));
  // While no shadow shows there is still an atlas, so that programs need not change as lights come into view.
  const uint32_t side = std::max(layout_.side(), ShadowAtlas::least_size);
  const bool resizes = side != atlas_.shape().width;

  auto claim = claims_.begin();
  for (Shadow& shadow : shadows_) {
    for (size_t i = 0; i < shadow.tiles.size(); ++i) {
      Tile& tile = shadow.tiles[i];
      const ShadowSquare square = claim++->square;
      const glm::mat4 matrix =
          square.size == 0 ? glm::mat4(0) : with_margin(shadow.fit.tiles[i].view_projection, square.size);
      if (resizes || square != tile.square || matrix != tile.view_projection) tile.drawn = 0;
      tile.square = square;
      tile.view_projection = matrix;
    }
  }
  if (!resizes) return succeed();
  return atlas_.create({"shadow atlas", engine::texture_shape({side, side}, TextureFormat::depth32float),
                        rhi::Usage::attachment | rhi::Usage::sampled});
}

void Shadows::write_table() {
  next_rows_.resize(header_rows * shadows_.size());
  for (size_t place = 0; place < shadows_.size(); ++place) {
    const auto& [light, position, fit, tiles] = shadows_[place];
    next_rows_[header_rows * place] = glm::vec4(next_rows_.size(), fit.count, fit.first_split, fit.is_cube);
    next_rows_[header_rows * place + 1] = glm::vec4(position, 0);
    for (const Tile& tile : std::span(tiles).first(fit.count)) {
      const glm::mat4 rows = glm::transpose(tile.view_projection);
      const auto [x, y, size] = tile.square;
      const float texel_width = size == 0 ? 0 : 2 / (glm::length(glm::vec3(rows[0])) * static_cast<float>(size));
      next_rows_.insert(next_rows_.end(), {rows[0], rows[1], rows[2], rows[3], glm::vec4(x, y, size, texel_width)});
    }
  }
  if (shadows_.size() == 1) return;
  if (next_rows_ != rows_.items) {
    rows_.items = next_rows_;
    rows_.changed.assign((next_rows_.size() + scene::chunk_size - 1) / scene::chunk_size, ++rows_revision_);
  }
  current_table_ = table_.mirror(rows_, rows_revision_);
}

size_t Shadows::find_stale(const Mirror& mirror, uint32_t layers, bool all) {
  const scene::Tables& tables = mirror.tables();
  stale_.clear();
  size_t kept = 0;
  for (Shadow& shadow : shadows_) {
    for (Tile& tile : shadow.tiles) {
      if (tile.square.size == 0) continue;
      bool stale = all || !services_.ledger.stands(tile.drawn) || tile.casters.restless();
      if (stale || tile.casters.revision() != tables.revision) {
        tile.selection.cull(mirror, Frustum(tile.view_projection), layers, Wanted::casters);
        stale |= tile.casters.update(tables, tile.selection.mask(), looks_);
      }
      if (!stale) {
        ++kept;
        continue;
      }
      tile.drawn = services_.ledger.now();
      stale_.push_back(&tile);
    }
  }
  return kept;
}

Result<> Shadows::draw_tile(Tile& tile, const Mirror& mirror, bool clear, Scopes scopes) {
  Passes& passes = services_.passes;
  const auto [x, y, size] = tile.square;
  LIMN_TRY(passes.viewport({x, y, size, size}));
  if (clear) LIMN_TRY(passes.cover({"std::render::shadows::blank_tile"}, {}, {.write_depth = true}));
  const Value from_light("view_projection", tile.view_projection);
  scopes_.assign(1, std::span(&from_light, 1));
  scopes_.insert(scopes_.end(), scopes.begin(), scopes.end());
  return drawer_.draw(passes, tile.selection.draws(mirror), {.role = role::shadow, .blends = true}, scopes_);
}

}  // namespace limn::render
