#pragma once

#include "assets/gltf/document.hpp"
#include "scene/primitive.hpp"

namespace limn::assets::gltf {

/// What a primitive is a list of, once strips, loops and fans are undone. Nothing if it has nothing to draw.
std::optional<scene::Topology> topology_of(const Document& document, const Field& primitive);

/// The number of indices, or of vertices if it has none.
uint64_t corner_count(const Document& document, const Field& primitive);

/// Fills in the geometry of a primitive that has its topology and a place for each morph target.
/// Tangents that it lacks are derived from `TEXCOORD_<tangent_uv_set>`.
void read_geometry(Document& document, const Field& field, uint32_t tangent_uv_set, scene::Primitive& primitive);

}  // namespace limn::assets::gltf
