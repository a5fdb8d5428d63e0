#pragma once

#include <cmath>
#include <cstdint>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <span>
#include <vector>

#include "limn/mesh.hpp"

namespace limn::scene {

using limn::Box;
using limn::Vertex;

inline constexpr uint64_t max_vertices = uint64_t{1} << 25U;
inline constexpr uint64_t max_indices = uint64_t{1} << 28U;

/// A list of triangles whose front faces wind counter-clockwise. Every index is in range.
struct Geometry {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;
};

inline bool is_finite(glm::vec3 point) {
  return std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z);
}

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
void append(Geometry& target, const Geometry& source, const glm::mat4& transform);

Box bounds(const Geometry& mesh);

/// Brings normals to unit length. A vertex whose normal has no direction takes that of a triangle that it is part of.
void complete_normals(Geometry& mesh);

}  // namespace limn::scene
