#pragma once

#include <algorithm>

#include "scene/tables.hpp"

namespace limn::render {

/// The scene's sky, to a camera that sees these layers. The generated studio makes way for directional lights, since
/// the two together would bleach all that is pale, shadows included.
inline Sky sky_of(const scene::Tables& tables, uint32_t layers) {
  Sky sky = tables.sky;
  if (sky.picture) return sky;
  float lux = 0;
  for (const scene::PlacedLight& placed : tables.lights) {
    const Light& light = placed.light;
    const float strength = light.intensity * std::max({light.color.r, light.color.g, light.color.b});
    if (light.kind == LightKind::directional && (placed.layers & layers) != 0 && strength > 0) lux += strength;
  }
  sky.intensity /= 1 + std::min(lux, 3.0F);
  return sky;
}

}  // namespace limn::render
