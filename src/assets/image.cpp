#include "assets/image.hpp"

#include <algorithm>
#include <climits>

#include "assets/codecs/codecs.hpp"
#include "base/fail.hpp"
#include "base/parts.hpp"

namespace limn::assets {
namespace {

using codecs::Codec;
using codecs::Encoded;
using codecs::Header;

const Codec* codec_for(std::string_view bytes) {
  const auto first_of = [&](std::initializer_list<const Codec*> all) {
    const auto found =
        std::ranges::find_if(all, [&](const Codec* codec) { return bytes.starts_with(codec->signature); });
    return found == all.end() ? nullptr : *found;
  };
  if constexpr (in_browser) {
    return first_of({&codecs::png, &codecs::jpeg, &codecs::hdr, &codecs::volume});
  } else {
    return first_of({&codecs::png, &codecs::jpeg, &codecs::webp, &codecs::hdr, &codecs::exr, &codecs::volume});
  }
}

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
  const Codec* codec = codec_for(bytes);
  constexpr std::string_view kinds = in_browser ? "PNG, JPEG or HDR" : "PNG, JPEG, WebP, HDR or EXR";
  if (!codec) return fail("bad-image", "'{}' is not a {} image", name, kinds);
  if (bytes.size() > INT_MAX) return fail("image-too-large", "the file '{}' is past the limit of 2 GiB", name);
  const Encoded file{reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())};
  const std::optional<Header> header = codec->header(file);
  if (!header || header->width <= 0 || header->height <= 0) return damaged(name, *codec);
  if (std::max(header->width, header->height) > scene::max_image_side || header->decoded_size() > max_image_bytes) {
    return fail("image-too-large", "'{}' is {} by {} pixels; the limits are {} a side and {} MiB once decoded", name,
                header->width, header->height, scene::max_image_side, max_image_bytes >> 20U);
  }
  return Inspected{*codec, file, *header};
}

}  // namespace

Result<uint64_t> decoded_size(std::string_view bytes, std::string_view name) {
  return inspect(bytes, name).map([](const Inspected& image) { return image.header.decoded_size(); });
}

Result<scene::Image> decode_image(std::string_view bytes, std::string_view name, Orientation orientation) {
  LIMN_LET(const Inspected found, inspect(bytes, name));
  scene::Image image{static_cast<uint32_t>(found.header.width), static_cast<uint32_t>(found.header.height),
                     found.header.format(), found.codec.linear, found.codec.decode(found.file, found.header)};
  if (!image.pixels) return damaged(name, found.codec);
  if constexpr (!in_browser) {
    if (orientation == Orientation::upright && &found.codec == &codecs::jpeg)
      return codecs::turn_upright(image, found.file);
  }
  return image;
}

}  // namespace limn::assets
