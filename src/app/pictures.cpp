#include "app/pictures.hpp"

#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>

#include "base/fail.hpp"

namespace limn::app {
namespace {

/// libpng reports an error by jumping back here, so this holds nothing that needs destroying.
bool write_png(png_structp png, png_infop info, std::span<const uint8_t> pixels, rhi::Extent size, bool keep_alpha,
               std::string& bytes) {
  if (setjmp(png_jmpbuf(png)) != 0) return false;
  const auto append = [](png_structp writer, png_bytep data, size_t length) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(reinterpret_cast<const char*>(data), length);
  };
  png_set_write_fn(png, &bytes, append, [](png_structp) {});
  // On rendered pictures these take a half to a quarter of the time of the defaults, for up to an eighth more bytes.
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
  png_set_compression_level(png, 4);
  png_set_compression_strategy(png, Z_DEFAULT_STRATEGY);
  png_set_IHDR(png, info, size.width, size.height, 8, keep_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
  png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
  png_write_info(png, info);
  if (!keep_alpha) png_set_filler(png, 0, PNG_FILLER_AFTER);
  for (size_t row = 0; row < size.height; ++row) png_write_row(png, &pixels[row * size.width * 4]);
  png_write_end(png, nullptr);
  return true;
}

}  // namespace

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
  std::string bytes;
  bytes.reserve(pixels.size() + pixels.size() / 128 + size.height + 1024);  // So that nothing throws inside libpng.
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const bool written = info && write_png(png, info, pixels, size, keep_alpha, bytes);
  png_destroy_write_struct(&png, &info);
  if (!written) return fail_system("cannot-write", "cannot encode a PNG of {}x{}", size.width, size.height);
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
