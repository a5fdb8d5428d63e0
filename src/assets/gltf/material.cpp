#include "assets/gltf/material.hpp"

#include <cmath>

namespace limn::assets::gltf {
namespace {

/// Where a slot's texture is named.
struct SlotSource {
  std::string_view group;  ///< An extension, a member of the material, or empty for the material itself.
  std::string_view key;
  bool color = false;
};

/// In the order of `TextureSlot`.
constexpr std::array<SlotSource, texture_slot_count> slot_sources{{
    {"pbrMetallicRoughness", "baseColorTexture", true},
    {"pbrMetallicRoughness", "metallicRoughnessTexture"},
    {"", "normalTexture"},
    {"", "occlusionTexture"},
    {"", "emissiveTexture", true},
    {"KHR_materials_specular", "specularTexture"},
    {"KHR_materials_specular", "specularColorTexture", true},
    {"KHR_materials_clearcoat", "clearcoatTexture"},
    {"KHR_materials_clearcoat", "clearcoatRoughnessTexture"},
    {"KHR_materials_clearcoat", "clearcoatNormalTexture"},
    {"KHR_materials_sheen", "sheenColorTexture", true},
    {"KHR_materials_sheen", "sheenRoughnessTexture"},
    {"KHR_materials_transmission", "transmissionTexture"},
    {"KHR_materials_volume", "thicknessTexture"},
    {"KHR_materials_iridescence", "iridescenceTexture"},
    {"KHR_materials_iridescence", "iridescenceThicknessTexture"},
    {"KHR_materials_anisotropy", "anisotropyTexture"},
}};

Field texture_info(const Field& material, const SlotSource& source) {
  if (source.group.empty()) return material[source.key];
  return (source.group.starts_with("KHR_") ? material.extension(source.group) : material[source.group])[source.key];
}

void read_base(const Field& material, Pbr& read) {
  const Field pbr = material["pbrMetallicRoughness"];
  pbr["baseColorFactor"].read_into(read.color);
  pbr["metallicFactor"].read_into(read.metallic);
  pbr["roughnessFactor"].read_into(read.roughness);
  material["emissiveFactor"].read_into(read.emissive);
  material["normalTexture"]["scale"].read_into(read.normal_scale);
  material["occlusionTexture"]["strength"].read_into(read.occlusion_strength);
  material["alphaCutoff"].read_into(read.alpha_cutoff);
  read.alpha_mode = material["alphaMode"].choice({"OPAQUE", "MASK", "BLEND"}, AlphaMode::opaque);
  read.double_sided = material["doubleSided"].flag();
}

void read_extensions(const Field& extensions, Pbr& read) {
  read.unlit = static_cast<bool>(extensions["KHR_materials_unlit"]);
  read.emissive *= extensions["KHR_materials_emissive_strength"]["emissiveStrength"].number(1);
  extensions["KHR_materials_ior"]["ior"].read_into(read.ior);
  extensions["KHR_materials_transmission"]["transmissionFactor"].read_into(read.transmission);

  const Field specular = extensions["KHR_materials_specular"];
  specular["specularFactor"].read_into(read.specular);
  specular["specularColorFactor"].read_into(read.specular_color);

  const Field clearcoat = extensions["KHR_materials_clearcoat"];
  clearcoat["clearcoatFactor"].read_into(read.clearcoat);
  clearcoat["clearcoatRoughnessFactor"].read_into(read.clearcoat_roughness);
  clearcoat["clearcoatNormalTexture"]["scale"].read_into(read.clearcoat_normal_scale);

  const Field sheen = extensions["KHR_materials_sheen"];
  sheen["sheenColorFactor"].read_into(read.sheen_color);
  sheen["sheenRoughnessFactor"].read_into(read.sheen_roughness);

  const Field volume = extensions["KHR_materials_volume"];
  volume["thicknessFactor"].read_into(read.thickness);
  volume["attenuationDistance"].read_into(read.attenuation_distance);
  volume["attenuationColor"].read_into(read.attenuation_color);

  const Field iridescence = extensions["KHR_materials_iridescence"];
  iridescence["iridescenceFactor"].read_into(read.iridescence);
  iridescence["iridescenceIor"].read_into(read.iridescence_ior);
  iridescence["iridescenceThicknessMinimum"].read_into(read.iridescence_thickness.x);
  iridescence["iridescenceThicknessMaximum"].read_into(read.iridescence_thickness.y);

  const Field anisotropy = extensions["KHR_materials_anisotropy"];
  anisotropy["anisotropyStrength"].read_into(read.anisotropy);
  anisotropy["anisotropyRotation"].read_into(read.anisotropy_rotation);
}

/// Scales, then rotates, then offsets. With v pointing down, a positive angle turns uvs counter-clockwise.
glm::mat3x2 read_uv_transform(const Field& transform) {
  const glm::vec2 scale = transform["scale"].numbers(glm::vec2(1));
  const float angle = transform["rotation"].number(0);
  return {scale.x * glm::vec2(std::cos(angle), -std::sin(angle)), scale.y * glm::vec2(std::sin(angle), std::cos(angle)),
          transform["offset"].numbers(glm::vec2(0))};
}

/// Within a level, and between levels.
std::pair<Filter, std::optional<Filter>> read_filter(const Field& filter) {
  switch (filter.whole(9987)) {
    case 9728: return {Filter::nearest, std::nullopt};
    case 9729: return {Filter::linear, std::nullopt};
    case 9984: return {Filter::nearest, Filter::nearest};
    case 9985: return {Filter::linear, Filter::nearest};
    case 9986: return {Filter::nearest, Filter::linear};
    case 9987: return {Filter::linear, Filter::linear};
    default: filter.refuse("{} is not a filter", filter.whole());
  }
}

Wrap read_wrap(const Field& wrap) {
  switch (wrap.whole(10497)) {
    case 10497: return Wrap::repeat;
    case 33071: return Wrap::clamp;
    case 33648: return Wrap::mirror;
    default: wrap.refuse("{} is not a wrapping mode", wrap.whole());
  }
}

Sampler read_sampler(const Document& document, const Field& index) {
  Sampler read = MaterialTexture().sampler;
  if (!index) return read;
  const Field sampler = document.follow("samplers", index);
  std::tie(read.minify, read.between_mips) = read_filter(sampler["minFilter"]);
  read.mips = read.between_mips.has_value();
  read.filter = read_filter(sampler["magFilter"]).first;
  read.wrap = read_wrap(sampler["wrapS"]);
  read.wrap_v = read_wrap(sampler["wrapT"]);
  return read;
}

/// The index of a texture's image, which may be absent.
Field image_index(const Field& texture) {
  return texture["source"] ? texture["source"] : texture.extension("EXT_texture_webp")["source"];
}

}  // namespace

scene::PrefabMaterial read_material(const Document& document, const Field& material, UseTexture use_texture) {
  scene::PrefabMaterial read{.name = material.name()};
  read_base(material, read.pbr);
  if (const Field extensions = material["extensions"]) read_extensions(extensions, read.pbr);

  std::optional<uint32_t> first_uv_set;
  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    const Field info = texture_info(material, slot_sources[slot]);
    if (!info) continue;
    const Field texture = document.follow("textures", info["index"]);
    if (!image_index(texture)) continue;
    const Field transform = info.extension("KHR_texture_transform");
    const auto uv_set = static_cast<uint32_t>(transform["texCoord"].whole(info["texCoord"].whole(0)));
    if (!first_uv_set) first_uv_set = uv_set;
    const bool beyond_parts = slot < base_slot_count && uv_set != first_uv_set;
    const Picture picture = use_texture({info, image_index(texture), slot_sources[slot].color, beyond_parts});
    if (!picture) continue;
    read.textures[slot] = {picture, uv_set, read_uv_transform(transform), read_sampler(document, texture["sampler"])};
  }
  for (MaterialTexture& texture : read.textures) {
    if (!texture.picture) texture.uv_set = first_uv_set.value_or(0);
  }
  return read;
}

}  // namespace limn::assets::gltf
