#pragma once

#include <memory>
#include <string>

#include "limn/resources.hpp"

namespace limn {

namespace scene {
struct Access;
struct PictureState;
}  // namespace scene

/// What a material or a pass samples, and what outlives a frame: pixels, which any renderer can use and rebuild, or a
/// texture on one device. Copies are the same picture.
class Picture {
 public:
  Picture() = default;
  /// It shows whatever the texture holds at the time, with no mips.
  Picture(const Texture& texture);

  /// PNG, JPEG, WebP, HDR or EXR. With `data`, values are not decoded from sRGB.
  static Result<Picture> load(const std::string& path, bool data = false);
  /// Tight rows from the top, in `rgba8unorm`, `rgba8unorm_srgb` or `rgba32float`. Renderers give it mips.
  static Result<Picture> from_pixels(uint32_t width, uint32_t height, TextureFormat format, Bytes pixels);

  explicit operator bool() const { return state_ != nullptr; }
  bool operator==(const Picture&) const = default;

 private:
  friend struct scene::Access;
  explicit Picture(std::shared_ptr<const scene::PictureState> state) : state_(std::move(state)) {}

  std::shared_ptr<const scene::PictureState> state_;
};

}  // namespace limn
