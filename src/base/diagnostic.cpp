#include <algorithm>

#include "base/fail.hpp"
#include "base/utf8.hpp"

namespace limn {
namespace {

std::string heading(const Place& place) {
  if (place.file.empty()) return {};
  if (place.line == 0) return fmt::format("{}: ", place.file);
  return fmt::format("{}:{}:{}: ", place.file, place.line, place.column);
}

/// The source line over a marker. Of a long line it shows only the part around the column.
std::string excerpt(const Place& place) {
  if (place.excerpt.empty()) return {};
  constexpr uint32_t reach = 100;
  const uint32_t first = place.column > reach ? place.column - reach : 1;
  std::string line;
  std::string indent;
  uint32_t column = 0;
  for (const char byte : place.excerpt) {
    const bool starts = starts_code_point(byte);
    column += starts ? 1 : 0;
    if (column < first || column > place.column + reach) continue;
    const bool control = static_cast<unsigned char>(byte) < ' ' && byte != '\t';
    line += control ? '?' : byte;
    if (starts && column < place.column) indent += byte == '\t' ? '\t' : ' ';
  }
  const std::string marker(std::clamp(place.length, 1U, reach) - 1, '~');
  return fmt::format("{:5} | {}\n      | {}^{}\n", place.line, line, indent, marker);
}

}  // namespace

std::string to_string(const Diagnostic& diagnostic) {
  const char* severity = diagnostic.severity == Severity::error ? "error" : "warning";
  std::string text = fmt::format("{}{}[{}]: {}\n{}", heading(diagnostic.place), severity, diagnostic.id,
                                 diagnostic.message, excerpt(diagnostic.place));
  for (const Note& note : diagnostic.notes) {
    text += fmt::format("{}note: {}\n{}", heading(note.place), note.message, excerpt(note.place));
  }
  return text;
}

Failure make_failure(Fault fault, std::string_view id, fmt::string_view format, fmt::format_args args) {
  return Failure(Diagnostic{.id = id, .message = fmt::vformat(format, args), .fault = fault});
}

}  // namespace limn
