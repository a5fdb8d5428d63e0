// Shadertoy's volumes. One becomes an image of its slices, each below the last.

#include <cstring>

#include "assets/codecs/codecs.hpp"

namespace limn::assets::codecs {
namespace {

/// As it lies at the start of the file, before the texels.
struct Layout {
  std::array<char, 4> signature;
  std::array<uint32_t, 3> size;
  uint8_t channels;
  uint8_t order;
  uint16_t format;  ///< Zero for bytes.
};

Layout layout_of(Encoded file) {
  Layout layout{};
  std::memcpy(&layout, file.data, std::min<size_t>(file.size, sizeof layout));
  return layout;
}

/// The image does not say how many slices it has, so they must be square.
std::optional<Header> read_header(Encoded file) {
  const Layout layout = layout_of(file);
  const auto [width, height, depth] = layout.size;
  if (width != height || std::max(width, depth) > scene::max_image_side) return std::nullopt;
  if (layout.channels < 1 || layout.channels > 4 || layout.order != 0 || layout.format != 0) return std::nullopt;
  const Header header{width, int64_t{height} * depth, false};
  const int64_t bytes = int64_t{sizeof layout} + header.width * header.height * layout.channels;
  return bytes <= file.size ? std::optional(header) : std::nullopt;
}

scene::Pixels decode(Encoded file, const Header& header) {
  const size_t channels = layout_of(file).channels;
  auto pixels = header.allocate();
  for (size_t i = 0; i < pixels->size() / 4; ++i) {
    (*pixels)[4 * i + 3] = std::byte{255};
    std::memcpy(&(*pixels)[4 * i], file.data + sizeof(Layout) + i * channels, channels);
  }
  return pixels;
}

}  // namespace

const Codec volume{"volume", "BIN", true, read_header, decode};

}  // namespace limn::assets::codecs
