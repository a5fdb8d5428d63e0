#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace limn {

constexpr bool starts_code_point(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

inline uint32_t count_code_points(std::string_view text) {
  return static_cast<uint32_t>(std::count_if(text.begin(), text.end(), starts_code_point));
}

}  // namespace limn
