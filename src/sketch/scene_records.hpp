#pragma once

#include <cstring>
#include <glm/mat3x2.hpp>
#include <glm/mat4x4.hpp>

#include "blueprint/features.hpp"
#include "limn/camera.hpp"
#include "limn/light.hpp"
#include "limn/material.hpp"
#include "sketch/records.hpp"
#include "vm/heap.hpp"

// Each has the words of the struct in std/{mesh,camera,scene}.limn that it is named after. Where the renderer has an
// infinity, these have zero.
namespace limn::sketch {

struct MaterialRecord {
  glm::vec4 color;
  glm::vec3 emissive;
  float metallic;
  float roughness;
  float normal_scale;
  float occlusion_strength;
  float alpha_cutoff;  ///< Zero unless the material is masked.
  Word blended;
  Word double_sided;
  Word unlit;
  float ior;
  float specular;
  glm::vec3 specular_color;
  float clearcoat;
  float clearcoat_roughness;
  float clearcoat_normal_scale;
  glm::vec3 sheen_color;
  float sheen_roughness;
  float transmission;
  float thickness;
  float attenuation_distance;
  glm::vec3 attenuation_color;
  float iridescence;
  float iridescence_ior;
  glm::vec2 iridescence_thickness;
  float anisotropy;
  float anisotropy_rotation;
  std::array<Ref, texture_slot_count> textures;
  std::array<glm::mat3x2, texture_slot_count> uv_transforms;
  Ref name;
  CallRecord surface;
};
/// The members before the textures.
inline constexpr uint32_t material_factor_count = 27;
inline constexpr uint32_t material_surface_member = material_factor_count + 2 * texture_slot_count + 1;

struct PartRecord {
  Ref mesh;
  glm::mat4 transform;
  Ref material;
};

struct CameraRecord {
  glm::mat4 view;
  float fov;
  float height;
  float near;
  float far;
  Word layers;
  glm::mat4 projection;
  glm::vec4 clip;
};

struct ModelCameraRecord {
  Ref name;
  CameraRecord camera;
};

struct AnimationRecord {
  Ref name;
  float duration;
};

struct ModelRecord {
  glm::vec3 low;
  glm::vec3 high;
  Ref materials;
  Ref animations;
  Ref cameras;
  Ref variants;
  Ref scenes;
  Ref made_parts;  ///< Empty until they are asked for.
};

struct LightRecord {
  Word kind;  ///< Zero for none, or one more than a `LightKind`.
  glm::vec3 color;
  float intensity;
  float range;
  float inner_angle;
  float outer_angle;
  glm::vec2 size;
  Word shadows;
};

enum class NodeMember : Word {
  position,
  rotation,
  scale,
  direction,
  visible,
  layers,
  casts_shadows,
  material,
  light,
  name
};

struct NodeRecord {
  glm::vec3 position;
  glm::vec4 rotation;
  glm::vec3 scale;
  glm::vec3 direction;
  Word visible;
  Word layers;
  Word casts_shadows;
  Ref material;
  LightRecord light;
  Ref name;
};

struct SceneRecord {
  struct {
    Ref texture;
    float intensity;
    float rotation;
    Word visible;
  } environment;
  glm::vec4 background;
  Ref root;
};

struct HitRecord {
  Ref node;
  glm::vec3 position;
  glm::vec3 normal;
  float distance;
};

Pbr pbr_of(const MaterialRecord& record);
/// It has no textures.
MaterialRecord record_of(const Pbr& pbr);
Camera camera_of(const CameraRecord& record);
CameraRecord record_of(const Camera& camera);
std::optional<Light> light_of(const LightRecord& record);
LightRecord record_of(const std::optional<Light>& light);

/// The contents of a `@reference struct`.
template <class Record>
Record read_box(vm::Heap& heap, Ref box) {
  return record_at<Record>(heap.list(box).data());
}

template <class Record>
void write_box(vm::Heap& heap, Ref box, const Record& record) {
  std::memcpy(heap.list(box).data(), &record, sizeof record);
}

}  // namespace limn::sketch
