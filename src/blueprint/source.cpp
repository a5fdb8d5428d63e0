#include "blueprint/source.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "base/utf8.hpp"

namespace limn {

Source::Source(std::string name, std::string text, bool standard)
    : name_(std::move(name)), text_(std::move(text)), standard_(standard), line_starts_{0} {
  if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
  const char* bytes = text_.c_str();
  line_starts_.reserve(text_.size() / 32);
  // The search stops at a zero too, which the text may hold.
  for (uint32_t i = 0; (i += std::strcspn(bytes + i, "\r\n")) < text_.size(); ++i) {
    if (bytes[i] == '\n' || (bytes[i] == '\r' && bytes[i + 1] != '\n')) line_starts_.push_back(i + 1);
  }
}

Place Source::place(uint32_t offset, uint32_t length) const {
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  const uint32_t start = *(next_line - 1);
  std::string_view line = std::string_view(text_).substr(start);
  line = line.substr(0, line.find_first_of("\r\n"));
  const size_t column = std::min<size_t>(offset - start, line.size());
  return {.file = name_,
          .line = static_cast<uint32_t>(next_line - line_starts_.begin()),
          .column = count_code_points(line.substr(0, column)) + 1,
          .length = count_code_points(line.substr(column, length)),
          .excerpt = std::string(line)};
}

uint32_t SourceMap::add(std::shared_ptr<const Source> source) {
  const uint32_t start = end_;
  end_ += static_cast<uint32_t>(source->text().size()) + 1;  // The end of a file is a position too.
  entries_.push_back({start, std::move(source)});
  return start;
}

const SourceMap::Entry& SourceMap::entry_at(uint32_t offset) const {
  return *(std::ranges::upper_bound(entries_, offset, {}, &Entry::start) - 1);
}

Place SourceMap::place(Span span) const {
  if (span.start == 0) return {};
  const Entry& entry = entry_at(span.start);
  return entry.source->place(span.start - entry.start, span.length);
}

bool SourceMap::in_user_code(Span span) const { return span.start != 0 && !entry_at(span.start).source->standard(); }

}  // namespace limn
