#include "scene/lights.hpp"

#include "scene/directions.hpp"

namespace limn::scene {

void Lights::settle(const NodeCore& node, const NodeDetail& detail, const Affine& world) {
  NodeExtra& extra = *detail.extra;
  const std::optional<glm::vec3> direction = direction_of(-world.axis(2));
  const bool shines = extra.light && !node.has(flag::hidden | flag::outside | flag::removed) && direction &&
                      is_finite(world.translation()) && is_finite(extra.light->color * extra.light->intensity);
  if (!shines) return erase(extra);
  if (extra.placed_light == none) {
    extra.placed_light = tables_.lights.size();
    tables_.lights.emplace_back();
    owners_.push_back(&extra);
  }
  const glm::vec3 right = direction_across(world.axis(0), *direction).value_or(any_direction_across(*direction));
  tables_.lights[extra.placed_light] = {*extra.light,  world.translation(), *direction,      right,
                                        detail.layers, extra.light_id,      tables_.revision};
  tables_.lights_changed = tables_.revision;
}

void Lights::erase(NodeExtra& extra) {
  const uint32_t place = extra.placed_light;
  if (place == none) return;
  tables_.lights[place] = tables_.lights.back();
  owners_[place] = owners_.back();
  owners_[place]->placed_light = place;
  extra.placed_light = none;
  tables_.lights.pop_back();
  owners_.pop_back();
  tables_.lights_changed = tables_.revision;
}

}  // namespace limn::scene
