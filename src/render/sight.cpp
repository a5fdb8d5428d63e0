#include "render/sight.hpp"

#include "render/environment.hpp"
#include "render/services.hpp"

namespace limn::render {

Sight::Sight(Services& services)
    : services_(services),
      selection_(services),
      light_rows_(services, "lights", TextureFormat::rgba32uint),
      lighting_(services.graph) {}

void Sight::cull(const Mirror& mirror, const Lens& lens, uint32_t layers) {
  mirror_ = &mirror;
  lens_ = &lens;
  layers_ = layers;
  is_lit_ = false;
  selection_.cull(mirror, Frustum(lens.view_projection), layers);
}

Result<> Sight::draw_shadows(Scopes /*view*/) {
  is_lit_ = false;
  return succeed();
}

Result<const Inputs*> Sight::lighting(Environment& environment) {
  if (std::exchange(is_lit_, true)) return &lighting_;
  const scene::Tables& tables = mirror_->tables();
  lighting_.clear();
  LIMN_TRY(environment.supply(tables.sky, lighting_));

  lights_.clear();
  for (const scene::PlacedLight& light : tables.lights) {
    if ((light.layers & layers_) != 0) lights_.add(light);
  }
  if (lights_.count() == 0) return &lighting_;
  lights_.bin(lens_->view, lens_->view_projection);
  lighting_.add("lights", light_rows_.fill(std::as_bytes(lights_.rows())));
  lighting_.add("light_count", lights_.count());
  lighting_.add("light_depths", lights_.depths());
  lighting_.variants |= services_.programs.variant("has_lights");
  if (lights_.has_rectangles()) lighting_.variants |= services_.programs.variant("has_rectangles");
  return &lighting_;
}

}  // namespace limn::render
