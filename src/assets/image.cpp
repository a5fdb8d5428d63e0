#include "assets/image.hpp"

#include <libexif/exif-data.h>
#include <stb_image.h>
#include <tinyexr.h>
#include <webp/decode.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "base/fail.hpp"

namespace limn::assets {
namespace {

using scene::Pixels;

struct Header {
  int64_t width;
  int64_t height;
  bool deep;  ///< More than 8 bits to a channel.

  TextureFormat format() const { return deep ? TextureFormat::rgba32float : TextureFormat::rgba8unorm; }
  uint64_t decoded_size() const { return width * height * format_info(format()).bytes; }
};

/// A file's bytes as the decoders take them.
struct Encoded {
  const unsigned char* data;
  int size;
};

/// Copies and frees what a decoder gave, which is null if it failed.
Pixels take_pixels(void* decoded, void (*release)(void*), const Header& header) {
  if (!decoded) return nullptr;
  const std::unique_ptr<std::byte, void (*)(void*)> bytes(static_cast<std::byte*>(decoded), release);
  return std::make_shared<std::vector<std::byte>>(bytes.get(), bytes.get() + header.decoded_size());
}

std::optional<Header> stb_header(Encoded file) {
  int width = 0;
  int height = 0;
  if (!stbi_info_from_memory(file.data, file.size, &width, &height, nullptr)) return std::nullopt;
  return Header{width, height,
                stbi_is_16_bit_from_memory(file.data, file.size) || stbi_is_hdr_from_memory(file.data, file.size)};
}

Pixels decode_16_bits(Encoded file) {
  int width = 0;
  int height = 0;
  const std::shared_ptr<uint16_t[]> values(stbi_load_16_from_memory(file.data, file.size, &width, &height, nullptr, 4),
                                           stbi_image_free);
  if (!values) return nullptr;
  return scene::make_pixels(size_t{4} * width * height, [&](size_t i) { return values.get()[i] / 65535.F; });
}

Pixels decode_png_or_jpeg(Encoded file, const Header& header) {
  if (header.deep) return decode_16_bits(file);
  int width = 0;
  int height = 0;
  return take_pixels(stbi_load_from_memory(file.data, file.size, &width, &height, nullptr, 4), stbi_image_free, header);
}

/// stb_image 2.27 reads zeros past the end of a file, and takes them for runs of no pixels without end. This gives it
/// runs of one pixel instead, and notes that the file was short.
struct HdrReader {
  Encoded rest;
  bool overran = false;

