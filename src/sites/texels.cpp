#include "sites/texels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <glm/gtc/packing.hpp>

#include "base/srgb.hpp"

namespace limn::sites {
namespace {

constexpr std::array<unsigned, 4> rgb10a2_maxima{1023, 1023, 1023, 3};

bool blue_first(TextureFormat format) {
  return format == TextureFormat::bgra8unorm || format == TextureFormat::bgra8unorm_srgb;
}

/// NaN gives zero.
unsigned to_unorm(float value, unsigned maximum) {
  return value > 0 ? static_cast<unsigned>(std::lround(std::min(value, 1.0F) * static_cast<float>(maximum))) : 0;
}

template <class T>
void store(std::byte* texel, size_t channel, T value) {
  std::memcpy(texel + channel * sizeof(T), &value, sizeof(T));
}

template <class T>
T load(const std::byte* texel, size_t channel) {
  T value;
  std::memcpy(&value, texel + channel * sizeof(T), sizeof(T));
  return value;
}

}  // namespace

void encode_texel(TextureFormat format, Color color, std::byte* texel) {
  if (format == TextureFormat::rgb10a2unorm) {
    uint32_t packed = 0;
    for (size_t i = 0; i < 4; ++i) packed |= to_unorm(color[i], rgb10a2_maxima[i]) << (10 * i);
    return store(texel, 0, packed);
  }
  if (blue_first(format)) std::swap(color[0], color[2]);
  const FormatInfo& info = format_info(format);
  for (size_t i = 0; i < info.channels; ++i) {
    switch (info.bytes / info.channels) {
      case 4: store(texel, i, color[i]); break;
      case 2: store(texel, i, glm::packHalf1x16(color[i])); break;
      default:
        store(texel, i, static_cast<uint8_t>(to_unorm(info.srgb && i < 3 ? encode_srgb(color[i]) : color[i], 255)));
    }
  }
}

Color decode_texel(TextureFormat format, const std::byte* texel) {
  Color color{0, 0, 0, 1};
  if (format == TextureFormat::rgb10a2unorm) {
    for (size_t i = 0; i < 4; ++i) {
      color[i] =
          static_cast<float>(load<uint32_t>(texel, 0) >> (10 * i) & 1023U) / static_cast<float>(rgb10a2_maxima[i]);
    }
    return color;
  }
  const FormatInfo& info = format_info(format);
  for (size_t i = 0; i < info.channels; ++i) {
    switch (info.bytes / info.channels) {
      case 4: color[i] = load<float>(texel, i); break;
      case 2: color[i] = glm::unpackHalf1x16(load<uint16_t>(texel, i)); break;
      default: color[i] = static_cast<float>(load<uint8_t>(texel, i)) / 255;
    }
    if (info.srgb && i < 3) color[i] = decode_srgb(color[i]);
  }
  if (blue_first(format)) std::swap(color[0], color[2]);
  return color;
}

}  // namespace limn::sites
