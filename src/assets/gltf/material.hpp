#pragma once

#include "assets/gltf/document.hpp"
#include "base/function_ref.hpp"
#include "scene/material.hpp"

namespace limn::assets::gltf {

/// A material's reference to a texture.
struct TextureUse {
  const Field& info;
  const Field& image;  ///< Its index in the file.
  bool color;
  bool on_first_uv_set;  ///< Whether it has the set of the material's first texture.
};

/// Gives the index that the image will have in the prefab, or nothing to leave the slot empty.
using UseTexture = FunctionRef<std::optional<uint32_t>(const TextureUse& use)>;

/// Reads the textures of the first `slot_count` slots. An absent material is the default one.
scene::Material read_material(const Document& document, const Field& material, size_t slot_count,
                              UseTexture use_texture);

}  // namespace limn::assets::gltf
