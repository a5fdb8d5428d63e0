#include "blueprint/source.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "base/utf8.hpp"

namespace limn {

Place Origin::place() const { return file ? file->place_in_line(line) : Place{}; }

Source::Source(std::string name, std::string text, bool standard, std::vector<Origin> origins)
    : name_(std::move(name)),
      text_(std::move(text)),
      standard_(standard),
      line_starts_{0},
      origins_(std::move(origins)) {
  if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
  const char* bytes = text_.c_str();
  line_starts_.reserve(text_.size() / 32);
  // The search stops at a zero too, which the text may hold.
  for (uint32_t i = 0; (i += std::strcspn(bytes + i, "\r\n")) < text_.size(); ++i) {
    if (bytes[i] == '\n' || (bytes[i] == '\r' && bytes[i + 1] != '\n')) line_starts_.push_back(i + 1);
  }
}

std::string_view Source::line_from(uint32_t start) const {
  const std::string_view rest = std::string_view(text_).substr(start);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

Place Source::place_in_line(uint32_t line, std::string_view word) const {
  if (line == 0) return {.file = name_};
  const uint32_t start = line_starts_[std::min<size_t>(line, line_starts_.size()) - 1];
  const std::string_view text = line_from(start);
  const auto in_name = [&](size_t at) {
    return at < text.size() && (std::isalnum(uint8_t(text[at])) || text[at] == '_');
  };
  for (size_t at = text.find(word); !word.empty() && at != std::string_view::npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if (!(in_name(at - 1) && in_name(at)) && !(in_name(end - 1) && in_name(end))) return place(start + at, word.size());
  }
  const size_t indent = std::min(text.find_first_not_of(" \t"), text.size());
  return place(start + indent, text.size() - indent);
}

Place Source::place(uint32_t offset, uint32_t length) const {
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  if (!origins_.empty())
    return origins_[std::min<size_t>(next_line - line_starts_.begin(), origins_.size()) - 1].place();
  const uint32_t start = *(next_line - 1);
  const std::string_view line = line_from(start);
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
