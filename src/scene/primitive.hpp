#pragma once

#include <glm/ext/vector_uint4_sized.hpp>
#include <span>
#include <vector>

#include "scene/geometry.hpp"
#include "scene/transform.hpp"

namespace limn::scene {

/// Each is a list, and its value is the number of indices to an item.
enum class Topology : uint8_t { points = 1, lines = 2, triangles = 3 };

/// The weights fall and add up to 1. A joint of no weight is 0.
struct Influences {
  glm::u16vec4 joints{0};  ///< Into `Skin::joints`.
  glm::vec4 weights{1, 0, 0, 0};
};

/// What a weight of 1 adds to each vertex. A list is empty if it would add nothing.
struct MorphTarget {
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<glm::vec3> tangents;
  Box reach{glm::vec3(0), glm::vec3(0)};  ///< Around `positions` and the origin.
};

struct VariantMaterial {
  uint32_t variant;
  uint32_t material;

  bool operator==(const VariantMaterial&) const = default;
};

/// Around the vertices that a joint moves, before it does.
struct JointSphere {
  uint32_t joint;
  Sphere sphere;
};

/// What one draw shows. Each list of values for vertices is either empty or as long as `geometry.vertices`.
struct Primitive {
  Topology topology = Topology::triangles;
  /// The indices follow `topology`. Points and lines may have normals and tangents of zero, and are then not lit.
  Geometry geometry;
  std::vector<std::vector<glm::vec2>> more_uvs;  ///< The sets from 1 on. One that is absent reads as zero.
  std::vector<Influences> influences;
  std::vector<MorphTarget> targets;
  Box bounds;     ///< Before morphing and skinning.
  Sphere sphere;  ///< Likewise.
  std::vector<JointSphere> joint_spheres;
  uint32_t material = 0;
  std::vector<VariantMaterial> variant_materials;  ///< Any other variant keeps `material`.
};

/// Works out `bounds`, `sphere` and `joint_spheres`.
void measure(Primitive& primitive);

/// How far a weight for each target can move a vertex.
float morph_reach(const Primitive& primitive, std::span<const float> weights);

/// Around the vertices as the joints place them, after they have moved by up to `reach`.
Sphere skinned_sphere(const Primitive& primitive, std::span<const Affine> joints, float reach);

/// The memory that one vertex takes, in all lists.
size_t bytes_per_vertex(const Primitive& primitive);

/// Exchanges the vertices' `uv` with a set of `more_uvs`. Set 0 is `uv` itself, and an absent one leaves it zero.
void swap_uvs(Primitive& primitive, uint32_t set);

/// Gives each triangle three vertices of its own that face as it does, under each morph target too.
void make_flat(Primitive& primitive);

/// Lengthens the other lists to match vertices that were added as copies of `sources`.
void follow_copies(Primitive& primitive, std::span<const uint32_t> sources);

/// Where a vertex is under a pose, which is given as for `pose`.
glm::vec3 posed_position(const Primitive& primitive, size_t vertex, std::span<const float> weights,
                         std::span<const glm::mat4> joints);

/// Triangles as they are with a weight for each target, and then a matrix for each joint. Either may be empty.
Geometry pose(const Primitive& primitive, std::span<const float> weights, std::span<const glm::mat4> joints);

}  // namespace limn::scene
