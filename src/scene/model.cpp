#include "scene/model.hpp"

#include "base/fail.hpp"

namespace limn::scene {
namespace {

/// Past this many placed vertices, `bounds` places each mesh's box and not its vertices.
constexpr uint64_t most_vertices_for_tight_bounds = uint64_t{1} << 22U;

/// The corners of the box around a mesh.
Mesh corners_of(const Mesh& mesh) {
  const Box box = bounds(mesh);
  Mesh corners;
  for (int i = 0; i < 8; ++i)
    corners.vertices.push_back({glm::mix(box.low, box.high, glm::bvec3(i & 1, i & 2, i & 4))});
  return corners;
}

Box bounds_of(const std::vector<Part>& parts, const std::vector<Mesh>& meshes) {
  Box box;
  for (const Part& part : parts) {
    for (const Vertex& vertex : meshes[part.mesh].vertices) box.include(part.transform * glm::vec4(vertex.position, 1));
  }
  return box;
}

struct Counts {
  uint64_t vertices = 0;
  uint64_t indices = 0;
};

Counts placed_counts(const Model& model) {
  Counts counts;
  for (const Part& part : model.parts) {
    counts.vertices += model.meshes[part.mesh].vertices.size();
    counts.indices += model.meshes[part.mesh].indices.size();
  }
  return counts;
}

}  // namespace

Box bounds(const Model& model) {
  if (placed_counts(model).vertices <= most_vertices_for_tight_bounds) return bounds_of(model.parts, model.meshes);
  std::vector<Mesh> boxes;
  boxes.reserve(model.meshes.size());
  for (const Mesh& mesh : model.meshes) boxes.push_back(corners_of(mesh));
  return bounds_of(model.parts, boxes);
}

void bake_mirrors(Model& model) {
  glm::mat4 mirror(1);
  mirror[0].x = -1;
  std::vector<std::optional<uint32_t>> twins(model.meshes.size());
  for (Part& part : model.parts) {
    if (!mirrors(part.transform)) continue;
    std::optional<uint32_t>& twin = twins[part.mesh];
    if (!twin) {
      twin = static_cast<uint32_t>(model.meshes.size());
      model.meshes.emplace_back();
      append(model.meshes.back(), model.meshes[part.mesh], mirror);
    }
    part.mesh = *twin;
    part.transform *= mirror;
  }
}

Result<Mesh> merge(const Model& model) {
  const Counts counts = placed_counts(model);
  LIMN_TRY(check_mesh_size(counts.vertices, counts.indices));
  Mesh merged;
  merged.vertices.reserve(counts.vertices);
  merged.indices.reserve(counts.indices);
  for (const Part& part : model.parts) append(merged, model.meshes[part.mesh], part.transform);
  return merged;
}

}  // namespace limn::scene
