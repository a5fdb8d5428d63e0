#pragma once

#include <cstdint>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <span>
#include <vector>

#include "limn/result.hpp"
#include "scene/box.hpp"

namespace limn::scene {

inline constexpr uint64_t max_vertices = uint64_t{1} << 25U;
inline constexpr uint64_t max_indices = uint64_t{1} << 28U;

/// As in glTF, the origin of `uv` is an image's top left. The tangent points to the image's right, and
/// `cross(normal, tangent.xyz) * tangent.w` to its top.
struct Vertex {
  glm::vec3 position{0};
  glm::vec3 normal{0};
  glm::vec4 tangent{0};
  glm::vec2 uv{0};
  glm::vec4 color{1};
};

/// A list of triangles whose front faces wind counter-clockwise. Every index is in range.
struct Mesh {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;
};

/// Refuses a mesh of this size before it is built.
Result<> check_mesh_size(uint64_t vertices, uint64_t indices);

/// Whether the transform turns shapes into their mirror images.
bool mirrors(const glm::mat4& transform);

/// Moves vertices by a transform, keeping their normals and tangents at unit length and across each other.
class Placement {
 public:
  explicit Placement(const glm::mat4& transform);

  Vertex operator()(Vertex vertex) const;
  bool mirrored() const { return mirrored_; }

 private:
  glm::mat4 transform_;
  glm::dmat3 for_normals_;
  bool mirrored_;
};

/// Turns each triangle to face the other way.
void reverse_winding(std::span<uint32_t> indices);

/// Adds `source` as `transform` places it. Front faces stay in front under a mirror.
void append(Mesh& target, const Mesh& source, const glm::mat4& transform);

Box bounds(const Mesh& mesh);

/// Brings normals to unit length. A vertex whose normal has no direction takes that of a triangle that it is part of.
void complete_normals(Mesh& mesh);

}  // namespace limn::scene
