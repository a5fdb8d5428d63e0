#include "assets/gltf/material.hpp"

#include <cmath>

namespace limn::assets::gltf {
namespace {

using scene::TextureSlot;

scene::AlphaMode read_alpha_mode(const Field& mode) {
  const std::string_view name = mode.text("OPAQUE");
  if (name == "OPAQUE") return scene::AlphaMode::opaque;
  if (name == "MASK") return scene::AlphaMode::mask;
  if (name == "BLEND") return scene::AlphaMode::blend;
  mode.refuse("it must be OPAQUE, MASK or BLEND, not {}", name);
}

scene::Material read_factors(const Field& material) {
  const Field pbr = material["pbrMetallicRoughness"];
  const scene::Material defaults;
  return {.color = pbr["baseColorFactor"].numbers(defaults.color),
          .emissive = material["emissiveFactor"].numbers(defaults.emissive),
          .metallic = pbr["metallicFactor"].number(defaults.metallic),
          .roughness = pbr["roughnessFactor"].number(defaults.roughness),
          .normal_scale = material["normalTexture"]["scale"].number(defaults.normal_scale),
          .occlusion_strength = material["occlusionTexture"]["strength"].number(defaults.occlusion_strength),
          .alpha_mode = read_alpha_mode(material["alphaMode"]),
          .alpha_cutoff = material["alphaCutoff"].number(defaults.alpha_cutoff),
          .double_sided = material["doubleSided"].flag()};
}

/// Scales, then rotates, then offsets. With v pointing down, a positive angle turns uvs counter-clockwise.
glm::mat3x2 read_uv_transform(const Field& transform) {
  const glm::vec2 scale = transform["scale"].numbers(glm::vec2(1));
  const float angle = transform["rotation"].number(0);
  return {scale.x * glm::vec2(std::cos(angle), -std::sin(angle)), scale.y * glm::vec2(std::sin(angle), std::cos(angle)),
          transform["offset"].numbers(glm::vec2(0))};
}

/// The index of a texture's image, which may be absent.
Field image_index(const Field& texture) {
  return texture["source"] ? texture["source"] : texture.extension("EXT_texture_webp")["source"];
}

}  // namespace

ReadMaterial read_material(const Document& document, const Field& material, UseImage use_image) {
  ReadMaterial read{read_factors(material)};
  bool first = true;
  const auto read_texture = [&](TextureSlot slot, const Field& info) {
    if (!info) return;
    const Field image = image_index(document.follow("textures", info["index"]));
    if (!image) return;
    const Field transform = info.extension("KHR_texture_transform");
    const uint64_t uv_set = transform["texCoord"].whole(info["texCoord"].whole(0));
    if (std::exchange(first, false)) read.uv_set = uv_set;
    if (uv_set != read.uv_set) return read.left_out.push_back(info);
    const bool color = slot == TextureSlot::color || slot == TextureSlot::emissive;
    read.material.textures[static_cast<size_t>(slot)] = {use_image(document.follow("images", image), color),
                                                         read_uv_transform(transform)};
  };
  read_texture(TextureSlot::color, material["pbrMetallicRoughness"]["baseColorTexture"]);
  read_texture(TextureSlot::metallic_roughness, material["pbrMetallicRoughness"]["metallicRoughnessTexture"]);
  read_texture(TextureSlot::normal, material["normalTexture"]);
  read_texture(TextureSlot::occlusion, material["occlusionTexture"]);
  read_texture(TextureSlot::emissive, material["emissiveTexture"]);
  return read;
}

}  // namespace limn::assets::gltf
