#include "scene/mesh.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>
#include <numeric>
#include <optional>

#include "base/fail.hpp"

namespace limn::scene {
namespace {

/// The unit vector along `vector`, if it has a direction. Doubles keep the squares of very small lengths.
std::optional<glm::vec3> direction_of(glm::dvec3 vector) {
  const double squared = glm::dot(vector, vector);
  if (!std::isnormal(squared)) return std::nullopt;
  return glm::vec3(vector * (1 / std::sqrt(squared)));
}

/// The direction of the part of `vector` that lies across `normal`, unless that part is only rounding error.
std::optional<glm::vec3> direction_across(glm::vec3 vector, glm::vec3 normal) {
  const glm::vec3 across = vector - normal * glm::dot(normal, vector);
  if (glm::dot(across, across) <= 1e-6F * glm::dot(vector, vector)) return std::nullopt;
  return direction_of(across);
}

glm::vec3 any_direction_across(glm::vec3 normal) {
  return *direction_across(std::abs(normal.x) < 0.9F ? glm::vec3(1, 0, 0) : glm::vec3(0, 0, -1), normal);
}

/// The inverse transpose up to a positive factor. Unlike the inverse, it exists for a transform that flattens.
glm::dmat3 normal_matrix(const glm::mat4& transform) {
  const glm::dmat3 linear(transform);
  const glm::dmat3 cofactors(glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]),
                             glm::cross(linear[0], linear[1]));
  return mirrors(transform) ? -cofactors : cofactors;
}

/// Which way an image's right and top lie on the surface.
struct ImageAxes {
  glm::vec3 right{0};
  glm::vec3 up{0};
};

/// For each vertex, the sum over its triangles, in which the larger count for more.
std::vector<ImageAxes> image_axes(const Mesh& mesh) {
  std::vector<ImageAxes> sums(mesh.vertices.size());
  for (size_t first = 0; first < mesh.indices.size(); first += 3) {
    const uint32_t* corners = &mesh.indices[first];
    const Vertex& origin = mesh.vertices[corners[0]];
    const glm::vec3 edge_a = mesh.vertices[corners[1]].position - origin.position;
    const glm::vec3 edge_b = mesh.vertices[corners[2]].position - origin.position;
    const glm::vec2 step_a = mesh.vertices[corners[1]].uv - origin.uv;
    const glm::vec2 step_b = mesh.vertices[corners[2]].uv - origin.uv;
    const float area = step_a.x * step_b.y - step_b.x * step_a.y;
    if (!std::isnormal(area)) continue;
    const float weight = 1 / std::copysign(std::sqrt(std::abs(area)), area);
    const glm::vec3 right = (edge_a * step_b.y - edge_b * step_a.y) * weight;
    const glm::vec3 up = (edge_a * step_b.x - edge_b * step_a.x) * weight;
    for (int corner = 0; corner < 3; ++corner) {
      sums[corners[corner]].right += right;
      sums[corners[corner]].up += up;
    }
  }
  return sums;
}

glm::vec4 tangent_from(const ImageAxes& axes, glm::vec3 normal) {
  const std::optional<glm::vec3> right = direction_across(axes.right, normal);
  if (!right) return {any_direction_across(normal), 1};
  return {*right, glm::dot(glm::cross(normal, *right), axes.up) < 0 ? -1 : 1};
}

}  // namespace

Result<> check_mesh_size(uint64_t vertices, uint64_t indices) {
  if (vertices <= max_vertices && indices <= max_indices) return {};
  return fail("mesh-too-large", "a mesh of {} vertices and {} indices is past the limits of {} and {}", vertices,
              indices, max_vertices, max_indices);
}

bool mirrors(const glm::mat4& transform) { return glm::determinant(glm::dmat3(transform)) < 0; }

void append(Mesh& target, const Mesh& source, const glm::mat4& transform) {
  const auto base = static_cast<uint32_t>(target.vertices.size());
  const bool mirrored = mirrors(transform);
  const glm::dmat3 for_normals = normal_matrix(transform);
  const glm::mat3 for_tangents(transform);
  for (Vertex vertex : source.vertices) {
    vertex.position = transform * glm::vec4(vertex.position, 1);
    vertex.normal = direction_of(for_normals * glm::dvec3(vertex.normal)).value_or(vertex.normal);
    const std::optional<glm::vec3> right = direction_across(for_tangents * glm::vec3(vertex.tangent), vertex.normal);
    vertex.tangent = {right ? *right : any_direction_across(vertex.normal), vertex.tangent.w * (mirrored ? -1.F : 1.F)};
    target.vertices.push_back(vertex);
  }
  for (size_t first = 0; first < source.indices.size(); first += 3) {
    target.indices.push_back(base + source.indices[first]);
    target.indices.push_back(base + source.indices[first + (mirrored ? 2 : 1)]);
    target.indices.push_back(base + source.indices[first + (mirrored ? 1 : 2)]);
  }
}

void separate_triangles(Mesh& mesh) {
  std::vector<Vertex> corners;
  corners.reserve(mesh.indices.size());
  for (const uint32_t index : mesh.indices) corners.push_back(mesh.vertices[index]);
  mesh.vertices = std::move(corners);
  std::iota(mesh.indices.begin(), mesh.indices.end(), 0U);
}

void complete_normals(Mesh& mesh) {
  constexpr glm::vec3 none(0);
  for (Vertex& vertex : mesh.vertices) vertex.normal = direction_of(vertex.normal).value_or(none);
  const auto lacks_normal = [&](const Vertex& vertex) { return vertex.normal == none; };
  if (std::ranges::none_of(mesh.vertices, lacks_normal)) return;

  for (size_t first = 0; first < mesh.indices.size(); first += 3) {
    Vertex& a = mesh.vertices[mesh.indices[first]];
    Vertex& b = mesh.vertices[mesh.indices[first + 1]];
    Vertex& c = mesh.vertices[mesh.indices[first + 2]];
    const glm::dvec3 face = glm::cross(glm::dvec3(b.position - a.position), glm::dvec3(c.position - a.position));
    const glm::vec3 normal = direction_of(face).value_or(none);
    for (Vertex* corner : {&a, &b, &c}) {
      if (lacks_normal(*corner)) corner->normal = normal;
    }
  }
  // What is left belongs to no triangle with any area.
  for (Vertex& vertex : mesh.vertices) {
    if (lacks_normal(vertex)) vertex.normal = {0, 1, 0};
  }
}

void complete_tangents(Mesh& mesh) {
  std::vector<ImageAxes> axes;
  for (size_t i = 0; i < mesh.vertices.size(); ++i) {
    Vertex& vertex = mesh.vertices[i];
    if (const std::optional<glm::vec3> given = direction_across(vertex.tangent, vertex.normal)) {
      vertex.tangent = {*given, vertex.tangent.w < 0 ? -1 : 1};
    } else {
      if (axes.empty()) axes = image_axes(mesh);
      vertex.tangent = tangent_from(axes[i], vertex.normal);
    }
  }
}

}  // namespace limn::scene
