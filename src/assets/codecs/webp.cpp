#include <webp/decode.h>

#include "assets/codecs/codecs.hpp"

namespace limn::assets::codecs {
namespace {

std::optional<Header> read_header(Encoded file) {
  int width = 0;
  int height = 0;
  if (!WebPGetInfo(file.data, file.size, &width, &height)) return std::nullopt;
  return Header{width, height, false};
}

scene::Pixels decode(Encoded file, const Header& header) {
  auto pixels = header.allocate();
  auto* bytes = reinterpret_cast<uint8_t*>(pixels->data());
  if (!WebPDecodeRGBAInto(file.data, file.size, bytes, pixels->size(), static_cast<int>(header.width * 4)))
    return nullptr;
  return pixels;
}

}  // namespace

const Codec webp{"WebP", "RIFF", false, read_header, decode};

}  // namespace limn::assets::codecs
