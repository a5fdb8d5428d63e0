#pragma once

#include <optional>
#include <string>

#include "assets/image.hpp"

namespace limn::app {

/// How a converted image starts. Then come its width, its height and its flags (1 for `rgba32float`, 2 for linear) as
/// little-endian u32, and its pixels as one gzip stream.
inline constexpr std::string_view texture_signature = "LIMNTEX1";

/// Gives nothing if a browser decodes the image to the same pixels as it is. Errors call the image `name`.
Result<std::optional<std::string>> convert_image(std::string_view bytes, std::string_view name);

}  // namespace limn::app
