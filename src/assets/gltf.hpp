#pragma once

#include <string_view>
#include <vector>

#include "base/jobs.hpp"
#include "limn/resolver.hpp"
#include "scene/flat_model.hpp"

namespace limn::assets {

/// Of a model's vertices, indices and pixels together, once decoded.
inline constexpr uint64_t max_model_bytes = uint64_t{4} << 30U;

/// With only `geometry`, just the triangles of the default scene are read, and every material is without textures.
enum class ModelContents : uint8_t { everything, geometry };

struct LoadedPrefab {
  std::shared_ptr<const scene::Prefab> prefab;
  std::string name;                      ///< What messages call the file.
  std::vector<Diagnostic> beyond_parts;  ///< A warning for each kind of thing that a flat model cannot hold.
  uint64_t room = 0;                     ///< What is left of `max_model_bytes`.
};

/// Loads a `.gltf` or `.glb` file. If that is all of it, then meshes, materials, skins, animations, cameras, lights,
/// scenes and variants keep the indices that it gives them. Only images that a material uses are read.
Result<LoadedPrefab> load_prefab(Resolver& resolver, std::string_view path, Jobs& jobs,
                                 ModelContents contents = ModelContents::everything);

struct LoadedModel {
  scene::FlatModel model;  ///< It has at least one part, and no part's transform mirrors.
  std::vector<Diagnostic> warnings;
};

/// The default scene, as parts.
Result<LoadedModel> flatten(const LoadedPrefab& loaded);

/// Loads and flattens.
Result<LoadedModel> load_gltf(Resolver& resolver, std::string_view path, Jobs& jobs,
                              ModelContents contents = ModelContents::everything);

}  // namespace limn::assets
