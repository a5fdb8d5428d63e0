#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace limn::app {

/// A string of JSON, and so of JavaScript.
inline std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += static_cast<unsigned char>(letter) < ' ' ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return quoted + '"';
}

}  // namespace limn::app
