#include "render/material_records.hpp"

#include <glm/exponential.hpp>

#include "render/finite.hpp"
#include "scene/tables.hpp"

namespace limn::render {
namespace {

enum class Flag : uint8_t {
  placed_maps = texture_slot_count,
  masked,
  blended,
  unlit,
  specular,
  clearcoat,
  sheen,
  transmission,
  iridescence,
  anisotropy,
};

constexpr auto flag_names = std::to_array<std::string_view>({
    "has_color_map",
    "has_metallic_roughness_map",
    "has_normal_map",
    "has_occlusion_map",
    "has_emissive_map",
    "has_specular_map",
    "has_specular_color_map",
    "has_clearcoat_map",
    "has_clearcoat_roughness_map",
    "has_clearcoat_normal_map",
    "has_sheen_color_map",
    "has_sheen_roughness_map",
    "has_transmission_map",
    "has_thickness_map",
    "has_iridescence_map",
    "has_iridescence_thickness_map",
    "has_anisotropy_map",
    "placed_maps",
    "masked",
    "blended",
    "unlit",
    "has_specular",
    "has_clearcoat",
    "has_sheen",
    "has_transmission",
    "has_iridescence",
    "has_anisotropy",
});
static_assert(flag_names.size() == static_cast<size_t>(Flag::anisotropy) + 1);

template <class... Flags>
constexpr uint64_t bits(Flags... flags) {
  return ((uint64_t{1} << static_cast<uint8_t>(flags)) | ...);
}

/// The layers that it has, with all the textures that those could use.
uint64_t possible_flags(const Pbr& pbr) {
  using enum TextureSlot;
  if (pbr.unlit) return bits(Flag::unlit, color);
  uint64_t flags = bits(color, metallic_roughness, normal, occlusion, emissive, specular, specular_color);
  if (pbr.ior != Pbr{}.ior || pbr.specular != 1 || pbr.specular_color != glm::vec3(1)) flags |= bits(Flag::specular);
  if (pbr.clearcoat > 0) flags |= bits(Flag::clearcoat, clearcoat, clearcoat_roughness, clearcoat_normal);
  if (pbr.sheen_color != glm::vec3(0)) flags |= bits(Flag::sheen, sheen_color, sheen_roughness);
  if (pbr.transmission > 0) flags |= bits(Flag::transmission, transmission, thickness);
  if (pbr.iridescence > 0) flags |= bits(Flag::iridescence, iridescence, iridescence_thickness);
  if (pbr.anisotropy > 0) flags |= bits(Flag::anisotropy, anisotropy);
  return flags;
}

/// How fast each channel is lost with distance.
glm::vec3 absorption(const Pbr& pbr) {
  if (!(pbr.attenuation_distance > 0)) return glm::vec3(0);
  return within(-glm::log(within(pbr.attenuation_color, 1e-20F)) / pbr.attenuation_distance, 0, vast);
}

/// glTF has 0 stand for an infinite index.
float index_of_refraction(float ior) {
  constexpr float most = 1e6F;
  return ior == 0 ? most : within(ior, 1, most);
}

}  // namespace

void pack_material(const scene::MaterialState& material, const ExtraLayers& layers,
                   std::span<glm::vec4, material_rows> rows) {
  const Pbr& pbr = material.pbr;
  const float turn = finite(pbr.anisotropy_rotation);
  rows[0] = {within(glm::vec3(pbr.color), 0, vast), within(pbr.color.a)};
  rows[1] = {within(pbr.emissive, 0, vast), finite(pbr.alpha_cutoff)};
  rows[2] = {within(pbr.metallic), within(pbr.roughness), finite(pbr.normal_scale), within(pbr.occlusion_strength)};
  rows[3] = {within(pbr.specular_color, 0, vast), within(pbr.specular)};
  rows[4] = {within(pbr.clearcoat), within(pbr.clearcoat_roughness), finite(pbr.clearcoat_normal_scale),
             index_of_refraction(pbr.ior)};
  rows[5] = {within(pbr.sheen_color), within(pbr.sheen_roughness)};
  rows[6] = {absorption(pbr), within(pbr.thickness, 0, vast)};
  rows[7] = {within(pbr.iridescence), index_of_refraction(pbr.iridescence_ior),
             within(pbr.iridescence_thickness.x, 0, 1e6F), within(pbr.iridescence_thickness.y, 0, 1e6F)};
  rows[8] = {std::cos(turn), std::sin(turn), within(pbr.anisotropy), within(pbr.transmission)};

  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    const MaterialTexture& texture = material.textures[slot];
    const glm::mat3x2& to = texture.uv_transform;
    const Wrap wrap = texture.sampler.wrap;
    const int layer_and_wraps =
        layers[slot] * 16 + static_cast<int>(texture.sampler.wrap_v.value_or(wrap)) * 4 + static_cast<int>(wrap);
    rows[factor_rows + 2 * slot] = {finite(glm::vec3(to[0].x, to[1].x, to[2].x)), texture.uv_set};
    rows[factor_rows + 2 * slot + 1] = {finite(glm::vec3(to[0].y, to[1].y, to[2].y)), layer_and_wraps};
  }
}

uint64_t material_flags(const scene::MaterialState& material) {
  uint64_t flags = possible_flags(material.pbr);
  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    const MaterialTexture& texture = material.textures[slot];
    if (!texture.picture) flags &= ~bits(slot);
    const bool placed = texture.uv_set != 0 || texture.uv_transform != glm::mat3x2(1);
    if (placed && (flags & bits(slot)) != 0) flags |= bits(Flag::placed_maps);
  }
  if (material.pbr.alpha_mode == AlphaMode::mask) flags |= bits(Flag::masked);
  if (material.pbr.alpha_mode == AlphaMode::blend) flags |= bits(Flag::blended);
  return flags;
}

std::span<const std::string_view> material_flag_names() { return flag_names; }

}  // namespace limn::render
