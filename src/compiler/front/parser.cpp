#include "compiler/front/parser.hpp"

#include <fmt/core.h>

#include "compiler/diagnostics.hpp"

namespace limn::front {

using namespace ast;

std::shared_ptr<File> Parser::parse(std::shared_ptr<const Source> source) {
  auto file = std::make_shared<File>();
  file_ = file.get();
  file->source = std::move(source);
  lex(file->source->text(), symbols_, tokens_, file->errors);
  file->lost_track = !file->errors.empty();
  file->strict = file->source->name().ends_with(".wgsl");
  at_ = 0;
  while (!is(Tok::end)) declaration();
  return file;
}

void Parser::too_deep() {
  error(peek().span, "too-deep", fmt::format("this is nested more than {} levels deep", max_nesting));
  lost_ = true;
}

void Parser::error(Span span, std::string_view id, std::string message) {
  damaged_ = true;
  if (!lost_ && file_->errors.size() < Diagnostics::max_errors) file_->errors.push_back({span, id, std::move(message)});
}

void Parser::refuse_addition(Span span, std::string_view what) {
  error(span, "not-wgsl", fmt::format("WGSL does not have {}; a '.limn' file may", what));
}

void Parser::expected(std::string_view what) {
  const Token& found = peek();
  const bool reported = found.kind == Tok::invalid || (found.kind == Tok::end && file_->lost_track);
  if (!reported) {
    const std::string_view shown = text(found.span);
    error(found.span, "syntax",
          found.kind == Tok::end ? fmt::format("expected {}, but the file ends here", what)
                                 : fmt::format("expected {}, but found '{}'", what, shown.substr(0, 40)));
  }
  damaged_ = lost_ = true;
}

void Parser::expect(Tok kind) {
  if (!accept(kind)) expected(fmt::format("'{}'", spelling(kind)));
}

void Parser::expect_semicolon() {
  if (accept(Tok::semicolon) || lost_) return;
  if (!peek().starts_line && !is(Tok::close_brace)) return expected("';'");
  const Span last = tokens_[at_ - 1].span;
  error({last.start + last.length, 1}, "syntax", "expected ';'");
}

void Parser::separator(Tok closing) {
  if (!accept(Tok::comma) && !is(closing)) expected(fmt::format("',' or '{}'", spelling(closing)));
}

std::string_view Parser::text(Span span) const {
  return std::string_view(file_->source->text()).substr(span.start, span.length);
}

void Parser::check_reserved(Identifier name) {
  if (name && (symbols_.is_reserved(name.symbol) || text(name.span).starts_with("__"))) {
    error(name.span, "reserved-word", fmt::format("WGSL reserves '{}'; choose another name", text(name.span)));
  }
}

List<Attribute> Parser::attributes() {
  if (!is(Tok::at)) return {};
  Gather<Attribute> list(*this);
  while (accept(Tok::at)) {
    // `if`, `const` and `diagnostic` are keywords as well.
    if (is(Symbol::none)) expected("an attribute");
    const Token& name = next();
    if (is(Tok::open_paren) && is(Tok::close_paren, 1)) addition(peek().span, "empty parentheses after an attribute");
    list.add({{name.symbol, name.span}, accept(Tok::open_paren) ? arguments(Tok::close_paren) : List<Argument>()});
  }
  return list.list();
}

void Parser::declaration() {
  if (accept(Tok::semicolon)) return;
  const size_t first = at_;
  damaged_ = false;
  Decl decl{.kind = DeclKind::assertion, .attributes = attributes()};
  if (accept(Tok::kw_import)) {
    import_tree(decl.attributes, {});
    expect_semicolon();
  } else if (decl.attributes.empty() && (is(Tok::kw_diagnostic) || is(Tok::kw_requires) || is(Tok::kw_enable))) {
    directive();
  } else {
    declaration_body(decl);
    decl.damaged = damaged_;
    file_->declarations.push_back(decl);
  }
  if (!lost_) return;
  file_->lost_track |= !decl.name;
  recover_declaration(first);
}

void Parser::directive() {
  const Token& keyword = next();
  if (std::ranges::any_of(file_->declarations, [](const Decl& each) { return each.kind != DeclKind::import; })) {
    error(keyword.span, "syntax", fmt::format("'{}' must come before all declarations", spelling(keyword.kind)));
  }
  const bool enclosed = keyword.kind == Tok::kw_diagnostic;
  if (enclosed) expect(Tok::open_paren);
  if (is(Tok::semicolon)) expected("a name");
  const List<Argument> words = arguments(enclosed ? Tok::close_paren : Tok::semicolon);
  if (enclosed) expect_semicolon();
  if (!damaged_) file_->directives.push_back({{keyword.symbol, keyword.span}, words});
}

void Parser::declaration_body(Decl& decl) {
  const Span start = peek().span;
  if (accept(Tok::kw_fn)) {
    function(decl);
  } else if (is(Tok::kw_struct) || is(Symbol::enum_word) || is(Symbol::program)) {
    if (!is(Tok::kw_struct)) addition(start, fmt::format("'{}'", text(start)));
    decl.kind = is(Tok::kw_struct)    ? DeclKind::structure
                : is(Symbol::program) ? DeclKind::program
                                      : DeclKind::enumeration;
    next();
    decl.name = identifier();
    expect(Tok::open_brace);
    decl.fields = fields(Tok::close_brace);
  } else if (accept(Tok::kw_alias)) {
    decl.kind = DeclKind::alias;
    decl.name = identifier();
    expect(Tok::equal);
    decl.type = name();
    expect_semicolon();
  } else if (is(Tok::kw_var) || is(Tok::kw_let) || is(Tok::kw_const) || is(Tok::kw_override)) {
    if (is(Tok::kw_let)) addition(start, "'let' at module scope");
    const Binding* body = binding();
    decl.kind = DeclKind::binding;
    decl.name = body->name;
    decl.body = body;
    expect_semicolon();
  } else if (is(Tok::kw_const_assert)) {
    decl.body = assertion();
  } else {
    expected("a declaration such as 'fn', 'var' or 'struct'");
  }
}

/// Skips to a word that starts both a declaration and, in the first column, a line.
void Parser::recover_declaration(size_t first) {
  lost_ = false;
  at_ = std::max(at_, first + 1);
  const std::string& source = file_->source->text();
  for (; !is(Tok::end) && !is(Tok::kw_fn) && !is(Tok::kw_struct); ++at_) {
    const bool declares = is(Tok::kw_var) || is(Tok::kw_let) || is(Tok::kw_const) || is(Tok::kw_alias) ||
                          is(Tok::kw_import) || is(Tok::kw_override) || is(Tok::at);
    if (declares && source[peek().span.start - 1] == '\n') return;
    file_->lost_track |= declares;
  }
}

/// Makes a declaration of each leaf of `a::{b, c::d as e}`.
void Parser::import_tree(List<Attribute> attributes, std::vector<Identifier> path) {
  const Nesting nesting(*this);
  do {
    if (accept(Tok::open_brace)) {
      for (; until(Tok::close_brace); separator(Tok::close_brace)) import_tree(attributes, path);
      return;
    }
    path.push_back(word());
  } while (accept(Tok::colon_colon));
  const Identifier alias = accept(Symbol::as) ? identifier() : path.back();
  file_->declarations.push_back({.kind = DeclKind::import,
                                 .damaged = lost_,
                                 .name = alias,
                                 .attributes = attributes,
                                 .path = file_->arena.copy(List<Identifier>(path))});
}

void Parser::function(Decl& decl) {
  decl.kind = DeclKind::function;
  decl.name = identifier();
  // The colon of a constraint keeps the lexer from seeing a template list.
  if (is(Tok::open_template) || is(Tok::less)) addition(peek().span, "type parameters");
  if (accept(Tok::open_template)) decl.type_parameters = fields(Tok::close_template);
  if (accept(Tok::less)) decl.type_parameters = fields(Tok::greater);
  expect(Tok::open_paren);
  decl.fields = fields(Tok::close_paren);
  if (accept(Tok::arrow)) {
    decl.result_attributes = attributes();
    decl.type = name();
  }
  // Only the standard library has functions that the runtime implements.
  if (!file_->source->standard() || !accept(Tok::semicolon)) decl.body = block();
}

List<Field> Parser::fields(Tok closing) {
  Gather<Field> list(*this);
  for (; until(closing); separator(closing)) {
    Field field{attributes(), identifier(), accept(Tok::colon) ? name() : nullptr};
    if (is(Tok::equal)) addition(peek().span, "default values");
    if (accept(Tok::equal)) field.value = expression();
    list.add(field);
  }
  return list.list();
}

}  // namespace limn::front
