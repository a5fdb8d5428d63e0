#pragma once

#include <string_view>
#include <vector>

/// Numbers as users type them.
namespace limn {

/// Finite numbers parted by commas, with any spaces around them. Gives none unless the text is all that.
std::vector<float> parse_numbers(std::string_view text);

/// `#rrggbb` or `#rrggbbaa`, each channel from 0 to 1 and not decoded. Gives none for any other text.
std::vector<float> parse_hex_color(std::string_view text);

std::string_view trim(std::string_view text);

}  // namespace limn
