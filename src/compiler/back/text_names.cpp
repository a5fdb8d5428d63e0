#include "compiler/back/text_names.hpp"

#include <algorithm>

namespace limn::back {
namespace {

/// Browsers limit the length of a token.
constexpr size_t longest_name = 200;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool looks_local(std::string_view name) {
  return name.size() > 1 && (name[0] == 'p' || name[0] == 'v' || name[0] == 't') &&
         std::ranges::all_of(name.substr(1), is_digit);
}

}  // namespace

Vocabulary::Words Vocabulary::words(std::string_view list) {
  Words found;
  for (size_t start = 0; start < list.size();) {
    const size_t end = std::min(list.find(' ', start), list.size());
    found.emplace(list.substr(start, end - start));
    start = end + 1;
  }
  return found;
}

/// A capture is named by its path, such as `parts[2].color`. GLSL forbids two underscores in a row.
std::string Namer::spell(std::string_view wanted) const {
  const bool keeps_unicode = vocabulary_.takes_unicode && wanted.size() <= longest_name;
  std::string name;
  for (const char c : wanted.substr(0, longest_name)) {
    if (is_letter(c) || is_digit(c) || (keeps_unicode && static_cast<unsigned char>(c) >= 0x80)) {
      name += c;
    } else if (c != ']' && c != ')' && !name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.empty() || name == "_") return "unnamed";
  const auto begins = [&](std::string_view prefix) { return (name + '_').starts_with(prefix); };
  if (is_digit(name[0]) || std::ranges::any_of(vocabulary_.prefixes, begins)) name.insert(name.begin(), 'a');
  return name;
}

bool Namer::is_reserved(const std::string& name) const {
  return vocabulary_.keywords.contains(name) ||
         (scope_ == Scope::module && (vocabulary_.predeclared.contains(name) || looks_local(name)));
}

std::string Namer::claim(std::string_view wanted) {
  const std::string stem = spell(wanted);
  std::string name = stem;
  while (is_reserved(name) || !taken_.emplace(name, 0).second) {
    name = stem + (stem.ends_with('_') ? "" : "_") + std::to_string(++taken_[stem]);
  }
  return name;
}

}  // namespace limn::back
