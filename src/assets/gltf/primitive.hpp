#pragma once

#include "assets/gltf/document.hpp"
#include "scene/mesh.hpp"

namespace limn::assets::gltf {

/// Whether a primitive is made of triangles, and not of points or lines, and has any.
bool has_triangles(const Document& document, const Field& primitive);

/// The number of indices, or of vertices if it has none.
uint64_t corner_count(const Document& document, const Field& primitive);

/// Reads a primitive that has triangles. Its `uv` is `TEXCOORD_<uv_set>`.
scene::Mesh read_primitive(Document& document, const Field& primitive, uint64_t uv_set);

}  // namespace limn::assets::gltf
