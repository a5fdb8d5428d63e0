#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/front/ast.hpp"

namespace limn::front {

/// A recursive-descent parser. After an error it sees only the end of the file, so every rule returns quickly, until
/// the statement or declaration around it recovers. The tree of a damaged declaration has holes and is not used.
class Parser {
 public:
  /// Of blocks and expressions together. A chain of operators or of `else if` counts one for each link.
  static constexpr uint32_t max_nesting = 500;

  explicit Parser(Symbols& symbols) : symbols_(symbols) {}

  std::shared_ptr<ast::File> parse(std::shared_ptr<const Source> source);

 private:
  /// Restores the nesting count when its rule returns.
  class Nesting {
   public:
    explicit Nesting(Parser& parser) : parser_(parser), outer_(parser.nesting_) { deepen(); }
    ~Nesting() { parser_.nesting_ = outer_; }
    void deepen() {
      if (++parser_.nesting_ > max_nesting) [[unlikely]]
        parser_.too_deep();
    }

   private:
    Parser& parser_;
    uint32_t outer_;
  };

  /// Gathers one list on a stack that nested lists share, then moves it into the tree.
  template <class T>
  class Gather {
   public:
    explicit Gather(Parser& parser)
        : stack_(std::get<std::vector<T>>(parser.stacks_)), arena_(parser.file_->arena), first_(stack_.size()) {}
    ~Gather() { stack_.resize(first_); }
    void add(const T& item) { stack_.push_back(item); }
    ast::List<T> list() const { return arena_.copy(ast::List<T>(stack_).subspan(first_)); }

   private:
    std::vector<T>& stack_;
    Arena& arena_;
    size_t first_;
  };

  // parser.cpp: tokens and declarations.
  const Token& peek(size_t ahead = 0) const {
    // `at_` never passes the last token.
    return lost_ || (ahead != 0 && at_ + ahead >= tokens_.size()) ? tokens_.back() : tokens_[at_ + ahead];
  }
  bool is(Tok kind, size_t ahead = 0) const { return peek(ahead).kind == kind; }
  bool is(Symbol word, size_t ahead = 0) const { return peek(ahead).symbol == word; }
  const Token& next() { return is(Tok::end) ? peek() : tokens_[at_++]; }
  template <class What>
  bool accept(What what) {
    return is(what) && ++at_;
  }
  void expect(Tok kind);
  void expect_semicolon();
  /// Whether a list goes on. If not, this takes its closing token.
  bool until(Tok closing) { return !accept(closing) && !lost_; }
  /// Takes the comma after an item, which the last may omit.
  void separator(Tok closing);
  [[gnu::cold]] void expected(std::string_view what);
  [[gnu::cold]] void too_deep();
  void check_reserved(ast::Identifier name);
  [[gnu::cold]] void error(Span span, std::string_view id, std::string message);
  /// An error in a `.wgsl` file.
  void addition(Span span, std::string_view what) {
    if (file_->strict) [[unlikely]]
      refuse_addition(span, what);
  }
  [[gnu::cold]] void refuse_addition(Span span, std::string_view what);
  std::string_view text(Span span) const;
  /// From the start of `first` to the end of the last token taken.
  Span since(Span first) const {
    if (lost_) return first;
    const Span last = tokens_[at_ - 1].span;
    return {first.start, last.start + last.length - first.start};
  }
  /// Any name, even one that WGSL reserves.
  ast::Identifier word() {
    const Token& token = peek();
    if (accept(Tok::name)) return {token.symbol, token.span};
    expected("a name");
    return {};
  }
  ast::Identifier identifier() {
    const ast::Identifier name = word();
    if (file_->strict) check_reserved(name);
    return name;
  }

  template <class T, class... Fields>
  T* make(Span span, Fields... fields) {
    return file_->arena.make<T>(T{{{T::tag, span}}, fields...});
  }

  void declaration();
  void directive();
  void declaration_body(ast::Decl& decl);
  void recover_declaration(size_t first);
  void import_tree(ast::List<ast::Attribute> attributes, std::vector<ast::Identifier> path);
  void function(ast::Decl& decl);
  ast::List<ast::Field> fields(Tok closing);
  ast::List<ast::Attribute> attributes();

  // parse_statements.cpp
  const ast::Block* block(const ast::Block** continuing = nullptr);
  void recover_statement(size_t first);
  const ast::Stmt* statement();
  const ast::Stmt* simple_statement();
  const ast::Binding* binding();
  const ast::Stmt* assertion();
  const ast::Stmt* branch();
  const ast::Stmt* selection();
  const ast::Stmt* for_loop();
  const ast::Stmt* jump();
  bool opens_block() const;
  const ast::Stmt* site();
  const ast::Stmt* kernel();
  const ast::Stmt* profile();
  ast::Stage stage(Symbol keyword);

  // parse_expressions.cpp
  const ast::Expr* expression();
  const ast::Expr* binary(int lowest);
  void check_grouping(Tok outer, const ast::Expr* operand, Span start);
  const ast::Expr* unary();
  const ast::Expr* awaiting();
  const ast::Expr* postfix();
  const ast::Expr* primary();
  const ast::Name* name();
  ast::List<ast::Argument> arguments(Tok closing);
  const ast::Expr* number();
  const ast::Expr* string();
  std::string_view unescape(Span span);

  Symbols& symbols_;
  ast::File* file_ = nullptr;
  std::vector<Token> tokens_;
  size_t at_ = 0;
  uint32_t nesting_ = 0;
  bool lost_ = false;
  bool damaged_ = false;
  std::tuple<std::vector<const ast::Expr*>, std::vector<const ast::Stmt*>, std::vector<ast::Argument>,
             std::vector<ast::Attribute>, std::vector<ast::Case>, std::vector<ast::Field>, std::vector<ast::Identifier>,
             std::vector<std::string_view>>
      stacks_;
};

}  // namespace limn::front
