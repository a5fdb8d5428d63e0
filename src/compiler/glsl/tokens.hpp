#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/glsl/glslang.hpp"
#include "compiler/glsl/tables.hpp"
#include "compiler/glsl/unit.hpp"

namespace limn::glsl {

/// A unit after the preprocessor. Brackets, braces, commas and semicolons are tokens; all else is parted by spaces.
struct Tokens {
  struct Token {
    uint32_t start;
    uint32_t length;
    uint32_t file;
    uint32_t line;
  };

  std::string text;
  std::vector<Token> tokens;  ///< A directive is one.
  std::vector<std::shared_ptr<const Source>> files;
  std::shared_ptr<const Source> blamed;  ///< For what is wrong in a file of ours, or in none.
  std::vector<Table> tables;

  /// Empty past either end.
  std::string_view operator[](size_t index) const {
    return index < tokens.size() ? std::string_view(text).substr(tokens[index].start, tokens[index].length) : "";
  }
  /// Views of tokens stay good only if `with` is empty.
  void replace(size_t index, std::string_view with) {
    tokens[index].start = static_cast<uint32_t>(text.size());
    tokens[index].length = static_cast<uint32_t>(with.size());
    text += with;
  }
  Origin origin(uint32_t file, uint32_t line) const {
    return line == 0 || file >= files.size() || files[file]->standard() ? Origin{blamed} : Origin{files[file], line};
  }
};

inline constexpr std::string_view word_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

inline bool is_one_of(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, token) != 0;
}
inline bool opens(std::string_view token) { return is_one_of(token, {"(", "[", "{"}); }
inline bool closes(std::string_view token) { return is_one_of(token, {")", "]", "}"}); }

struct Version {
  std::string text;  ///< What follows `#version`.
  uint32_t number = 0;
};
Version version_of(const Unit& unit);

std::optional<Tokens> preprocess(const Unit& unit, bool vulkan, Context& context);

Diagnostic to_diagnostic(const library::Error& error, const Origin& origin);

}  // namespace limn::glsl
