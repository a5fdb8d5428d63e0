#include <fmt/core.h>

#include <charconv>
#include <limits>

#include "base/numbers.hpp"
#include "compiler/front/parser.hpp"
#include "compiler/ir/constant.hpp"

namespace limn::front {

using namespace ast;

namespace {

enum Level : int { none, logical_or, logical_and, bitwise, relational, shift, additive, multiplicative };

Level level_of(Tok op) {
  using enum Tok;
  switch (op) {
    case or_or: return logical_or;
    case and_and: return logical_and;
    case ampersand:
    case bar:
    case caret: return bitwise;
    case equal_equal:
    case bang_equal:
    case less:
    case less_equal:
    case greater:
    case greater_equal: return relational;
    case shift_left:
    case shift_right: return shift;
    case plus:
    case minus: return additive;
    case star:
    case slash:
    case percent: return multiplicative;
    default: return none;
  }
}

/// WGSL orders only some pairs of operators, and wants parentheses between the others.
bool may_contain(Tok outer, Tok inner) {
  switch (level_of(outer)) {
    case logical_or:
    case logical_and: return inner == outer || level_of(inner) >= relational;
    case bitwise: return inner == outer;
    case relational: return level_of(inner) >= shift;
    case shift: return false;
    default: return true;
  }
}

std::errc read_integer(std::string_view digits, int64_t& value, int base) {
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return end == digits.data() + digits.size() ? error : std::errc::invalid_argument;
}

}  // namespace

const Expr* Parser::expression() {
  const Span start = peek().span;
  const Expr* condition = binary(logical_or);
  if (!is(Tok::question)) return condition;
  addition(next().span, "'?'");
  const Nesting nesting(*this);
  const Expr* yes = expression();
  expect(Tok::colon);
  const Expr* no = expression();
  return make<Choice>(since(start), condition, yes, no);
}

const Expr* Parser::binary(int lowest) {
  const Span start = peek().span;
  const Expr* left = unary();
  if (level_of(peek().kind) < lowest && !is(Tok::minus_minus)) return left;
  Nesting nesting(*this);
  while (true) {
    Tok op = peek().kind;
    if (op == Tok::minus_minus && lowest <= additive) {
      // `a--b` subtracts a negation: take the first sign and leave the second.
      op = tokens_[at_].kind = Tok::minus;
    } else if (level_of(op) >= lowest) {
      next();
    } else {
      return left;
    }
    check_grouping(op, left, start);
    const Span right_start = peek().span;
    const Expr* right = binary(level_of(op) + 1);
    check_grouping(op, right, right_start);
    left = make<Binary>(since(start), op, left, right);
    nesting.deepen();
  }
}

/// An operand in parentheses begins after `start`, its first token.
void Parser::check_grouping(Tok outer, const Expr* operand, Span start) {
  const Binary* inner = lost_ ? nullptr : operand->as_if<Binary>();
  if (inner == nullptr || inner->span.start != start.start || may_contain(outer, inner->op)) return;
  error(inner->span, "needs-parentheses",
        fmt::format("'{}' next to '{}' needs parentheses to show the order", spelling(inner->op), spelling(outer)));
}

const Expr* Parser::unary() {
  using enum Tok;
  const Token& token = peek();
  const Tok op = token.kind;
  if (op == kw_await) return awaiting();
  if (op != minus && op != bang && op != tilde && op != star && op != ampersand && op != minus_minus) return postfix();
  const Nesting nesting(*this);
  next();
  const Expr* operand = unary();
  if (op == minus_minus) operand = make<Unary>(since(token.span), minus, operand);
  return make<Unary>(since(token.span), op == minus_minus ? minus : op, operand);
}

/// `await x` is `x.awaited()`, which `std/` writes for each thing that can be waited for.
const Expr* Parser::awaiting() {
  const Nesting nesting(*this);
  const Span keyword = next().span;
  addition(keyword, "'await'");
  const Expr* operand = unary();
  return make<Call>(since(keyword), operand, make<Name>(keyword, Symbol::awaited));
}

const Expr* Parser::postfix() {
  Nesting nesting(*this);
  const Span start = peek().span;
  const Expr* object = primary();
  for (;; nesting.deepen()) {
    if (accept(Tok::open_bracket)) {
      const Expr* index = expression();
      expect(Tok::close_bracket);
      object = make<Index>(since(start), object, index);
    } else if (accept(Tok::dot)) {
      const Identifier member = identifier();
      if (accept(Tok::open_paren)) {
        addition(member.span, "methods");
        const List<Argument> list = arguments(Tok::close_paren);
        object = make<Call>(since(start), object, make<Name>(member.span, member.symbol), list);
      } else {
        object = make<Member>(since(start), object, member);
      }
    } else {
      return object;
    }
  }
}

const Expr* Parser::primary() {
  const Span start = peek().span;
  switch (peek().kind) {
    case Tok::name: {
      const Name* callee = name();
      if (!accept(Tok::open_paren)) return callee;
      const List<Argument> list = arguments(Tok::close_paren);
      return make<Call>(since(start), nullptr, callee, list);
    }
    case Tok::integer:
    case Tok::floating: return number();
    case Tok::kw_true:
    case Tok::kw_false: return make<Literal>(start, ScalarKind::boolean, int64_t{next().kind == Tok::kw_true});
    case Tok::string_part:
    case Tok::string_end: addition(start, "strings"); return string();
    case Tok::dot: {
      addition(next().span, "enums");
      const Symbol symbol = identifier().symbol;
      return make<Enumerator>(since(start), symbol);
    }
    case Tok::open_bracket: {
      addition(next().span, "'[...]' for arrays");
      const List<Argument> elements = arguments(Tok::close_bracket);
      return make<Array>(since(start), elements);
    }
    case Tok::open_paren: {
      next();
      const Expr* inner = expression();
      expect(Tok::close_paren);
      return inner;
    }
    default: expected("an expression"); return nullptr;
  }
}

const Name* Parser::name() {
  const Span start = peek().span;
  Name* node = make<Name>(start);
  if (is(Tok::colon_colon, 1)) {
    Gather<Identifier> qualifiers(*this);
    for (; is(Tok::colon_colon, 1); next()) qualifiers.add(word());
    node->qualifiers = qualifiers.list();
  }
  node->symbol = identifier().symbol;
  if (accept(Tok::open_template)) {
    Gather<const Expr*> templates(*this);
    do {
      templates.add(expression());
      separator(Tok::close_template);
    } while (until(Tok::close_template));
    node->templates = templates.list();
  }
  node->span = since(start);
  return node;
}

List<Argument> Parser::arguments(Tok closing) {
  Gather<Argument> list(*this);
  for (; until(closing); separator(closing)) {
    Identifier label;
    if (is(Tok::colon, 1) && is(Tok::name) && closing == Tok::close_paren) {
      label = identifier();
      addition(next().span, "named arguments");
    }
    list.add({label, expression()});
  }
  return list.list();
}

const Expr* Parser::number() {
  const Token& token = next();
  std::string_view digits = text(token.span);
  const bool hex = digits.starts_with("0x") || digits.starts_with("0X");
  if (hex) digits.remove_prefix(2);
  const auto suffix = [&](char letter) { return digits.ends_with(letter) && (digits.remove_suffix(1), true); };
  Literal* node = make<Literal>(token.span);
  std::errc status{};
  if (token.kind == Tok::floating) {
    const bool may_have_suffix = !hex || digits.find_first_of("pP") != std::string_view::npos;
    node->scalar = may_have_suffix && suffix('f')   ? ScalarKind::f32
                   : may_have_suffix && suffix('h') ? ScalarKind::f16
                                                    : ScalarKind::abstract_float;
    status = parse_real(digits, node->real, hex);
    const bool underflows = status == std::errc::result_out_of_range && digits.find('-') != std::string_view::npos;
    if (underflows) status = {};
    const ir::Folded rounded = ir::fold_conversion(ScalarKind::abstract_float, node->scalar, {.real = node->real});
    node->real = rounded.value.real;
    if (rounded.error != ir::FoldError::none) status = std::errc::result_out_of_range;
  } else {
    node->scalar = suffix('i') ? ScalarKind::i32 : suffix('u') ? ScalarKind::u32 : ScalarKind::abstract_int;
    status = read_integer(digits, node->integer, hex ? 16 : 10);
    if (!hex && digits.size() > 1 && digits[0] == '0') status = std::errc::invalid_argument;
    if ((node->scalar == ScalarKind::i32 && node->integer > std::numeric_limits<int32_t>::max()) ||
        (node->scalar == ScalarKind::u32 && node->integer > std::numeric_limits<uint32_t>::max())) {
      status = std::errc::result_out_of_range;
    }
  }
  if (status == std::errc::result_out_of_range) {
    error(token.span, "overflow", "this number is out of the range of its type");
  } else if (status != std::errc()) {
    error(token.span, "syntax", fmt::format("'{}' is not a number", text(token.span)));
  }
  return node;
}

const Expr* Parser::string() {
  const Span start = peek().span;
  Gather<std::string_view> texts(*this);
  Gather<const Expr*> values(*this);
  while (is(Tok::string_part)) {
    texts.add(unescape(next().span));
    values.add(expression());
    if (!text(peek().span).starts_with('}')) expected("'}' (a plain brace in a string is written '\\{')");
  }
  if (is(Tok::string_end)) {
    texts.add(unescape(next().span));
  } else {
    expected("the rest of the string");
  }
  return make<String>(since(start), texts.list(), values.list());
}

/// The text between a string token's two delimiters.
std::string_view Parser::unescape(Span span) {
  const std::string_view raw = text({span.start + 1, span.length - 2});
  const std::span<char> plain = file_->arena.make_array<char>(raw.size());
  size_t length = 0;
  for (uint32_t i = 0; i < raw.size(); ++i) {
    if (raw[i] != '\\') {
      plain[length++] = raw[i];
    } else if (const size_t which = std::string_view("nt\"\\{}").find(raw[++i]); which != std::string_view::npos) {
      plain[length++] = "\n\t\"\\{}"[which];
    } else {
      error({span.start + i, 2}, "syntax", R"(unknown escape; write '/' in a path, and '\\' for a backslash)");
    }
  }
  return {plain.data(), length};
}

}  // namespace limn::front
