#include <libexif/exif-data.h>
#include <turbojpeg.h>

#include <algorithm>
#include <array>

#include "assets/codecs/codecs.hpp"

namespace limn::assets::codecs {
namespace {

struct Reader {
  /// The status is no guide: an unusual subsampling is an error here, but decodes well.
  explicit Reader(Encoded file) {
    int subsampling = 0;
    tjDecompressHeader3(handle.get(), file.data, file.size, &width, &height, &subsampling, &color_space);
  }

  std::unique_ptr<void, decltype(&tjDestroy)> handle{tjInitDecompress(), tjDestroy};
  int width = 0;
  int height = 0;
  int color_space = TJCS_YCbCr;
};

std::optional<Header> read_header(Encoded file) {
  const Reader reader(file);
  return Header{reader.width, reader.height, false};
}

/// Inks are stored inverted, as Adobe's programs write them.
void inks_to_rgba(unsigned char* bytes, size_t size) {
  for (unsigned char* pixel = bytes; pixel != bytes + size; pixel += 4) {
    for (int i = 0; i < 3; ++i) pixel[i] = (pixel[i] * pixel[3] + 127) / 255;
    pixel[3] = 255;
  }
}

/// Cameras write files with faults that cost no pixel. The library's error code does not tell those from damage.
bool is_harmless(std::string_view complaint) {
  constexpr std::array<std::string_view, 3> harmless{"extraneous bytes", "Invalid SOS parameters", "unknown JFIF"};
  return std::ranges::any_of(harmless,
                             [&](std::string_view text) { return complaint.find(text) != std::string_view::npos; });
}

scene::Pixels decode(Encoded file, const Header& header) {
  const Reader reader(file);
  const bool inks = reader.color_space == TJCS_CMYK || reader.color_space == TJCS_YCCK;
  auto pixels = header.allocate();
  auto* bytes = reinterpret_cast<unsigned char*>(pixels->data());
  const int status = tjDecompress2(reader.handle.get(), file.data, file.size, bytes, reader.width, 0, reader.height,
                                   inks ? TJPF_CMYK : TJPF_RGBA, TJFLAG_LIMITSCANS);
  if (status != 0 && !is_harmless(tjGetErrorStr2(reader.handle.get()))) return nullptr;
  if (inks) inks_to_rgba(bytes, pixels->size());
  return pixels;
}

/// From 1, which is upright, to 8.
int exif_orientation(Encoded file) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(exif_data_new_from_data(file.data, file.size),
                                                                   exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

}  // namespace

const Codec jpeg{"JPEG", "\xFF\xD8", false, read_header, decode};

scene::Image turn_upright(const scene::Image& stored, Encoded file) {
  const int orientation = exif_orientation(file);
  if (orientation < 2 || orientation > 8) return stored;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const uint32_t width = transposed ? stored.height : stored.width;
  const uint32_t height = transposed ? stored.width : stored.height;
  const auto* source = reinterpret_cast<const uint32_t*>(stored.pixels->data());
  const auto pixel_at = [&](uint32_t i) {
    const auto [column, row] = transposed ? std::pair(i / width, i % width) : std::pair(i % width, i / width);
    return source[(from_bottom ? stored.height - 1 - row : row) * stored.width +
                  (from_right ? stored.width - 1 - column : column)];
  };
  return {width, height, stored.format, stored.linear, scene::make_pixels(size_t{width} * height, pixel_at)};
}

}  // namespace limn::assets::codecs