  static int read(void* user, char* bytes, int wanted) {
    HdrReader& reader = *static_cast<HdrReader*>(user);
    if (reader.rest.size == 0) {
      reader.overran = true;
      std::memset(bytes, 1, wanted);
      return wanted;
    }
    const int count = std::min(wanted, reader.rest.size);
    std::memcpy(bytes, reader.rest.data, count);
    reader.rest = {reader.rest.data + count, reader.rest.size - count};
    return count;
  }
  static int at_end(void* user) { return static_cast<HdrReader*>(user)->overran; }
};

Pixels decode_hdr(Encoded file, const Header& header) {
  HdrReader reader{file};
  const stbi_io_callbacks callbacks{.read = HdrReader::read, .eof = HdrReader::at_end};
  int width = 0;
  int height = 0;
  Pixels pixels =
      take_pixels(stbi_loadf_from_callbacks(&callbacks, &reader, &width, &height, nullptr, 4), stbi_image_free, header);
  return reader.overran ? nullptr : pixels;
}

std::optional<Header> webp_header(Encoded file) {
  int width = 0;
  int height = 0;
  if (!WebPGetInfo(file.data, file.size, &width, &height)) return std::nullopt;
  return Header{width, height, false};
}

Pixels decode_webp(Encoded file, const Header& header) {
  return take_pixels(WebPDecodeRGBA(file.data, file.size, nullptr, nullptr), WebPFree, header);
}

std::optional<Header> exr_header(Encoded file) {
  EXRVersion version;
  if (ParseEXRVersionFromMemory(&version, file.data, file.size) != TINYEXR_SUCCESS) return std::nullopt;
  if (version.multipart || version.non_image) return std::nullopt;
  EXRHeader header;
  InitEXRHeader(&header);
  const int status = ParseEXRHeaderFromMemory(&header, &version, file.data, file.size, nullptr);
  const EXRBox2i window = header.data_window;
  FreeEXRHeader(&header);
  if (status != TINYEXR_SUCCESS) return std::nullopt;
  return Header{int64_t{window.max_x} - window.min_x + 1, int64_t{window.max_y} - window.min_y + 1, true};
}

Pixels decode_exr(Encoded file, const Header& header) {
  float* values = nullptr;
  int width = 0;
  int height = 0;
  if (LoadEXRFromMemory(&values, &width, &height, file.data, file.size, nullptr) != TINYEXR_SUCCESS) return nullptr;
  return take_pixels(values, std::free, header);
}

struct Codec {
  std::string_view name;
  std::string_view signature;
  bool linear;
  std::optional<Header> (*header)(Encoded);
  Pixels (*decode)(Encoded, const Header&);
};

constexpr std::array codecs{Codec{"PNG", "\x89PNG", false, stb_header, decode_png_or_jpeg},
                            Codec{"JPEG", "\xFF\xD8", false, stb_header, decode_png_or_jpeg},
                            Codec{"WebP", "RIFF", false, webp_header, decode_webp},
                            Codec{"HDR", "#?", true, stb_header, decode_hdr},
                            Codec{"EXR", "v/1\x01", true, exr_header, decode_exr}};

Failure damaged(std::string_view name, const Codec& codec) {
  return fail("bad-image", "cannot decode '{}': it is damaged, incomplete, or a kind of {} file that is not supported",
              name, codec.name);
}

/// An image that is known to be within the limits.
struct Inspected {
  const Codec& codec;
  Encoded file;
  Header header;
};

Result<Inspected> inspect(std::string_view bytes, std::string_view name) {
  const auto* codec =
      std::ranges::find_if(codecs, [&](const Codec& each) { return bytes.starts_with(each.signature); });
  if (codec == codecs.end()) return fail("bad-image", "'{}' is not a PNG, JPEG, WebP, HDR or EXR image", name);
  if (bytes.size() > INT_MAX) return fail("image-too-large", "the file '{}' is past the limit of 2 GiB", name);
  const Encoded file{reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())};
  const std::optional<Header> header = codec->header(file);
  if (!header || header->width <= 0 || header->height <= 0) return damaged(name, *codec);
  if (std::max(header->width, header->height) > max_image_side || header->decoded_size() > max_image_bytes) {
    return fail("image-too-large", "'{}' is {} by {} pixels; the limits are {} a side and {} MiB once decoded", name,
                header->width, header->height, max_image_side, max_image_bytes >> 20U);
  }
  return Inspected{*codec, file, *header};
}

/// From 1, which is upright, to 8.
int exif_orientation(Encoded jpeg) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(exif_data_new_from_data(jpeg.data, jpeg.size),
                                                                   exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

scene::Image turn_upright(const scene::Image& stored, int orientation) {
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

}  // namespace

Result<uint64_t> decoded_size(std::string_view bytes, std::string_view name) {
  return inspect(bytes, name).map([](const Inspected& image) { return image.header.decoded_size(); });
}

Result<scene::Image> decode_image(std::string_view bytes, std::string_view name, Orientation orientation) {
  LIMN_LET(const Inspected found, inspect(bytes, name));
  const scene::Image image{static_cast<uint32_t>(found.header.width), static_cast<uint32_t>(found.header.height),
                           found.header.format(), found.codec.linear, found.codec.decode(found.file, found.header)};
  if (!image.pixels) return damaged(name, found.codec);
  if (orientation == Orientation::as_stored || found.codec.name != "JPEG") return image;
  return turn_upright(image, exif_orientation(found.file));
}

}  // namespace limn::assets
