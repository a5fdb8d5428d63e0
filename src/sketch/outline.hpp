#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace limn::sketch {

enum class ItemKind : uint8_t { declaration, statement, expression };

/// What stands between two semicolons or closing braces that are outside all brackets.
struct Item {
  ItemKind kind = ItemKind::statement;
  uint32_t start = 0;
  uint32_t end = 0;   ///< In bytes, before any semicolon.
  uint64_t hash = 0;  ///< Of its tokens, so not of its comments and spacing.
  std::string name;   ///< That it declares, if any.
  bool is_variable = false;
};

/// The shape of some source, as far as its tokens tell it. The source need not be right.
struct Outline {
  std::vector<Item> items;
  bool unfinished = false;  ///< It ends inside brackets or a comment, or where more must follow.
};

Outline outline_of(const std::string& text);

/// Cuts typed text wherever declarations and other code meet. `Sketch::type` takes one piece at a time.
std::vector<std::string> split_typed(const std::string& text);

}  // namespace limn::sketch
