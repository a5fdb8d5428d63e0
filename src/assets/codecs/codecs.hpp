#pragma once

#include <optional>
#include <string_view>

#include "scene/image.hpp"

namespace limn::assets::codecs {

/// A file's bytes as the libraries take them.
struct Encoded {
  const unsigned char* data;
  int size;
};

struct Header {
  int64_t width;
  int64_t height;
  bool deep;  ///< More than 8 bits to a channel.

  TextureFormat format() const { return deep ? TextureFormat::rgba32float : TextureFormat::rgba8unorm; }
  uint64_t decoded_size() const { return width * height * format_info(format()).bytes; }
  std::shared_ptr<std::vector<std::byte>> allocate() const {
    return std::make_shared<std::vector<std::byte>>(decoded_size());
  }
};

/// One image format. Each function gives nothing for a file that it cannot read.
struct Codec {
  std::string_view name;
  std::string_view signature;
  bool linear;
  std::optional<Header> (*header)(Encoded file);
  /// `header` is the file's, and is within the limits.
  scene::Pixels (*decode)(Encoded file, const Header& header);
};

extern const Codec png;
extern const Codec jpeg;
extern const Codec webp;
extern const Codec hdr;
extern const Codec exr;
extern const Codec volume;

/// Turns the image that a JPEG file holds as its EXIF data asks.
scene::Image turn_upright(const scene::Image& stored, Encoded file);

}  // namespace limn::assets::codecs
