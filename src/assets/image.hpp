#pragma once

#include <string_view>

#include "limn/result.hpp"
#include "scene/image.hpp"

/// PNG, JPEG, WebP, Radiance HDR and OpenEXR, told apart by their first bytes. Errors call the image `name`.
namespace limn::assets {

inline constexpr uint64_t max_image_bytes = uint64_t{1} << 30U;

/// Whether to turn a JPEG as its EXIF data asks. A model's uvs refer to the pixels as they are stored.
enum class Orientation : uint8_t { upright, as_stored };

/// How many bytes the image takes once decoded, from its header alone. An image past the limits is refused.
Result<uint64_t> decoded_size(std::string_view bytes, std::string_view name);

/// The values as the file holds them: `rgba8unorm`, or `rgba32float` if it has more than 8 bits to a channel.
Result<scene::Image> decode_image(std::string_view bytes, std::string_view name,
                                  Orientation orientation = Orientation::upright);

}  // namespace limn::assets
