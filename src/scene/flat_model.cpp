#include "scene/flat_model.hpp"

#include "base/fail.hpp"

namespace limn::scene {
namespace {

struct Counts {
  uint64_t vertices = 0;
  uint64_t indices = 0;
};

Counts placed_counts(const FlatModel& model) {
  Counts counts;
  for (const Part& part : model.parts) {
    counts.vertices += model.meshes[part.mesh].vertices.size();
    counts.indices += model.meshes[part.mesh].indices.size();
  }
  return counts;
}

}  // namespace

void bake_mirrors(FlatModel& model) {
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

Result<Geometry> merge(const FlatModel& model) {
  const Counts counts = placed_counts(model);
  LIMN_TRY(check_mesh_size(counts.vertices, counts.indices));
  Geometry merged;
  merged.vertices.reserve(counts.vertices);
  merged.indices.reserve(counts.indices);
  for (const Part& part : model.parts) append(merged, model.meshes[part.mesh], part.transform);
  return merged;
}

}  // namespace limn::scene
