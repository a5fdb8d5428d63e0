#pragma once

#include "assets/gltf/document.hpp"
#include "base/function_ref.hpp"
#include "scene/model.hpp"

namespace limn::assets::gltf {

struct ReadMaterial {
  scene::Material material;
  /// A mesh has one set of uvs: that of the material's first texture. Textures on another set are left out.
  uint64_t uv_set = 0;
  std::vector<Field> left_out;
};

/// Gives the index in `Model::images` that a glTF image will have, as colour or as data, if it is wanted.
using UseImage = FunctionRef<std::optional<uint32_t>(const Field& image, bool color)>;

/// An absent material is the default one.
ReadMaterial read_material(const Document& document, const Field& material, UseImage use_image);

}  // namespace limn::assets::gltf
