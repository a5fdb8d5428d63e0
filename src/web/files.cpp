// The page has fetched every file and decoded every image, so the core has no codec and no font of its own.

#include "assets/image.hpp"
#include "base/fail.hpp"
#include "sketch/font.hpp"
#include "web/imports.hpp"
#include "web/page.hpp"

namespace limn {
namespace {

Result<scene::Image> stage_picture(std::string_view bytes, std::string_view name) {
  web::PictureHeader header{};
  if (!limn_page_picture(bytes.data(), bytes.size(), &header))
    return fail("bad-image", "the browser cannot decode '{}'", name);
  const TextureFormat format = header.deep != 0 ? TextureFormat::rgba32float : TextureFormat::rgba8unorm;
  return scene::Image{header.width, header.height, format, header.linear != 0};
}

uint64_t bytes_of(const scene::Image& image) {
  return uint64_t{image.width} * image.height * format_info(image.format).bytes;
}

}  // namespace

Result<std::string> web::PageFiles::read(std::string_view path) {
  const int32_t size = limn_page_file(path.data(), path.size());
  if (size < 0) return fail("missing-file", "there is no file '{}'", path);
  std::string bytes(size, '\0');
  limn_page_take(bytes.data());
  return bytes;
}

Result<uint64_t> assets::decoded_size(std::string_view bytes, std::string_view name) {
  return stage_picture(bytes, name).map(bytes_of);
}

Result<scene::Image> assets::decode_image(std::string_view bytes, std::string_view name, Orientation /*orientation*/) {
  LIMN_LET(scene::Image image, stage_picture(bytes, name));
  const auto pixels = std::make_shared<std::vector<std::byte>>(bytes_of(image));
  limn_page_take(pixels->data());
  image.pixels = pixels;
  return image;
}

std::span<const unsigned char> sketch::font_file() {
  static std::string font;
  if (font.empty()) font = web::PageFiles().read("<font.ttf>").value_or("");
  return {reinterpret_cast<const unsigned char*>(font.data()), font.size()};
}

}  // namespace limn
