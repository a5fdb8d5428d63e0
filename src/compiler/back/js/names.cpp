#include "compiler/back/js/names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace limn::back::js {

const Vocabulary& vocabulary() {
  constexpr std::string_view reserved =
      "arguments await break case catch class const continue debugger default delete do else enum eval export extends "
      "false finally for function if implements import in instanceof interface let new null package private protected "
      "public return static super switch this throw true try typeof undefined var void while with yield "
      "Float32Array Float64Array Infinity Int32Array Math NaN String Uint32Array blueprints f32 place runtime";
  static const Vocabulary words{
      .keywords = Vocabulary::words(fmt::format("{} {} {}", reserved, runtime_names, language_names)),
      .takes_unicode = true};
  return words;
}

std::string used_names(std::string_view names, std::string_view code) {
  constexpr size_t row_length = 100;
  std::string text;
  size_t row_start = 0;
  while (!names.empty()) {
    const std::string name(names.substr(0, names.find(' ')));
    names.remove_prefix(std::min(names.size(), name.size() + 1));
    const auto is_followed_by = [&](char next) { return code.find(name + next) != std::string_view::npos; };
    if (std::ranges::none_of(std::string_view("([.,"), is_followed_by)) continue;
    const bool starts_row = text.size() - row_start > row_length;
    if (starts_row) row_start = text.size();
    text += (text.empty() ? "" : starts_row ? ",\n  " : ", ") + name;
  }
  return text;
}

}  // namespace limn::back::js
