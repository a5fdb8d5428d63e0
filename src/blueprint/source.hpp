#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "limn/result.hpp"

namespace limn {

/// A run of bytes in a `SourceMap`. The default is nowhere.
struct Span {
  uint32_t start = 0;
  uint32_t length = 0;
};

class Source;

/// The line of an author's file that a line of translated text stands for.
struct Origin {
  std::shared_ptr<const Source> file;
  uint32_t line = 0;  ///< From 1. Zero is the file as a whole.

  Place place() const;
};

/// A source file's text, without any byte-order mark.
class Source {
 public:
  /// A translation has an origin for each line, and every place in it is one of those.
  Source(std::string name, std::string text, bool standard, std::vector<Origin> origins = {});

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }
  /// Part of `std/`. Errors there are shown at the user's call.
  bool standard() const { return standard_; }
  Place place(uint32_t offset, uint32_t length) const;
  /// The first `word` in a line, or else all of that line but its indentation.
  Place place_in_line(uint32_t line, std::string_view word = {}) const;

 private:
  std::string_view line_from(uint32_t start) const;

  std::string name_;
  std::string text_;
  bool standard_;
  std::vector<uint32_t> line_starts_;
  std::vector<Origin> origins_;
};

/// Lays a program's files end to end, so that one offset names both a file and a position in it.
class SourceMap {
 public:
  /// Returns the offset of the file's first byte.
  uint32_t add(std::shared_ptr<const Source> source);

  Place place(Span span) const;
  /// Whether the span is in a file of the user's own.
  bool in_user_code(Span span) const;

 private:
  struct Entry {
    uint32_t start;
    std::shared_ptr<const Source> source;
  };
  const Entry& entry_at(uint32_t offset) const;

  std::vector<Entry> entries_;
  uint32_t end_ = 1;
};

}  // namespace limn
