#include "base/fail.hpp"
#include "scene/tables.hpp"

namespace limn {

Picture scene::make_picture(Image image) {
  auto state = std::make_shared<PictureState>();
  state->image = std::move(image);
  return Access::wrap<Picture>(std::shared_ptr<const PictureState>(std::move(state)));
}

Result<Picture> Picture::from_pixels(uint32_t width, uint32_t height, TextureFormat format, Bytes pixels) {
  using enum TextureFormat;
  if (format != rgba8unorm && format != rgba8unorm_srgb && format != rgba32float) {
    return fail("bad-picture", "a picture's format is rgba8unorm, rgba8unorm_srgb or rgba32float");
  }
  if (std::min(width, height) == 0 || std::max(width, height) > scene::max_image_side) {
    return fail("bad-picture", "a picture has from 1 to {} pixels a side, not {} by {}", scene::max_image_side, width,
                height);
  }
  const std::span<const std::byte> bytes = pixels.all;
  const size_t needed = size_t{width} * height * (format == rgba32float ? 16 : 4);
  if (bytes.size() != needed) {
    return fail("bad-picture", "{} by {} of these pixels take {} bytes, not {}", width, height, needed, bytes.size());
  }
  return scene::make_picture(
      {width, height, format, true, std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end())});
}

}  // namespace limn
