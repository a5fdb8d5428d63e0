#pragma once

#include <vector>

#include "scene/prefab.hpp"

namespace limn::scene {

struct Part {
  uint32_t mesh;
  uint32_t material;
  glm::mat4 transform;
};

/// Triangles that stand still, ready to be drawn part by part.
struct Model {
  std::vector<Mesh> meshes;
  std::vector<Material> materials;
  std::vector<Image> images;
  std::vector<Part> parts;
};

/// A part for each primitive of triangles in each instance of each node of the default scene, skinned and morphed as
/// at rest. `uv` is the set of the material's first texture. Refuses to take more than `room` bytes for that.
Result<Model> flatten(Prefab prefab, uint64_t room);

/// A box around every part as it is placed. The model has at least one.
Box bounds(const Model& model);

/// Gives each mirrored part a mirrored mesh and a transform that does not mirror, so that one cull mode suits all.
void bake_mirrors(Model& model);

/// All parts as one mesh.
Result<Mesh> merge(const Model& model);

}  // namespace limn::scene
