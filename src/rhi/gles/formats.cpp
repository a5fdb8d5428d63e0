#include "rhi/gles/formats.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace limn::rhi::gles {
namespace {

/// For a float that was a half, so nothing needs rounding.
uint16_t to_half(uint32_t bits) {
  const uint32_t sign = (bits >> 16U) & 0x8000U;
  const uint32_t magnitude = bits & 0x7FFFFFFFU;
  constexpr uint32_t infinity = 0x7F800000;
  constexpr uint32_t least_normal = 0x38800000;
  constexpr uint32_t bias = (127 - 15) << 23U;
  if (magnitude >= infinity) return sign | (magnitude == infinity ? 0x7C00U : 0x7E00U);
  if (magnitude >= least_normal) return sign | (magnitude - bias) >> 13U;
  return sign | static_cast<uint32_t>(std::bit_cast<float>(magnitude) * 0x1p24F);
}

}  // namespace

const NativeFormat& native(TextureFormat format) {
  static constexpr std::array<NativeFormat, texture_format_count> table{{
      {GL_RGBA16F, {GL_RGBA, GL_HALF_FLOAT}},
      {GL_RG16F, {GL_RG, GL_HALF_FLOAT}},
      {GL_R16F, {GL_RED, GL_HALF_FLOAT}},
      {GL_RGBA32F, {GL_RGBA, GL_FLOAT}},
      {GL_RG32F, {GL_RG, GL_FLOAT}},
      {GL_R32F, {GL_RED, GL_FLOAT}},
      {GL_RGBA8, {GL_RGBA, GL_UNSIGNED_BYTE}},
      {GL_SRGB8_ALPHA8, {GL_RGBA, GL_UNSIGNED_BYTE}},
      {GL_RGBA8, {GL_RGBA, GL_UNSIGNED_BYTE}},
      {GL_SRGB8_ALPHA8, {GL_RGBA, GL_UNSIGNED_BYTE}},
      {GL_RG8, {GL_RG, GL_UNSIGNED_BYTE}},
      {GL_R8, {GL_RED, GL_UNSIGNED_BYTE}},
      {GL_RGB10_A2, {GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV}},
      {GL_R32UI, {GL_RED_INTEGER, GL_UNSIGNED_INT}},
      {GL_R32I, {GL_RED_INTEGER, GL_INT}},
      {GL_RGBA32UI, {GL_RGBA_INTEGER, GL_UNSIGNED_INT}},
      {GL_DEPTH_COMPONENT32F, {GL_DEPTH_COMPONENT, GL_FLOAT}},
  }};
  return table[static_cast<size_t>(format)];
}

void swap_red_and_blue(std::byte* pixels, size_t count) {
  for (size_t i = 0; i < count; ++i) std::swap(pixels[4 * i], pixels[4 * i + 2]);
}

WidePixels wide_pixels(TextureFormat format) {
  switch (const GLenum type = native(format).upload.type) {
    case GL_HALF_FLOAT:
    case GL_FLOAT: return {{GL_RGBA, GL_FLOAT}, 16};
    case GL_INT:
    case GL_UNSIGNED_INT: return {{GL_RGBA_INTEGER, type}, 16};
    default: return {{GL_RGBA, type}, 4};
  }
}

void narrow(TextureFormat format, const std::byte* wide, std::byte* pixels, size_t count) {
  const FormatInfo& info = format_info(format);
  const size_t stride = wide_pixels(format).bytes;
  if (native(format).upload.type == GL_HALF_FLOAT) {
    for (size_t i = 0; i < count; ++i) {
      std::array<uint32_t, 4> floats;
      std::memcpy(floats.data(), wide + i * stride, sizeof floats);
      const std::array halves{to_half(floats[0]), to_half(floats[1]), to_half(floats[2]), to_half(floats[3])};
      std::memcpy(pixels + i * info.bytes, halves.data(), info.bytes);
    }
  } else if (info.bytes == stride) {
    std::memcpy(pixels, wide, count * stride);
    if (is_bgra(format)) swap_red_and_blue(pixels, count);
  } else {
    for (size_t i = 0; i < count; ++i) std::memcpy(pixels + i * info.bytes, wide + i * stride, info.bytes);
  }
}

GLenum native(Compare compare) {
  static_assert(GL_NEVER + static_cast<GLenum>(Compare::always) == GL_ALWAYS, "the orders are the same");
  return GL_NEVER + static_cast<GLenum>(compare);
}

}  // namespace limn::rhi::gles
