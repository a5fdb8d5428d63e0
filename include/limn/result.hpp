#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

namespace limn {

/// A position in a user's file. Lines and columns count from 1, columns in code points; 0 means unknown.
struct Place {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t length = 0;  ///< Code points to underline.
  std::string excerpt;  ///< The source line, without its line end.

  bool operator==(const Place&) const = default;
};

enum class Severity : uint8_t { error, warning };

/// Who can mend an error: the author of the input, or whoever looks after the device and the system.
enum class Fault : uint8_t { input, system };

struct Note {
  std::string message;
  Place place;
};

struct Diagnostic {
  std::string_view id;  ///< Stable and in kebab case, such as "unknown-name". Always a string literal.
  std::string message;
  Place place;
  std::vector<Note> notes;
  Severity severity = Severity::error;
  Fault fault = Fault::input;
};

/// `file:line:column: error[id]: message`, then the source line and the notes. Ends in a newline.
std::string to_string(const Diagnostic& diagnostic);

template <class T = void>
using Result = tl::expected<T, Diagnostic>;

}  // namespace limn
