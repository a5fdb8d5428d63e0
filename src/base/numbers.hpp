#pragma once

#include <string_view>
#include <system_error>
#include <vector>

/// Numbers as users type them.
namespace limn {

/// As `std::from_chars`, for the whole of the text. `Real` is float or double, and hexadecimal comes with no `0x`.
template <class Real>
std::errc parse_real(std::string_view text, Real& value, bool hex = false);

/// Finite numbers parted by commas, with any spaces around them. Gives none unless the text is all that.
std::vector<float> parse_numbers(std::string_view text);

/// `#rrggbb` or `#rrggbbaa`, each channel from 0 to 1 and not decoded. Gives none for any other text.
std::vector<float> parse_hex_color(std::string_view text);

std::string_view trim(std::string_view text);

}  // namespace limn
