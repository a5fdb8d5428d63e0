#include "app/pictures.hpp"

#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <png.h>

#include <algorithm>
#include <cctype>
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
  if (!ends_in(".png") && !ends_in(".exr")) {
    return fail("bad-call", "cannot write '{}': the output's name must end in .png or .exr", text);
  }
  name.format_ = ends_in(".png") ? PictureFormat::png : PictureFormat::exr;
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
  return name;
}

std::string OutputName::path(uint32_t frame) const {
  return numbered() ? fmt::format("{}{:0{}}{}", before_, frame, digits_, after_) : before_;
}

Result<std::string> encode_png(std::span<const uint8_t> pixels, rhi::Extent size) {
  png_image image{.version = PNG_IMAGE_VERSION, .width = size.width, .height = size.height, .format = PNG_FORMAT_RGBA};
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(length, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &length, 0, pixels.data(), 0, nullptr) == 0) {
    return fail_system("cannot-write", "cannot encode the PNG: {}", image.message);
  }
  bytes.resize(length);
  return bytes;
}

Result<std::string> encode_exr(std::span<const float> pixels, rhi::Extent size) try {
  std::vector<Imf::Rgba> halves;
  halves.reserve(pixels.size() / 4);
  for (size_t i = 0; i < pixels.size(); i += 4)
    halves.emplace_back(pixels[i], pixels[i + 1], pixels[i + 2], pixels[i + 3]);
  Imf::StdOSStream stream;
  {
    // The file is complete only once this is gone.
    Imf::RgbaOutputFile file(stream, Imf::Header(static_cast<int>(size.width), static_cast<int>(size.height)));
    file.setFrameBuffer(halves.data(), 1, size.width);
    file.writePixels(static_cast<int>(size.height));
  }
  return stream.str();
} catch (const std::exception& error) {
  return fail_system("cannot-write", "cannot encode the EXR: {}", error.what());
}

}  // namespace limn::app
