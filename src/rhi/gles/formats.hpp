#pragma once

#include <cstddef>

#include "limn/gpu_types.hpp"
#include "rhi/gles/functions.hpp"

namespace limn::rhi::gles {

/// How pixels lie in memory.
struct PixelLayout {
  GLenum channels;
  GLenum type;
};

struct NativeFormat {
  GLenum storage;
  PixelLayout upload;
};
const NativeFormat& native(TextureFormat format);

/// WebGL2 has no such storage, so these are kept as RGBA, and their bytes are swapped on the way in and out.
constexpr bool is_bgra(TextureFormat format) {
  return format == TextureFormat::bgra8unorm || format == TextureFormat::bgra8unorm_srgb;
}
void swap_red_and_blue(std::byte* pixels, size_t count);

/// The one layout in which every driver can read a format. It always has four channels, and no halves.
struct WidePixels {
  PixelLayout layout;
  uint32_t bytes;
};
WidePixels wide_pixels(TextureFormat format);
/// Turns wide pixels into the format's own.
void narrow(TextureFormat format, const std::byte* wide, std::byte* pixels, size_t count);

GLenum native(Compare compare);

}  // namespace limn::rhi::gles
