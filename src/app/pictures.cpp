#include "app/pictures.hpp"

#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <png.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <vector>

#include "base/fail.hpp"

namespace limn::app {

Result<OutputName> OutputName::parse(std::string_view text) {
  OutputName name;
  const auto ends_in = [&](std::string_view extension) {
    return text.size() >= extension.size() &&
           std::ranges::equal(text.substr(text.size() - extension.size()), extension, {},
                              [](unsigned char letter) { return std::tolower(letter); });
  };
  constexpr std::array<std::string_view, 5> extensions{".png", ".exr", ".mp4", ".webm", ".gif"};  // By format.
  const auto* extension = std::ranges::find_if(extensions, ends_in);
  if (extension == extensions.end()) {
    return fail("bad-call", "cannot write '{}': the output's name must end in .png, .exr, .mp4, .webm or .gif", text);
  }
  name.format_ = static_cast<PictureFormat>(extension - extensions.begin());
  name.before_ = text;
  // Any other percent sign is part of the name.
  for (size_t at = text.find('%', text.rfind('/') + 1); at != std::string_view::npos; at = text.find('%', at + 1)) {
    const size_t end = text.find_first_not_of("0123456789", at + 1);
    if (text[end] != 'd') continue;
    const std::string_view width = text.substr(at + 1, end - at - 1);
    if (name.numbered() || !(width.empty() || (width.size() == 2 && width[0] == '0'))) {
      return fail("bad-call", "cannot write '{}': give one frame number, as %d or %01d to %09d", text);
    }
    name.before_ = text.substr(0, at);
    name.digits_ = width.empty() ? 1 : std::max(width[1] - '0', 1);
    name.after_ = text.substr(end + 1);
  }
  if (name.numbered() && name.is_video()) {
    return fail("bad-call", "cannot write '{}': only the names of .png and .exr files take a frame number", text);
  }
  return name;
}

std::string OutputName::path(uint32_t frame) const {
  return numbered() ? fmt::format("{}{:0{}}{}", before_, frame, digits_, after_) : before_;
}

Result<std::string> encode_png(std::span<const uint8_t> pixels, rhi::Extent size, bool keep_alpha) {
  png_image image{.version = PNG_IMAGE_VERSION, .width = size.width, .height = size.height, .format = PNG_FORMAT_RGBA};
  std::vector<uint8_t> colors;
  if (!keep_alpha) {
    colors.resize(pixels.size() / 4 * 3);
    for (size_t i = 0; i < pixels.size() / 4; ++i) std::memcpy(&colors[3 * i], &pixels[4 * i], 3);
    pixels = colors;
    image.format = PNG_FORMAT_RGB;
  }
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(length, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &length, 0, pixels.data(), 0, nullptr) == 0) {
    return fail_system("cannot-write", "cannot encode the PNG: {}", image.message);
  }
  bytes.resize(length);
  return bytes;
}

Result<std::string> encode_exr(std::span<const uint8_t> pixels, rhi::Extent size) try {
  Imf::StdOSStream stream;
  {
    // The file is complete only once this is gone.
    Imf::RgbaOutputFile file(stream, Imf::Header(static_cast<int>(size.width), static_cast<int>(size.height)));
    file.setFrameBuffer(reinterpret_cast<const Imf::Rgba*>(pixels.data()), 1, size.width);
    file.writePixels(static_cast<int>(size.height));
  }
  return stream.str();
} catch (const std::exception& error) {
  return fail_system("cannot-write", "cannot encode the EXR: {}", error.what());
}

}  // namespace limn::app
