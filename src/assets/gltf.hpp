#pragma once

#include <string_view>
#include <vector>

#include "base/jobs.hpp"
#include "limn/resolver.hpp"
#include "scene/model.hpp"

namespace limn::assets {

/// Of a model's vertices, indices and pixels together, once decoded.
inline constexpr uint64_t max_model_bytes = uint64_t{4} << 30U;

/// Loads all of a `.gltf` or `.glb` file. Meshes, materials, skins, animations, cameras, lights, scenes and variants
/// keep the indices that it gives them. Only images that a material uses are read.
Result<scene::Prefab> load_prefab(Resolver& resolver, std::string_view path, Jobs& jobs);

/// With only `geometry`, no image is read and every material is without textures.
enum class ModelContents : uint8_t { everything, geometry };

struct LoadedModel {
  scene::Model model;                ///< It has at least one part, and no part's transform mirrors.
  std::vector<Diagnostic> warnings;  ///< One for each kind of thing that the model cannot hold.
};

/// Loads and flattens the default scene of a `.gltf` or `.glb` file, reading only what its parts use.
Result<LoadedModel> load_gltf(Resolver& resolver, std::string_view path, Jobs& jobs,
                              ModelContents contents = ModelContents::everything);

}  // namespace limn::assets
