#include "scene/geometry.hpp"

#include <algorithm>
#include <glm/matrix.hpp>

#include "base/fail.hpp"
#include "scene/directions.hpp"

namespace limn::scene {
namespace {

/// The inverse transpose up to a positive factor. Unlike the inverse, it exists for a transform that flattens.
glm::dmat3 normal_matrix(const glm::mat4& transform) {
  const glm::dmat3 linear(transform);
  const glm::dmat3 cofactors(glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]),
                             glm::cross(linear[0], linear[1]));
  return mirrors(transform) ? -cofactors : cofactors;
}

}  // namespace

Result<> check_mesh_size(uint64_t vertices, uint64_t indices) {
  if (vertices <= max_vertices && indices <= max_indices) return {};
  return fail("mesh-too-large", "a mesh of {} vertices and {} indices is past the limits of {} and {}", vertices,
              indices, max_vertices, max_indices);
}

bool mirrors(const glm::mat4& transform) { return glm::determinant(glm::dmat3(transform)) < 0; }

Placement::Placement(const glm::mat4& transform)
    : transform_(transform), for_normals_(normal_matrix(transform)), mirrored_(mirrors(transform)) {}

Vertex Placement::operator()(Vertex vertex) const {
  vertex.position = transform_ * glm::vec4(vertex.position, 1);
  vertex.normal = direction_of(for_normals_ * glm::dvec3(vertex.normal)).value_or(vertex.normal);
  const auto right = direction_across(glm::mat3(transform_) * glm::vec3(vertex.tangent), vertex.normal);
  vertex.tangent = {right ? *right : any_direction_across(vertex.normal), vertex.tangent.w * (mirrored_ ? -1.F : 1.F)};
  return vertex;
}

void reverse_winding(std::span<uint32_t> indices) {
  for (size_t first = 0; first < indices.size(); first += 3) std::swap(indices[first + 1], indices[first + 2]);
}

void append(Geometry& target, const Geometry& source, const glm::mat4& transform) {
  const auto base = static_cast<uint32_t>(target.vertices.size());
  const Placement place(transform);
  for (const Vertex& vertex : source.vertices) target.vertices.push_back(place(vertex));
  for (const uint32_t index : source.indices) target.indices.push_back(base + index);
  if (place.mirrored()) reverse_winding(std::span(target.indices).last(source.indices.size()));
}

Box bounds(const Geometry& mesh) {
  Box box;
  for (const Vertex& vertex : mesh.vertices) box.include(vertex.position);
  return box;
}

void complete_normals(Geometry& mesh) {
  constexpr glm::vec3 none(0);
  for (Vertex& vertex : mesh.vertices) vertex.normal = direction_of(vertex.normal).value_or(none);
  const auto lacks_normal = [&](const Vertex& vertex) { return vertex.normal == none; };
  if (std::ranges::none_of(mesh.vertices, lacks_normal)) return;

  for (size_t first = 0; first < mesh.indices.size(); first += 3) {
    Vertex& a = mesh.vertices[mesh.indices[first]];
    Vertex& b = mesh.vertices[mesh.indices[first + 1]];
    Vertex& c = mesh.vertices[mesh.indices[first + 2]];
    const glm::vec3 normal = face_normal(a.position, b.position, c.position).value_or(none);
    for (Vertex* corner : {&a, &b, &c}) {
      if (lacks_normal(*corner)) corner->normal = normal;
    }
  }
  // What is left belongs to no triangle with any area.
  for (Vertex& vertex : mesh.vertices) {
    if (lacks_normal(vertex)) vertex.normal = {0, 1, 0};
  }
}

}  // namespace limn::scene
