#include "app/export/images.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include "app/export/words.hpp"
#include "base/check.hpp"
#include "base/fail.hpp"

namespace limn::app {
namespace {

constexpr size_t png_depth_offset = 24;

bool suits_browsers(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return bytes.size() > png_depth_offset && bytes[png_depth_offset] <= 8;
  return bytes.starts_with("\xFF\xD8") || bytes.starts_with("RIFF");
}

Result<std::string> gzip(const std::vector<std::byte>& bytes) {
  constexpr int with_gzip_header = MAX_WBITS + 16;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()), .avail_in = static_cast<uInt>(bytes.size())};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, with_gzip_header, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    return fail_system("out-of-memory", "out of memory");
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  const int outcome = deflate(&stream, Z_FINISH);
  LIMN_CHECK(outcome == Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

Result<std::optional<std::string>> convert_image(std::string_view bytes, std::string_view name) {
  LIMN_TRY(assets::decoded_size(bytes, name));
  if (suits_browsers(bytes)) return std::nullopt;
  LIMN_LET(const scene::Image image, assets::decode_image(bytes, name));
  LIMN_LET(const std::string pixels, gzip(*image.pixels));
  const uint32_t flags = (image.format == TextureFormat::rgba32float ? 1U : 0U) | (image.linear ? 2U : 0U);
  return std::string(texture_signature) + words({image.width, image.height, flags}) + pixels;
}

}  // namespace limn::app
