#pragma once

#include "assets/gltf/document.hpp"

namespace limn::assets::gltf {

/// The bytes of a buffer view, from its `EXT_meshopt_compression` object.
std::string decode_meshopt(Document& document, const Field& compression);

}  // namespace limn::assets::gltf
