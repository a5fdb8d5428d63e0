#pragma once

#include "scene/geometry.hpp"

namespace limn::scene {

/// Roughly the memory that `complete_tangents` works in, for each index.
inline constexpr uint64_t tangent_bytes_per_index = 16;

/// Brings tangents to unit length, across their normals, which must have unit length. Those with no such direction are
/// derived from the uvs as MikkTSpace does it. A vertex that needs several tangents, as on the seam of a mirrored
/// image, is copied to the end of the list. Gives the source of each copy.
Result<std::vector<uint32_t>> complete_tangents(Geometry& mesh);

}  // namespace limn::scene
