#pragma once

#include <string>
#include <string_view>

namespace limn {

/// A literal of the language that stands for exactly this text.
inline std::string literal(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (std::string_view("\"\\{}\n").find(letter) != std::string_view::npos) quoted += '\\';
    quoted += letter == '\n' ? 'n' : letter;
  }
  return quoted + '"';
}

}  // namespace limn
