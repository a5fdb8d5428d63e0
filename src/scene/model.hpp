#pragma once

#include <array>
#include <glm/mat3x2.hpp>
#include <optional>
#include <vector>

#include "scene/image.hpp"
#include "scene/mesh.hpp"

namespace limn::scene {

enum class TextureSlot : uint8_t { color, metallic_roughness, normal, occlusion, emissive };
inline constexpr size_t texture_slot_count = static_cast<size_t>(TextureSlot::emissive) + 1;

enum class AlphaMode : uint8_t { opaque, mask, blend };

struct MaterialTexture {
  std::optional<uint32_t> image;  ///< Into `Model::images`.
  glm::mat3x2 uv_transform{1};    ///< Multiplies `(u, v, 1)`.
};

/// glTF's metallic-roughness material, with its defaults.
struct Material {
  glm::vec4 color{1};
  glm::vec3 emissive{0};
  float metallic = 1;
  float roughness = 1;
  float normal_scale = 1;
  float occlusion_strength = 1;
  AlphaMode alpha_mode = AlphaMode::opaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = false;
  std::array<MaterialTexture, texture_slot_count> textures;
};

struct Part {
  uint32_t mesh;
  uint32_t material;
  glm::mat4 transform;
};

struct Model {
  std::vector<Mesh> meshes;
  std::vector<Material> materials;
  std::vector<Image> images;
  std::vector<Part> parts;
};

struct Box {
  glm::vec3 low;
  glm::vec3 high;
};

/// A box around every part as it is placed. The model has at least one.
Box bounds(const Model& model);

/// Gives each mirrored part a mirrored mesh and a transform that does not mirror, so that one cull mode suits all.
void bake_mirrors(Model& model);

/// All parts as one mesh.
Result<Mesh> merge(const Model& model);

}  // namespace limn::scene
