#include "scene/mesh.hpp"

#include "base/fail.hpp"
#include "scene/shapes.hpp"
#include "scene/tables.hpp"
#include "scene/tangents.hpp"

namespace limn {

Mesh scene::make_mesh(Geometry geometry) {
  auto primitive = std::make_shared<Primitive>(Primitive{.geometry = std::move(geometry)});
  measure(*primitive);
  return Access::wrap<Mesh>(std::move(primitive));
}

Result<Mesh> Mesh::create(std::span<const Vertex> vertices, std::span<const uint32_t> indices) {
  LIMN_TRY(scene::check_mesh_size(vertices.size(), indices.size()));
  if (indices.empty() || indices.size() % 3 != 0) {
    return fail("bad-mesh", "a mesh is one or more triangles of 3 indices each, and this has {}", indices.size());
  }
  if (const uint32_t last = std::ranges::max(indices); last >= vertices.size()) {
    return fail("bad-mesh", "an index is {}, but there are only {} vertices", last, vertices.size());
  }
  for (size_t i = 0; i < vertices.size(); ++i) {
    if (!scene::is_finite(vertices[i].position)) return fail("bad-mesh", "the position of vertex {} is not finite", i);
  }
  scene::Geometry geometry{{vertices.begin(), vertices.end()}, {indices.begin(), indices.end()}};
  scene::complete_normals(geometry);
  LIMN_TRY(scene::complete_tangents(geometry));
  return scene::make_mesh(std::move(geometry));
}

Result<Mesh> Mesh::cube(glm::vec3 size) { return scene::make_cube(size).map(scene::make_mesh); }

Result<Mesh> Mesh::sphere(float radius, int segments, int rings) {
  return scene::make_sphere(radius, {segments, rings}).map(scene::make_mesh);
}

Result<Mesh> Mesh::plane(float size, int segments) {
  return scene::make_plane(glm::vec2(size), glm::ivec2(segments)).map(scene::make_mesh);
}

Result<Mesh> Mesh::torus(float radius, float tube, int segments, int sides) {
  return scene::make_torus(radius, tube, {segments, sides}).map(scene::make_mesh);
}

Box Mesh::bounds() const { return state_ ? state_->bounds : Box(); }

}  // namespace limn
