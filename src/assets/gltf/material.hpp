#pragma once

#include "assets/gltf/document.hpp"
#include "base/function_ref.hpp"
#include "scene/prefab.hpp"

namespace limn::assets::gltf {

/// A material's reference to a texture.
struct TextureUse {
  const Field& info;
  const Field& image;  ///< Its index in the file.
  bool color;
  bool beyond_parts;  ///< It is a base texture, on other uvs than the material's first.
};

/// Gives the picture that will hold the image, or none to leave the slot empty.
using UseTexture = FunctionRef<Picture(const TextureUse& use)>;

/// An absent material is the default one.
scene::PrefabMaterial read_material(const Document& document, const Field& material, UseTexture use_texture);

}  // namespace limn::assets::gltf
