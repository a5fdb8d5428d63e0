#include "sketch/outline.hpp"

#include <algorithm>
#include <span>

#include "base/hash.hpp"
#include "compiler/front/lexer.hpp"

namespace limn::sketch {
namespace {

using front::Symbol;
using front::Tok;
using front::Token;
using Tokens = std::span<const Token>;

template <class... Kinds>
bool starts_with(Tokens tokens, Kinds... kinds) {
  return !tokens.empty() && ((tokens[0].kind == kinds) || ...);
}

int depth_change(const Token& token) {
  const Tokens one(&token, 1);
  if (starts_with(one, Tok::open_paren, Tok::open_bracket, Tok::open_brace, Tok::open_template)) return 1;
  return starts_with(one, Tok::close_paren, Tok::close_bracket, Tok::close_brace, Tok::close_template) ? -1 : 0;
}

/// Skips one token, or the brackets that it opens.
Tokens skip_group(Tokens tokens) {
  size_t count = 0;
  for (int depth = 0; count < tokens.size() && (count == 0 || depth > 0); ++count) depth += depth_change(tokens[count]);
  return tokens.subspan(count);
}

Tokens skip_attributes(Tokens tokens) {
  while (starts_with(tokens, Tok::at)) {
    tokens = skip_group(tokens.subspan(1));
    if (starts_with(tokens, Tok::open_paren)) tokens = skip_group(tokens);
  }
  return tokens;
}

/// Whether it declares a name, and ends in braces.
bool declares_block(Tokens tokens) {
  if (starts_with(tokens, Tok::kw_fn, Tok::kw_struct)) return true;
  return starts_with(tokens, Tok::name) && starts_with(tokens.subspan(1), Tok::name) &&
         (tokens[0].symbol == Symbol::enum_word || tokens[0].symbol == Symbol::program);
}

bool opens_block(Tokens tokens) {
  return starts_with(tokens, Tok::kw_if, Tok::kw_for, Tok::kw_while, Tok::kw_loop, Tok::kw_switch);
}

bool is_expression(Tokens tokens) {
  if (opens_block(tokens) || starts_with(tokens, Tok::kw_return, Tok::kw_break, Tok::kw_continue, Tok::kw_discard)) {
    return false;
  }
  for (; !tokens.empty(); tokens = skip_group(tokens)) {
    const bool compound = tokens[0].kind >= Tok::plus_equal && tokens[0].kind <= Tok::shift_right_equal;
    if (compound || starts_with(tokens, Tok::equal, Tok::plus_plus, Tok::minus_minus, Tok::open_brace)) return false;
  }
  return true;
}

/// For an item whose brackets are closed, but which nothing has ended.
bool needs_more(Tokens all) {
  const Tokens tokens = skip_attributes(all);
  if (tokens.empty() || declares_block(tokens) || opens_block(tokens)) return true;
  const Token& last = tokens.back();
  const bool is_punctuation = last.kind >= Tok::open_paren && last.kind < Tok::name;
  return is_punctuation && depth_change(last) == 0 && last.kind != Tok::plus_plus && last.kind != Tok::minus_minus;
}

Item describe(Tokens all, std::string_view text) {
  const auto spelling = [&](const Token& token) { return text.substr(token.span.start, token.span.length); };
  Item item{.start = all.front().span.start, .end = all.back().span.start + all.back().span.length};
  for (const Token& token : all) item.hash = hash_mix(item.hash, hash_text(spelling(token)));

  Tokens tokens = skip_attributes(all);
  item.is_variable = starts_with(tokens, Tok::kw_var, Tok::kw_let);
  if (item.is_variable || declares_block(tokens) ||
      starts_with(tokens, Tok::kw_const, Tok::kw_alias, Tok::kw_override)) {
    item.kind = ItemKind::declaration;
    tokens = tokens.subspan(1);
    if (starts_with(tokens, Tok::open_template)) tokens = skip_group(tokens);
    if (starts_with(tokens, Tok::name)) item.name = spelling(tokens[0]);
  } else if (tokens.empty() || starts_with(tokens, Tok::kw_import, Tok::kw_enable, Tok::kw_requires, Tok::kw_diagnostic,
                                           Tok::kw_const_assert)) {
    item.kind = ItemKind::declaration;
  } else if (is_expression(tokens)) {
    item.kind = ItemKind::expression;
  }
  return item;
}

}  // namespace

Outline outline_of(const std::string& text) {
  front::Symbols symbols;
  std::vector<Token> all;
  std::vector<front::SyntaxError> errors;
  front::lex(text, symbols, all, errors);
  const Tokens tokens = Tokens(all).first(all.size() - 1);

  Outline outline;
  size_t first = 0;
  int depth = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    depth += depth_change(tokens[at]);
    if (depth < 0) {
      // This is all one error. A declaration is compiled as it stands, so a stray brace closes no function of ours.
      const bool bare = tokens[at].kind == Tok::close_brace || describe(tokens, text).kind == ItemKind::declaration;
      return {
          {{.kind = bare ? ItemKind::declaration : ItemKind::statement, .end = static_cast<uint32_t>(text.size())}}};
    }
    const bool is_semicolon = tokens[at].kind == Tok::semicolon;
    const bool ends_block = tokens[at].kind == Tok::close_brace && all[at + 1].kind != Tok::kw_else;
    if (depth > 0 || !(is_semicolon || ends_block)) continue;
    const size_t end = is_semicolon ? at : at + 1;
    if (end > first) outline.items.push_back(describe(tokens.subspan(first, end - first), text));
    first = at + 1;
  }
  if (first == tokens.size()) return outline;
  outline.items.push_back(describe(tokens.subspan(first), text));
  const bool in_comment = tokens.back().kind == Tok::invalid && text.compare(tokens.back().span.start, 2, "/*") == 0;
  outline.unfinished = in_comment || (errors.empty() && (depth > 0 || needs_more(tokens.subspan(first))));
  return outline;
}

std::vector<std::string> split_typed(const std::string& text) {
  const std::vector<Item> items = outline_of(text).items;
  std::vector<std::string> pieces;
  size_t start = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    const bool last = i + 1 == items.size();
    if (!last && (items[i].kind == ItemKind::declaration) == (items[i + 1].kind == ItemKind::declaration)) continue;
    const size_t end = last ? text.size() : items[i + 1].start;
    pieces.push_back(text.substr(start, end - start));
    start = end;
  }
  return pieces;
}

}  // namespace limn::sketch
