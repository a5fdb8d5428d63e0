#include "scene/image.hpp"

#include <cmath>

#include "base/srgb.hpp"

namespace limn::scene {

Image as_color(const Image& image) {
  if (image.linear) return image;
  if (image.format == TextureFormat::rgba8unorm) {
    return {image.width, image.height, TextureFormat::rgba8unorm_srgb, true, image.pixels};
  }
  const auto* values = reinterpret_cast<const float*>(image.pixels->data());
  return {image.width, image.height, image.format, true,
          make_pixels(image.pixels->size() / sizeof(float),
                      [&](size_t i) { return i % 4 == 3 ? values[i] : decode_srgb(values[i]); })};
}

}  // namespace limn::scene
