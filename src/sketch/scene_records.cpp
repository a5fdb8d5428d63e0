#include "sketch/scene_records.hpp"

#include <cmath>

namespace limn::sketch {
namespace {

float zero_as_endless(float value) { return value == 0 ? std::numeric_limits<float>::infinity() : value; }
float endless_as_zero(float value) { return std::isinf(value) ? 0 : value; }

/// Those that a material and its record have alike.
void copy_factors(const auto& from, auto& to) {
  const auto factors = [](auto& m) {
    return std::tie(m.color, m.emissive, m.metallic, m.roughness, m.normal_scale, m.occlusion_strength, m.double_sided,
                    m.unlit, m.ior, m.specular, m.specular_color, m.clearcoat, m.clearcoat_roughness,
                    m.clearcoat_normal_scale, m.sheen_color, m.sheen_roughness, m.transmission, m.thickness,
                    m.attenuation_color, m.iridescence, m.iridescence_ior, m.iridescence_thickness, m.anisotropy,
                    m.anisotropy_rotation);
  };
  factors(to) = factors(from);
}

}  // namespace

Pbr pbr_of(const MaterialRecord& record) {
  using enum AlphaMode;
  Pbr pbr{.alpha_mode = record.blended != 0 ? blend : (record.alpha_cutoff > 0 ? mask : opaque),
          .alpha_cutoff = record.alpha_cutoff,
          .attenuation_distance = zero_as_endless(record.attenuation_distance)};
  copy_factors(record, pbr);
  return pbr;
}

MaterialRecord record_of(const Pbr& pbr) {
  MaterialRecord record{.alpha_cutoff = pbr.alpha_mode == AlphaMode::mask ? pbr.alpha_cutoff : 0,
                        .blended = pbr.alpha_mode == AlphaMode::blend,
                        .attenuation_distance = endless_as_zero(pbr.attenuation_distance)};
  copy_factors(pbr, record);
  record.uv_transforms.fill(glm::mat3x2(1));
  return record;
}

Camera camera_of(const CameraRecord& record) {
  const bool projects = record.projection != glm::mat4(0);
  return {record.view,
          record.fov,
          record.height,
          record.near,
          zero_as_endless(record.far),
          projects ? std::optional(record.projection) : std::nullopt,
          record.layers,
          record.clip != glm::vec4(0) ? std::optional(record.clip) : std::nullopt};
}

CameraRecord record_of(const Camera& camera) {
  return {camera.view,
          camera.fov,
          camera.height,
          camera.near,
          endless_as_zero(camera.far),
          camera.layers,
          camera.projection.value_or(glm::mat4(0)),
          camera.clip.value_or(glm::vec4(0))};
}

std::optional<Light> light_of(const LightRecord& record) {
  if (record.kind == 0) return std::nullopt;
  return Light{static_cast<LightKind>(record.kind - 1),
               record.color,
               record.intensity,
               zero_as_endless(record.range),
               record.inner_angle,
               record.outer_angle,
               record.size,
               record.shadows != 0};
}

LightRecord record_of(const std::optional<Light>& light) {
  const Light own = light.value_or(Light());
  return {light ? static_cast<Word>(own.kind) + 1 : 0,
          own.color,
          own.intensity,
          endless_as_zero(own.range),
          own.inner_angle,
          own.outer_angle,
          own.size,
          own.shadows};
}

}  // namespace limn::sketch
