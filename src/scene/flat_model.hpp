#pragma once

#include <vector>

#include "scene/prefab.hpp"

namespace limn::scene {

struct Part {
  uint32_t mesh;
  uint32_t material;  ///< The prefab's.
  glm::mat4 transform;
};

/// Triangles that stand still, ready to be drawn part by part.
struct FlatModel {
  std::vector<Geometry> meshes;
  std::vector<Part> parts;
};

/// A part for each primitive of triangles in each instance of each node of the default scene, skinned and morphed as
/// at rest. `uv` is the set of the material's first texture. Refuses to take more than `room` bytes for that.
Result<FlatModel> flatten(const Prefab& prefab, uint64_t room);

/// Gives each mirrored part a mirrored mesh and a transform that does not mirror, so that one cull mode suits all.
void bake_mirrors(FlatModel& model);

/// All parts as one mesh.
Result<Geometry> merge(const FlatModel& model);

}  // namespace limn::scene
