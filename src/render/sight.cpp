#include "render/sight.hpp"

#include "render/environment.hpp"
#include "render/services.hpp"
#include "render/shadows.hpp"
#include "render/sky.hpp"

namespace limn::render {

Sight::Sight(Services& services)
    : services_(services),
      selection_(services),
      light_rows_(services, "lights", TextureFormat::rgba32uint),
      lighting_(services.graph) {}

Sight::~Sight() = default;

void Sight::cull(const Mirror& mirror, const Lens& lens, uint32_t layers) {
  mirror_ = &mirror;
  lens_ = &lens;
  layers_ = layers;
  is_lit_ = is_shadowed_ = false;
  selection_.cull(mirror, Frustum(lens.view_projection), layers);
}

void Sight::draw_shadows(glm::uvec2 size, Scopes view) {
  if (std::exchange(is_shadowed_, true)) return;
  is_lit_ = false;
  if (std::exchange(shadows_of_, mirror_->id()) != mirror_->id()) shadows_ = std::make_unique<Shadows>(services_);
  shadows_->draw(*mirror_, {lens_->view, lens_->unclipped, size, layers_}, view);
}

Result<const Inputs*> Sight::lighting(Environment& environment) {
  if (std::exchange(is_lit_, true)) return &lighting_;
  const scene::Tables& tables = mirror_->tables();
  lighting_.clear();
  LIMN_TRY(environment.supply(sky_of(tables, layers_), lighting_));

  lights_.clear();
  int32_t shadows = 0;
  for (const scene::PlacedLight& light : tables.lights) {
    const int32_t shadow = light.light.shadows ? shadows++ : -1;
    if ((light.layers & layers_) != 0) lights_.add(light, shadow);
  }
  if (lights_.count() == 0) return &lighting_;
  if (is_shadowed_) shadows_->supply(lighting_);
  if (lights_.count() <= LightTable::few) {
    lighting_.add_rows<LightTable::few * LightTable::light_rows>("few_light_rows", std::as_bytes(lights_.rows()));
    lighting_.variants |= services_.programs.variant("few_lights");
  } else {
    lights_.bin(lens_->view, lens_->view_projection);
    lighting_.add("lights", light_rows_.fill(std::as_bytes(lights_.rows())));
    lighting_.add("light_depths", lights_.depths());
  }
  lighting_.add("light_count", lights_.count());
  lighting_.variants |= services_.programs.variant("has_lights");
  if (lights_.has_rectangles()) lighting_.variants |= services_.programs.variant("has_rectangles");
  return &lighting_;
}

}  // namespace limn::render
