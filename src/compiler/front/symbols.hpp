#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/arena.hpp"

// X(enumerator, spelling)
// clang-format off
#define LIMN_KEYWORDS(X)                                                                                          \
  X(kw_alias, "alias") X(kw_await, "await") X(kw_break, "break") X(kw_case, "case") X(kw_const, "const")          \
  X(kw_const_assert, "const_assert") X(kw_continue, "continue") X(kw_continuing, "continuing")                    \
  X(kw_default, "default") X(kw_diagnostic, "diagnostic") X(kw_discard, "discard") X(kw_else, "else")             \
  X(kw_enable, "enable") X(kw_false, "false") X(kw_fn, "fn") X(kw_for, "for") X(kw_if, "if")                      \
  X(kw_import, "import") X(kw_let, "let") X(kw_loop, "loop") X(kw_override, "override")                           \
  X(kw_requires, "requires") X(kw_return, "return") X(kw_struct, "struct") X(kw_switch, "switch")                 \
  X(kw_true, "true") X(kw_var, "var") X(kw_while, "while")

/// Ordinary names that mean something to the parser in certain places. WGSL reserves those from `as` on.
#define LIMN_CONTEXTUAL_WORDS(X)                                                                                  \
  X(awaited, "awaited") X(dispatch, "dispatch")                                                                   \
  X(draw, "draw") X(feedback, "feedback") X(fragment, "fragment") X(in, "in") X(out, "out")                       \
  X(parallel, "parallel") X(profile, "profile") X(program, "program") X(shade, "shade") X(vertex, "vertex")       \
  X(as, "as") X(enum_word, "enum") X(package, "package") X(standard, "std") X(super, "super") X(underscore, "_")
// clang-format on

namespace limn::front {

/// An interned name. The keywords come first, in the order of their tokens.
enum class Symbol : uint32_t {
  none,
#define LIMN_ENUMERATOR(name, spelling) name,
  LIMN_KEYWORDS(LIMN_ENUMERATOR) LIMN_CONTEXTUAL_WORDS(LIMN_ENUMERATOR)
#undef LIMN_ENUMERATOR
};

constexpr size_t index(Symbol symbol) { return static_cast<size_t>(symbol); }

class Symbols {
 public:
  Symbols();

  Symbol intern(std::string_view text);
  /// Lasts as long as the table.
  std::string_view text(Symbol symbol) const { return texts_[index(symbol)]; }
  /// Whether WGSL forbids it as a name.
  bool is_reserved(Symbol symbol) const;
  size_t size() const { return texts_.size(); }

 private:
  /// Names are short, which is where FNV-1a is quickest.
  struct Hash {
    size_t operator()(std::string_view text) const {
      uint32_t hash = 2166136261U;
      for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
      return hash;
    }
  };

  size_t reserved_end_ = 0;
  Arena storage_;
  std::vector<std::string_view> texts_;
  tsl::robin_map<std::string_view, Symbol, Hash> symbols_;
};

}  // namespace limn::front
