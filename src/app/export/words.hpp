#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace limn::app {

/// The bytes of little-endian u32.
inline std::string words(std::initializer_list<uint32_t> values) {
  static_assert(std::endian::native == std::endian::little);
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(uint32_t)};
}

}  // namespace limn::app
