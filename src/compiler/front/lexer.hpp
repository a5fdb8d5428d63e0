#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "blueprint/source.hpp"
#include "compiler/front/symbols.hpp"

// X(enumerator, spelling). Each compound assignment is as far from `plus_equal` as its operator is from `plus`.
// clang-format off
#define LIMN_PUNCTUATION(X)                                                                                        \
  X(open_paren, "(") X(close_paren, ")") X(open_bracket, "[") X(close_bracket, "]") X(open_brace, "{")             \
  X(close_brace, "}") X(open_template, "<") X(close_template, ">") X(comma, ",") X(semicolon, ";") X(colon, ":")   \
  X(colon_colon, "::") X(dot, ".") X(dot_dot, "..") X(at, "@") X(question, "?") X(arrow, "->") X(bang, "!")        \
  X(tilde, "~") X(and_and, "&&") X(or_or, "||") X(equal_equal, "==") X(bang_equal, "!=") X(less, "<")              \
  X(less_equal, "<=") X(greater, ">") X(greater_equal, ">=") X(plus_plus, "++") X(minus_minus, "--") X(equal, "=") \
  X(plus, "+") X(minus, "-") X(star, "*") X(slash, "/") X(percent, "%") X(ampersand, "&") X(bar, "|")              \
  X(caret, "^") X(shift_left, "<<") X(shift_right, ">>")                                                           \
  X(plus_equal, "+=") X(minus_equal, "-=") X(star_equal, "*=") X(slash_equal, "/=") X(percent_equal, "%=")         \
  X(ampersand_equal, "&=") X(bar_equal, "|=") X(caret_equal, "^=") X(shift_left_equal, "<<=")                      \
  X(shift_right_equal, ">>=")
// clang-format on

namespace limn::front {

enum class Tok : uint8_t {
  end,
#define LIMN_ENUMERATOR(name, spelling) name,
  LIMN_KEYWORDS(LIMN_ENUMERATOR) LIMN_PUNCTUATION(LIMN_ENUMERATOR)
#undef LIMN_ENUMERATOR
      name,
  integer,
  floating,
  string_part,  ///< From a `"` or `}` to a `{`. The tokens of an expression follow.
  string_end,   ///< From a `"` or `}` to a `"`.
  invalid,      ///< The lexer has reported it.
};

std::string_view spelling(Tok kind);

/// Spans in tokens and in the syntax tree count from the start of their file.
struct Token {
  Tok kind;
  bool starts_line;
  Symbol symbol;
  Span span;
};

struct SyntaxError {
  Span span;
  std::string_view id;
  std::string message;
};

/// Splits `text` into tokens, the last of which is `end`. Template lists are found as WGSL specifies.
void lex(const std::string& text, Symbols& symbols, std::vector<Token>& tokens, std::vector<SyntaxError>& errors);

}  // namespace limn::front
