#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/hash.hpp"
#include "limn/result.hpp"
#include "rhi/types.hpp"

namespace limn::rhi {
class Device;
}

namespace limn::engine {

/// The size and layout of a texture or a buffer. Resources of one shape can stand in for each other.
/// It has no padding, so it can be compared as bytes.
struct Shape {
  uint64_t bytes = 0;  ///< Of a buffer. Zero for a texture.
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t layers = 1;
  TextureFormat format = TextureFormat::rgba16float;
  rhi::Dimension dimension = rhi::Dimension::d2;
  uint8_t samples = 1;
  uint8_t mips = 1;

  bool operator==(const Shape&) const = default;

  bool is_buffer() const { return bytes != 0; }
  rhi::Extent size() const { return {width, height, layers}; }
  bool is_layered() const { return dimension != rhi::Dimension::d2; }
  /// One level of a texture, as a texture of its own.
  Shape level(uint32_t index) const {
    Shape part = *this;
    part.width = std::max(width >> index, 1U);
    part.height = std::max(height >> index, 1U);
    if (dimension == rhi::Dimension::d3) part.layers = std::max(layers >> index, 1U);
    part.mips = 1;
    return part;
  }
  /// With every level down to one texel.
  Shape with_mips() const {
    Shape whole = *this;
    whole.mips = std::bit_width(std::max({width, height, dimension == rhi::Dimension::d3 ? layers : 1}));
    return whole;
  }
  /// Of a buffer, or of a texture's first level in tight rows.
  uint64_t content_bytes() const {
    return is_buffer() ? bytes : uint64_t{width} * height * layers * format_info(format).bytes;
  }
  uint64_t hash() const { return hash_mix(bytes + static_cast<uint64_t>(format), uint64_t{width} << 32U | height); }
};

constexpr Shape texture_shape(rhi::Extent size, TextureFormat format, uint32_t samples = 1) {
  return {.width = size.width,
          .height = size.height,
          .layers = size.layers,
          .format = format,
          .samples = static_cast<uint8_t>(samples)};
}
constexpr Shape buffer_shape(uint64_t bytes) { return {.bytes = bytes}; }

/// Such as `640x480`, or `64x64x6` for a layered texture.
std::string size_name(const Shape& shape);
/// Such as `640x480 rgba16float` or `256 bytes`.
std::string to_string(const Shape& shape);

/// The device's objects behind a resource: a texture with a view of all of it, or a buffer.
struct Allocation {
  rhi::Texture texture;
  rhi::View view;
  rhi::Buffer buffer;
  rhi::View first;  ///< Of the first level, if there are more.
  rhi::View faces;  ///< Of a cube's first level, as an array.

  rhi::View first_level() const { return first ? first : view; }
  explicit operator bool() const { return texture || buffer; }
  bool operator==(const Allocation&) const = default;
};

Result<Allocation> allocate(rhi::Device& device, std::string_view label, const Shape& shape, rhi::Usage usage);
void deallocate(rhi::Device& device, const Allocation& allocation);

/// Takes the allocation from wherever it is to `usage`. Without `keep` its contents are given up.
rhi::Transition transition_to(const rhi::Device& device, const Allocation& allocation, rhi::Usage usage, bool keep);

}  // namespace limn::engine
