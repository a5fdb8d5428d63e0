#pragma once

#include <glm/mat3x2.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <limits>
#include <memory>
#include <string>

#include "limn/picture.hpp"
#include "limn/values.hpp"

namespace limn {

namespace scene {
struct MaterialState;
}

enum class AlphaMode : uint8_t { opaque, mask, blend };

/// glTF's metallic-roughness material and its extensions, whose defaults turn each extension off.
struct Pbr {
  glm::vec4 color{1};
  glm::vec3 emissive{0};  ///< Times its strength.
  float metallic = 0;
  float roughness = 0.5F;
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
};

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

struct MaterialTexture {
  Picture picture;
  uint32_t uv_set = 0;
  glm::mat3x2 uv_transform{1};  ///< Multiplies `(u, v, 1)`.
  Sampler sampler{.wrap = Wrap::repeat, .anisotropy = 8};
};

/// Copies are the same material, and any number of nodes and scenes can share it.
class Material {
 public:
  Material(const Pbr& pbr = {});
  bool operator==(const Material&) const = default;

  const Pbr& pbr() const;
  void set_pbr(const Pbr& pbr) const;
  const MaterialTexture& texture(TextureSlot slot) const;
  void set_texture(TextureSlot slot, MaterialTexture texture) const;

  /// Names a `@surface` function of the renderer's library, or with an empty name none.
  void set_surface(std::string function) const;
  /// Names the program that draws it in a role, in place of the one that has the role's name.
  void set_program(std::string role, std::string program) const;
  /// Arguments for that function, and uniforms for those programs.
  void set(Values values) const;

 private:
  friend struct scene::Access;
  explicit Material(std::shared_ptr<scene::MaterialState> state) : state_(std::move(state)) {}

  std::shared_ptr<scene::MaterialState> state_;
};

}  // namespace limn
