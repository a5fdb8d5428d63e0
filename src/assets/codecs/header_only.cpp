// Where libraries come only as headers, stb_image is compiled here, and reads JPEG too.

#define STB_IMAGE_IMPLEMENTATION
#define STBI_NO_STDIO
#define STBI_ONLY_HDR
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb_image.h>

#include "assets/codecs/codecs.hpp"

namespace limn::assets::codecs {

const Codec jpeg{"JPEG", "\xFF\xD8", false, [](Encoded file) { return png.header(file); },
                 [](Encoded file, const Header& header) { return png.decode(file, header); }};

}  // namespace limn::assets::codecs
