#include "app/export/translation.hpp"

#include <fmt/ranges.h>

#include <map>

#include "compiler/shipped/format.hpp"

namespace limn::app {
namespace {

struct Writer {
  void number(size_t value) { bytes += fmt::format("{} ", value); }
  void text(std::string_view value) { bytes += fmt::format("{} {}", value.size(), value); }

  void message(std::string_view message, const Place& place) {
    text(message);
    text(place.file);
    for (const uint32_t each : {place.line, place.column, place.length}) number(each);
    text(place.excerpt);
  }

  void diagnostic(const Diagnostic& diagnostic) {
    text(diagnostic.id);
    number(diagnostic.severity == Severity::warning ? 1 : 0);
    message(diagnostic.message, diagnostic.place);
    number(diagnostic.notes.size());
    for (const Note& note : diagnostic.notes) message(note.message, note.place);
  }

  /// Of the author's files, only the lines that are some line's origin are kept.
  void origins(std::span<const Place> places) {
    std::map<std::string_view, std::vector<std::string_view>> files;
    for (const Place& place : places) {
      if (place.file.empty()) continue;
      std::vector<std::string_view>& lines = files[place.file];
      if (place.line > lines.size()) lines.resize(place.line);
      if (place.line != 0) lines[place.line - 1] = place.excerpt;
    }
    number(files.size());
    for (const auto& [name, lines] : files) {
      text(name);
      text(fmt::format("{}", fmt::join(lines, "\n")));
    }
    number(places.size());
    for (const Place& place : places) {
      number(place.file.empty() ? 0 : std::distance(files.begin(), files.find(place.file)) + 1);
      number(place.line);
    }
  }

  std::string bytes{shipped::signature};
};

std::vector<Place> place_of_each_line(const Source& source) {
  const std::string& text = source.text();
  std::vector<Place> places{source.place(0, 0)};
  for (size_t end = text.find('\n'); end < text.size() - 1; end = text.find('\n', end + 1))
    places.push_back(source.place(end + 1, 0));
  return places;
}

}  // namespace

std::string encode_translation(const Source* translation, std::span<const Diagnostic> diagnostics) {
  Writer out;
  out.number(diagnostics.size());
  for (const Diagnostic& each : diagnostics) out.diagnostic(each);
  out.origins(translation ? place_of_each_line(*translation) : std::vector<Place>());
  if (translation) {
    out.text(translation->name());
    out.text(translation->text());
  }
  return std::move(out.bytes);
}

}  // namespace limn::app
