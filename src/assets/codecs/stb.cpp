#include <stb_image.h>

#include <algorithm>
#include <cstring>

#include "assets/codecs/codecs.hpp"

namespace limn::assets::codecs {
namespace {

using scene::Pixels;

/// Copies and frees what a decoder gave, which is null if it failed.
Pixels take_pixels(void* decoded, const Header& header) {
  if (!decoded) return nullptr;
  const std::unique_ptr<std::byte, void (*)(void*)> bytes(static_cast<std::byte*>(decoded), stbi_image_free);
  return std::make_shared<std::vector<std::byte>>(bytes.get(), bytes.get() + header.decoded_size());
}

std::optional<Header> read_header(Encoded file) {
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

Pixels decode_png(Encoded file, const Header& header) {
  if (header.deep) return decode_16_bits(file);
  int width = 0;
  int height = 0;
  return take_pixels(stbi_load_from_memory(file.data, file.size, &width, &height, nullptr, 4), header);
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
  Pixels pixels = take_pixels(stbi_loadf_from_callbacks(&callbacks, &reader, &width, &height, nullptr, 4), header);
  return reader.overran ? nullptr : pixels;
}

}  // namespace

const Codec png{"PNG", "\x89PNG", false, read_header, decode_png};
const Codec hdr{"HDR", "#?", true, read_header, decode_hdr};

}  // namespace limn::assets::codecs
