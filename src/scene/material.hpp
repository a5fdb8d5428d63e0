#pragma once

#include <array>
#include <cstdint>
#include <glm/mat3x2.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <limits>
#include <optional>
#include <string>

namespace limn::scene {

/// Each multiplies the factor of its name. The letters are the channels that it is read from.
enum class TextureSlot : uint8_t {
  color,
  metallic_roughness,  ///< B and G.
  normal,
  occlusion,  ///< R.
  emissive,
  specular,  ///< A.
  specular_color,
  clearcoat,            ///< R.
  clearcoat_roughness,  ///< G.
  clearcoat_normal,
  sheen_color,
  sheen_roughness,        ///< A.
  transmission,           ///< R.
  thickness,              ///< G.
  iridescence,            ///< R.
  iridescence_thickness,  ///< G, which chooses between the least and the most.
  anisotropy,             ///< RG is a direction in tangent space, and B the strength.
};
/// Those that need no extension come first.
inline constexpr size_t base_slot_count = static_cast<size_t>(TextureSlot::emissive) + 1;
inline constexpr size_t texture_slot_count = static_cast<size_t>(TextureSlot::anisotropy) + 1;

enum class Filter : uint8_t { nearest, linear };
enum class Wrap : uint8_t { repeat, clamp, mirror };

struct Sampler {
  Filter magnify = Filter::linear;
  Filter minify = Filter::linear;
  std::optional<Filter> mips = Filter::linear;  ///< With none, only the largest level is read.
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;

  bool operator==(const Sampler&) const = default;
};

struct MaterialTexture {
  std::optional<uint32_t> image;  ///< Its samples are linear colour in a colour's slot, and as stored in any other.
  uint32_t uv_set = 0;            ///< An empty slot has that of the material's first texture.
  glm::mat3x2 uv_transform{1};    ///< Multiplies `(u, v, 1)`.
  Sampler sampler;
};

enum class AlphaMode : uint8_t { opaque, mask, blend };

/// glTF's metallic-roughness material and its extensions, with their defaults, which turn each extension off.
struct Material {
  std::string name;
  glm::vec4 color{1};
  glm::vec3 emissive{0};  ///< Times its strength.
  float metallic = 1;
  float roughness = 1;
  float normal_scale = 1;
  float occlusion_strength = 1;
  AlphaMode alpha_mode = AlphaMode::opaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = false;
  bool unlit = false;
  float ior = 1.5F;
  float specular = 1;
  glm::vec3 specular_color{1};
  float clearcoat = 0;
  float clearcoat_roughness = 0;
  float clearcoat_normal_scale = 1;
  glm::vec3 sheen_color{0};
  float sheen_roughness = 0;
  float transmission = 0;
  float thickness = 0;                                                  ///< In the mesh's units.
  float attenuation_distance = std::numeric_limits<float>::infinity();  ///< In the world's.
  glm::vec3 attenuation_color{1};
  float iridescence = 0;
  float iridescence_ior = 1.3F;
  glm::vec2 iridescence_thickness{100, 400};  ///< The least and the most, in nanometres.
  float anisotropy = 0;
  float anisotropy_rotation = 0;  ///< Radians from the tangent towards the bitangent.
  std::array<MaterialTexture, texture_slot_count> textures;

  const MaterialTexture& texture(TextureSlot slot) const { return textures[static_cast<size_t>(slot)]; }
};

}  // namespace limn::scene
