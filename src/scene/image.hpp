#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "limn/gpu_types.hpp"

namespace limn::scene {

inline constexpr int64_t max_image_side = 16384;

/// Tight rows from the top, with straight alpha.
using Pixels = std::shared_ptr<const std::vector<std::byte>>;

/// Pixels made of `count` values, each of which is `value_at(its index)`.
template <class ValueAt>
Pixels make_pixels(size_t count, ValueAt value_at) {
  using Value = decltype(value_at(count));
  auto pixels = std::make_shared<std::vector<std::byte>>(count * sizeof(Value));
  auto* values = reinterpret_cast<Value*>(pixels->data());
  for (size_t i = 0; i < count; ++i) values[i] = value_at(i);
  return pixels;
}

struct Image {
  uint32_t width = 0;
  uint32_t height = 0;
  TextureFormat format = TextureFormat::rgba8unorm;  ///< `rgba8unorm`, its sRGB twin or `rgba32float`.
  bool linear = false;                               ///< The values need no decoding to be used as colour.
  Pixels pixels;
};

/// The image whose samples are linear colour, taking the values of this one as sRGB unless they are linear already.
Image as_color(const Image& image);

}  // namespace limn::scene
