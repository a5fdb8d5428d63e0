#include "sketch/typed.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/utf8.hpp"

namespace limn::sketch {
namespace {

uint32_t offset_of(const Place& place, const std::string& text) {
  const Source source({}, text, false);
  uint32_t low = 0;
  for (auto high = static_cast<uint32_t>(text.size()); low < high;) {
    const uint32_t middle = (low + high) / 2;
    const Place there = source.place(middle, 0);
    if (std::pair(there.line, there.column) < std::pair(place.line, place.column)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  while (low < text.size() && !starts_code_point(text[low])) ++low;
  return low;
}

}  // namespace

TypedCode::TypedCode(Typed typed) : typed_(std::move(typed)), items_(outline_of(typed_.text).items) {
  wrap(!items_.empty() && items_.back().kind == ItemKind::expression);
}

bool TypedCode::declares_variable(std::string_view name) const {
  return std::ranges::any_of(items_, [&](const Item& item) { return item.is_variable && item.name == name; });
}

bool TypedCode::stop_printing() {
  if (is_definition() || items_.back().kind != ItemKind::expression) return false;
  if (typed_.text[items_.back().end - 1] != ')') return false;
  wrap(false);
  return true;
}

void TypedCode::wrap(bool prints) {
  addition_ = {typed_.name, {}};
  insertions_.clear();
  uint32_t copied = 0;
  const auto insert = [&](size_t at, std::string_view text) {
    addition_.text.append(typed_.text, copied, at - copied).append(text);
    copied = static_cast<uint32_t>(at);
    insertions_.push_back({copied, static_cast<uint32_t>(text.size())});
  };
  if (!is_definition()) insert(0, fmt::format("@export fn {}() {{\n", function_name));
  if (!items_.empty()) {
    const Item& last = items_.back();
    if (prints) insert(last.start, "print((");
    const bool ended = typed_.text[last.end - 1] == '}' || typed_.text[last.end] == ';';
    insert(last.end, prints ? "));" : ended ? "" : ";");
  }
  insert(typed_.text.size(), is_definition() ? "" : "\n}");
}

void TypedCode::show_as_typed(Diagnostic& diagnostic) const {
  show_as_typed(diagnostic.place);
  for (Note& note : diagnostic.notes) show_as_typed(note.place);
}

void TypedCode::show_as_typed(Place& place) const {
  if (place.file != typed_.name || place.line == 0) return;
  uint32_t offset = offset_of(place, addition_.text);
  for (const auto [at, length] : insertions_) {
    if (offset > at) offset -= std::min(offset - at, length);
  }
  const uint32_t length = place.length;
  place = Source(typed_.name, typed_.text, false).place(offset, static_cast<uint32_t>(typed_.text.size()));
  place.length = std::min(place.length, length);
}

}  // namespace limn::sketch
