#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace limn::assets {

/// The bytes in a `data:` URI, or nothing if it is malformed.
std::optional<std::string> decode_data_uri(std::string_view uri);

/// The resolver's path for a URI that the file at `base` holds, or nothing unless the URI is a relative path.
std::optional<std::string> resolve_uri(std::string_view base, std::string_view uri);

}  // namespace limn::assets
