#pragma once

#include <string>
#include <string_view>

namespace limn {

/// A literal of the language for this text. A carriage return, which has no escape, becomes a line feed.
inline std::string literal(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const bool ends_line = letter == '\n' || letter == '\r';
    if (ends_line || std::string_view("\"\\{}").find(letter) != std::string_view::npos) quoted += '\\';
    quoted += ends_line ? 'n' : letter;
  }
  return quoted + '"';
}

}  // namespace limn
