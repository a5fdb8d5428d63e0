#include "scene/shapes.hpp"

#include <cmath>
#include <glm/geometric.hpp>
#include <initializer_list>
#include <numbers>

#include "base/fail.hpp"
#include "base/function_ref.hpp"

namespace limn::scene {
namespace {

Result<> check_sizes(std::string_view shape, std::initializer_list<float> sizes) {
  for (const float size : sizes) {
    if (size > 0 && std::isfinite(size)) continue;
    return fail("bad-shape", "the size of a {} must be finite and above 0, not {}", shape, size);
  }
  return {};
}

Result<> check_segments(std::string_view shape, glm::ivec2 segments, glm::ivec2 fewest) {
  if (segments.x >= fewest.x && segments.y >= fewest.y && segments.x <= max_segments && segments.y <= max_segments) {
    return {};
  }
  return fail("bad-shape", "a {} takes from {} by {} to {} by {} segments, not {} by {}", shape, fewest.x, fewest.y,
              max_segments, max_segments, segments.x, segments.y);
}

/// The cosine and sine. They are exact at quarter turns, so seams close and poles are points.
glm::vec2 on_circle(float turns) {
  const auto exact = [](double value) { return std::abs(value) < 1e-12 ? 0.F : static_cast<float>(value); };
  const double angle = 2 * std::numbers::pi * turns;
  return {exact(std::cos(angle)), exact(std::sin(angle))};
}

/// Adds a grid of triangles, less those that have collapsed to lines.
void add_surface(Geometry& mesh, glm::ivec2 segments, FunctionRef<Vertex(glm::vec2 uv)> vertex_at) {
  const auto first = static_cast<uint32_t>(mesh.vertices.size());
  for (int row = 0; row <= segments.y; ++row) {
    for (int column = 0; column <= segments.x; ++column) {
      mesh.vertices.push_back(vertex_at(glm::vec2(column, row) / glm::vec2(segments)));
    }
  }
  const auto apart = [&](uint32_t a, uint32_t b) { return mesh.vertices[a].position != mesh.vertices[b].position; };
  for (int row = 0; row < segments.y; ++row) {
    for (int column = 0; column < segments.x; ++column) {
      const uint32_t top = first + row * (segments.x + 1) + column;
      const uint32_t bottom = top + segments.x + 1;
      if (apart(top, top + 1)) mesh.indices.insert(mesh.indices.end(), {top, bottom, top + 1});
      if (apart(bottom, bottom + 1)) mesh.indices.insert(mesh.indices.end(), {top + 1, bottom, bottom + 1});
    }
  }
}

/// Adds one face of a box with these edges.
void add_face(Geometry& mesh, glm::vec3 edges, glm::vec3 normal, glm::vec3 right, glm::ivec2 segments) {
  const glm::vec3 up = glm::cross(normal, right);
  add_surface(mesh, segments, [&](glm::vec2 uv) {
    return Vertex{edges * (normal * 0.5F + right * (uv.x - 0.5F) + up * (0.5F - uv.y)), normal, {right, 1}, uv};
  });
}

/// Sweeps an arc around the y axis. The arc is centred on the outermost point of its circle, and runs downwards.
Geometry revolve(float ring_radius, float arc_radius, float arc_turns, glm::ivec2 segments) {
  Geometry mesh;
  add_surface(mesh, segments, [&](glm::vec2 uv) {
    const glm::vec2 around = on_circle(uv.x - 0.5F);
    const glm::vec2 along = on_circle((0.5F - uv.y) * arc_turns);
    const glm::vec3 outward(around.y, 0, around.x);
    const glm::vec3 normal = outward * along.x + glm::vec3(0, along.y, 0);
    return Vertex{outward * ring_radius + normal * arc_radius, normal, {around.x, 0, -around.y, 1}, uv};
  });
  return mesh;
}

}  // namespace

Result<Geometry> make_cube(glm::vec3 edges) {
  LIMN_TRY(check_sizes("cube", {edges.x, edges.y, edges.z}));
  Geometry mesh;
  for (const float side : {1.F, -1.F}) {
    add_face(mesh, edges, {side, 0, 0}, {0, 0, -side}, {1, 1});
    add_face(mesh, edges, {0, side, 0}, {1, 0, 0}, {1, 1});
    add_face(mesh, edges, {0, 0, side}, {side, 0, 0}, {1, 1});
  }
  return mesh;
}

Result<Geometry> make_sphere(float radius, glm::ivec2 segments) {
  LIMN_TRY(check_sizes("sphere", {radius}));
  LIMN_TRY(check_segments("sphere", segments, {3, 2}));
  return revolve(0, radius, 0.5F, segments);
}

Result<Geometry> make_plane(glm::vec2 extent, glm::ivec2 segments) {
  LIMN_TRY(check_sizes("plane", {extent.x, extent.y}));
  LIMN_TRY(check_segments("plane", segments, {1, 1}));
  Geometry mesh;
  add_face(mesh, {extent.x, 0, extent.y}, {0, 1, 0}, {1, 0, 0}, segments);
  return mesh;
}

Result<Geometry> make_torus(float ring_radius, float tube_radius, glm::ivec2 segments) {
  LIMN_TRY(check_sizes("torus", {ring_radius, tube_radius}));
  LIMN_TRY(check_segments("torus", segments, {3, 3}));
  return revolve(ring_radius, tube_radius, 1, segments);
}

}  // namespace limn::scene
