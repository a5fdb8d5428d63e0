#include <fmt/core.h>

#include "compiler/front/parser.hpp"

namespace limn::front {

using namespace ast;

/// A block that may end in a `continuing` block stores that in `continuing`.
const Block* Parser::block(const Block** continuing) {
  const Nesting nesting(*this);
  const Span open = peek().span;
  const List<Attribute> marks = attributes();
  expect(Tok::open_brace);
  Gather<const Stmt*> statements(*this);
  while (until(Tok::close_brace)) {
    const size_t first = at_;
    if (is(Tok::end) || is(Tok::kw_fn) || is(Tok::kw_struct)) {
      if (!file_->lost_track) error(open, "syntax", "this '{' is never closed");
      file_->lost_track = damaged_ = lost_ = true;
    } else if (continuing != nullptr && accept(Tok::kw_continuing)) {
      *continuing = block();
      expect(Tok::close_brace);
      break;
    } else if (!accept(Tok::semicolon)) {
      statements.add(statement());
      if (lost_) recover_statement(first);
    }
  }
  return make<Block>(since(open), statements.list(), marks);
}

/// Skips past the `;` or the block that ends the statement that began at `first`, or up to the `}` around it.
void Parser::recover_statement(size_t first) {
  const size_t failed = at_;
  lost_ = false;
  int depth = 0;
  for (at_ = first; !is(Tok::end) && !is(Tok::kw_fn) && !is(Tok::kw_struct); ++at_) {
    if (is(Tok::open_brace)) ++depth;
    if (is(Tok::close_brace) && --depth < 0) return;
    const bool ends = is(Tok::semicolon) ? peek(1).starts_line : is(Tok::close_brace) && !is(Tok::kw_else, 1);
    if (ends && depth == 0 && at_ >= failed) {
      ++at_;
      return;
    }
  }
  file_->lost_track = true;
}

const Stmt* Parser::statement() {
  const Span start = peek().span;
  switch (peek().kind) {
    case Tok::at: {
      const Nesting nesting(*this);
      const List<Attribute> list = attributes();
      const Stmt* marked = statement();
      return make<Attributed>(since(start), list, marked);
    }
    case Tok::open_brace: return block();
    case Tok::kw_if: return branch();
    case Tok::kw_switch: return selection();
    case Tok::kw_for: return for_loop();
    case Tok::kw_while: {
      next();
      const Expr* condition = expression();
      return make<Loop>(start, nullptr, condition, block());
    }
    case Tok::kw_loop: {
      next();
      Loop* loop = make<Loop>(start);
      loop->body = block(&loop->continuing);
      return loop;
    }
    case Tok::kw_return:
    case Tok::kw_break:
    case Tok::kw_continue:
    case Tok::kw_discard: return jump();
    case Tok::kw_const_assert: return assertion();
    default: break;
  }
  if (is(Symbol::parallel) && is(Tok::kw_for, 1)) return kernel();
  if (is(Symbol::profile) && opens_block()) return profile();
  if ((is(Symbol::shade) || is(Symbol::feedback) || is(Symbol::draw)) && opens_block()) return site();
  const Stmt* simple = simple_statement();
  expect_semicolon();
  return simple;
}

const Stmt* Parser::simple_statement() {
  if (is(Tok::kw_var) || is(Tok::kw_let) || is(Tok::kw_const) ||
      (is(Symbol::out) && is(Tok::name, 1) && !file_->strict)) {
    return binding();
  }
  const Span start = peek().span;
  const Expr* target = is(Tok::equal, 1) && accept(Symbol::underscore) ? nullptr : unary();
  Tok op = peek().kind;
  if (accept(Tok::plus_plus) || accept(Tok::minus_minus)) return make<Assignment>(since(start), op, target);
  const bool compound = op >= Tok::plus_equal && op <= Tok::shift_right_equal;
  if (compound || op == Tok::equal) {
    next();
    constexpr int distance = static_cast<int>(Tok::plus_equal) - static_cast<int>(Tok::plus);
    if (compound) op = static_cast<Tok>(static_cast<int>(op) - distance);
    const Expr* value = expression();
    return make<Assignment>(since(start), op, target, value);
  }
  if (target != nullptr && (target->kind != ExprKind::call || target->span.start != start.start)) {
    if (target->kind == ExprKind::name && is(Tok::name) && !lost_) {
      error(since(start), "syntax",
            fmt::format("a variable is declared as 'var {}: TYPE' or 'let {} = ...'", text(peek().span),
                        text(peek().span)));
      lost_ = true;
    }
    expected("an assignment or a call");
  }
  return make<CallStatement>(since(start), target);
}

const Binding* Parser::binding() {
  const Token& keyword = next();
  Binding* node = make<Binding>(keyword.span, keyword.symbol);
  if (keyword.kind == Tok::kw_var && accept(Tok::open_template)) {
    node->space = identifier();
    if (accept(Tok::comma) && is(Tok::name)) node->access = identifier();
    accept(Tok::comma);
    expect(Tok::close_template);
  }
  node->name = identifier();
  if (accept(Tok::colon)) node->type = name();
  if ((keyword.kind != Tok::kw_var && keyword.kind != Tok::kw_override) || node->type == nullptr || is(Tok::equal)) {
    expect(Tok::equal);
    node->value = expression();
  }
  return node;
}

const Stmt* Parser::assertion() {
  const Span start = next().span;
  const Expr* condition = expression();
  expect_semicolon();
  return make<Assertion>(start, condition);
}

const Stmt* Parser::branch() {
  const Nesting nesting(*this);
  Branch* node = make<Branch>(next().span);
  node->condition = expression();
  node->yes = block();
  if (accept(Tok::kw_else)) node->no = is(Tok::kw_if) ? branch() : block();
  return node;
}

const Stmt* Parser::selection() {
  const Span start = next().span;
  const Expr* selector = expression();
  const Span body = peek().span;
  const List<Attribute> marks = attributes();
  expect(Tok::open_brace);
  Gather<Case> cases(*this);
  while (until(Tok::close_brace)) {
    Gather<const Expr*> selectors(*this);
    if (!is(Tok::kw_default)) expect(Tok::kw_case);
    do {
      selectors.add(accept(Tok::kw_default) ? nullptr : expression());
    } while (accept(Tok::comma) && !is(Tok::colon) && !is(Tok::open_brace));
    accept(Tok::colon);
    cases.add({selectors.list(), block()});
  }
  return make<Selection>(start, selector, cases.list(), marks, since(body));
}

const Stmt* Parser::for_loop() {
  const Span start = next().span;
  expect(Tok::open_paren);
  if (is(Tok::name) && is(Symbol::in, 1)) {
    addition(peek(1).span, "'for (... in ...)'");
    ForIn* node = make<ForIn>(start, identifier());
    next();
    node->first = expression();
    if (accept(Tok::dot_dot)) node->last = expression();
    expect(Tok::close_paren);
    node->body = block();
    return node;
  }
  Loop* node = make<Loop>(start);
  if (!is(Tok::semicolon)) node->start = simple_statement();
  expect(Tok::semicolon);
  if (!is(Tok::semicolon)) node->condition = expression();
  expect(Tok::semicolon);
  if (is(Tok::kw_var) || is(Tok::kw_let) || is(Tok::kw_const)) expected("an assignment or a call");
  if (!is(Tok::close_paren)) node->update = simple_statement();
  expect(Tok::close_paren);
  node->body = block();
  return node;
}

const Stmt* Parser::jump() {
  const Token& keyword = next();
  const bool has_value = (keyword.kind == Tok::kw_return && !is(Tok::semicolon) && !is(Tok::close_brace)) ||
                         (keyword.kind == Tok::kw_break && accept(Tok::kw_if));
  const Expr* value = has_value ? expression() : nullptr;
  expect_semicolon();
  return make<Jump>(keyword.span, keyword.kind, value);
}

/// Whether `(...) {` follows the current token.
bool Parser::opens_block() const {
  if (!is(Tok::open_paren, 1)) return false;
  int depth = 0;
  for (size_t ahead = 1; !is(Tok::end, ahead) && !is(Tok::semicolon, ahead); ++ahead) {
    if (is(Tok::open_paren, ahead)) ++depth;
    if (is(Tok::close_paren, ahead) && --depth == 0) return is(Tok::open_brace, ahead + 1);
  }
  return false;
}

const Stmt* Parser::site() {
  const Token& keyword = next();
  addition(keyword.span, "sites");
  Site* node = make<Site>(keyword.span, SiteKind::draw);
  expect(Tok::open_paren);
  if (keyword.symbol == Symbol::draw) {
    node->arguments = arguments(Tok::close_paren);
    expect(Tok::open_brace);
    node->vertex = stage(Symbol::vertex);
    node->fragment = stage(Symbol::fragment);
    expect(Tok::close_brace);
    return node;
  }
  node->site = keyword.symbol == Symbol::shade ? SiteKind::shade : SiteKind::feedback;
  node->fragment.input = identifier();
  if (!accept(Symbol::in)) {
    separator(Tok::close_paren);
    if (!is(Tok::close_paren) && !is(Tok::colon, 1)) expected("an option such as 'blend: .add'");
  }
  node->arguments = arguments(Tok::close_paren);
  node->fragment.body = block();
  return node;
}

const Stmt* Parser::kernel() {
  const Span keyword = next().span;
  addition(keyword, "sites");
  const Stmt* loop = for_loop();
  if (loop->kind != StmtKind::for_in && !lost_) {
    error(keyword, "syntax", "this is written 'parallel for (i in 0..n)' or 'parallel for (p in texture)'");
  }
  return make<Kernel>(keyword, loop->as_if<ForIn>());
}

const Stmt* Parser::profile() {
  const Span keyword = next().span;
  addition(keyword, "'profile'");
  expect(Tok::open_paren);
  const Expr* name = expression();
  expect(Tok::close_paren);
  return make<Profile>(keyword, name, block());
}

Stage Parser::stage(Symbol keyword) {
  if (!accept(keyword)) expected(fmt::format("'{} (...) {{'", symbols_.text(keyword)));
  expect(Tok::open_paren);
  const Identifier input = identifier();
  expect(Tok::close_paren);
  return {input, block()};
}

}  // namespace limn::front
