#include "compiler/toys/words.hpp"

#include <algorithm>
#include <array>

namespace limn::toys {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool in_word(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

}  // namespace

void Words::add(std::string_view glsl) {
  while (!glsl.empty()) {
    size_t end = std::ranges::find_if_not(glsl, in_word) - glsl.begin();
    if (end != 0) {
      words_.push_back(glsl.substr(0, end));
    } else if (glsl.starts_with("/*")) {
      end = std::min(glsl.find("*/", 2), glsl.size()) + 2;
    } else {
      end = glsl.starts_with("//") ? glsl.find_first_of("\r\n") : 1;
    }
    glsl.remove_prefix(std::min(end, glsl.size()));
  }
}

bool Words::has(std::string_view word) const { return std::ranges::count(words_, word) != 0; }

bool Words::has(std::string_view type, std::string_view word) const {
  return !std::ranges::search(words_, std::array{type, word}).empty();
}

bool Words::declares(std::string_view word) const {
  static constexpr std::array<std::string_view, 7> openers{"define", "void", "int", "float", "vec2", "vec3", "vec4"};
  return std::ranges::any_of(openers, [&](std::string_view each) { return has(each, word); });
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, in_word);
}

}  // namespace limn::toys
