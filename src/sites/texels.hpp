#pragma once

#include <cstddef>

#include "graph/frame.hpp"

namespace limn::sites {

using graph::Color;

inline constexpr size_t max_texel_bytes = 16;

// These convert as a GPU does, for the formats that shaders read as floats.
void encode_texel(TextureFormat format, Color color, std::byte* texel);
/// Missing channels are those of (0, 0, 0, 1).
Color decode_texel(TextureFormat format, const std::byte* texel);

}  // namespace limn::sites
