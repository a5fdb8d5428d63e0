#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.hpp"
#include "base/check.hpp"
#include "blueprint/blueprint.hpp"
#include "blueprint/scalar_ops.hpp"
#include "compiler/front/lexer.hpp"

/// The syntax tree. It is immutable and knows no meanings, so it serves every compile until its file changes.
/// As in WGSL, a type is written as an expression.
namespace limn::front::ast {

template <class T>
using List = std::span<const T>;

template <class Kind>
struct Node {
  Kind kind;
  Span span;

  template <class T>
  const T& as() const {
    LIMN_CHECK(kind == T::tag);
    return static_cast<const T&>(*this);
  }
  template <class T>
  const T* as_if() const {
    return kind == T::tag ? static_cast<const T*>(this) : nullptr;
  }
};

template <class Base, auto Tag>
struct Tagged : Base {
  static constexpr auto tag = Tag;
};

struct Identifier {
  Symbol symbol = Symbol::none;
  Span span;

  explicit operator bool() const { return symbol != Symbol::none; }
};

enum class ExprKind : uint8_t { literal, string, name, enumerator, array, unary, binary, choice, call, member, index };
using Expr = Node<ExprKind>;

struct Argument {
  Identifier label;
  const Expr* value;
};

struct Literal : Tagged<Expr, ExprKind::literal> {
  ScalarKind scalar;
  int64_t integer;
  double real;
};

/// There is one more text than there are values, which go between them.
struct String : Tagged<Expr, ExprKind::string> {
  List<std::string_view> texts;
  List<const Expr*> values;
};

/// `a::b::name<templates>`
struct Name : Tagged<Expr, ExprKind::name> {
  Symbol symbol;
  List<Identifier> qualifiers;
  List<const Expr*> templates;
};

/// `.name`
struct Enumerator : Tagged<Expr, ExprKind::enumerator> {
  Symbol symbol;
};

struct Array : Tagged<Expr, ExprKind::array> {
  List<Argument> elements;
};

struct Unary : Tagged<Expr, ExprKind::unary> {
  Tok op;
  const Expr* operand;
};

struct Binary : Tagged<Expr, ExprKind::binary> {
  Tok op;
  const Expr* left;
  const Expr* right;
};

/// `condition ? yes : no`
struct Choice : Tagged<Expr, ExprKind::choice> {
  const Expr* condition;
  const Expr* yes;
  const Expr* no;
};

/// `callee(arguments)`, or `receiver.callee(arguments)`.
struct Call : Tagged<Expr, ExprKind::call> {
  const Expr* receiver;
  const Name* callee;
  List<Argument> arguments;
};

struct Member : Tagged<Expr, ExprKind::member> {
  const Expr* object;
  Identifier name;
};

struct Index : Tagged<Expr, ExprKind::index> {
  const Expr* object;
  const Expr* index;
};

struct Attribute {
  Identifier name;
  List<Argument> arguments;
};

enum class StmtKind : uint8_t {
  block,
  attributed,
  binding,
  assignment,
  call,
  branch,
  selection,
  loop,
  for_in,
  jump,
  assertion,
  site,
  kernel,
  profile,
};
using Stmt = Node<StmtKind>;

struct Block : Tagged<Stmt, StmtKind::block> {
  List<const Stmt*> statements;
  List<Attribute> attributes;
};

struct Attributed : Tagged<Stmt, StmtKind::attributed> {
  List<Attribute> attributes;
  const Stmt* statement;
};

/// `var`, `let`, `const`, `override` or `out`.
struct Binding : Tagged<Stmt, StmtKind::binding> {
  Symbol keyword;
  Identifier name;
  Identifier space;
  Identifier access;
  const Expr* type;
  const Expr* value;
};

/// `op` is `equal`, a binary operator for a compound assignment, or `plus_plus` or `minus_minus` with no value.
/// `_ = value` has no target.
struct Assignment : Tagged<Stmt, StmtKind::assignment> {
  Tok op;
  const Expr* target;
  const Expr* value;
};

struct CallStatement : Tagged<Stmt, StmtKind::call> {
  const Expr* call;
};

struct Branch : Tagged<Stmt, StmtKind::branch> {
  const Expr* condition;
  const Stmt* yes;
  const Stmt* no;
};

struct Case {
  List<const Expr*> selectors;  ///< Null stands for `default`.
  const Block* body;
};

struct Selection : Tagged<Stmt, StmtKind::selection> {
  const Expr* selector;
  List<Case> cases;
  List<Attribute> attributes;  ///< Of the braces around the cases.
  Span body;
};

/// `loop`, `while`, and `for` with three clauses. All but the body is optional.
struct Loop : Tagged<Stmt, StmtKind::loop> {
  const Stmt* start;
  const Expr* condition;
  const Block* body;
  const Stmt* update;
  const Block* continuing;  ///< Unlike `update`, it sees the body's variables.
};

/// `for (name in first..last)`, or `for (name in first)` over an array or a list.
struct ForIn : Tagged<Stmt, StmtKind::for_in> {
  Identifier name;
  const Expr* first;
  const Expr* last;
  const Block* body;
};

/// `return`, `break`, `continue` or `discard`. A `break` with a value is `break if`.
struct Jump : Tagged<Stmt, StmtKind::jump> {
  Tok keyword;
  const Expr* value;
};

/// `const_assert`
struct Assertion : Tagged<Stmt, StmtKind::assertion> {
  const Expr* condition;
};

struct Stage {
  Identifier input;
  const Block* body = nullptr;
};

/// The span covers only the first word.
struct Site : Tagged<Stmt, StmtKind::site> {
  SiteKind site;
  List<Argument> arguments;  ///< A target, or a mesh, comes first and has no label.
  Stage vertex;
  Stage fragment;
};

/// `parallel for`
struct Kernel : Tagged<Stmt, StmtKind::kernel> {
  const ForIn* loop;  ///< Null after a syntax error.
};

struct Profile : Tagged<Stmt, StmtKind::profile> {
  const Expr* name;
  const Block* body;
};

/// A parameter, a type parameter (whose type is its constraint), a member of a struct, a value of an enum, or a
/// stage of a program (whose type is its entry point).
struct Field {
  List<Attribute> attributes;
  Identifier name;
  const Expr* type;
  const Expr* value;
};

enum class DeclKind : uint8_t { import, function, structure, enumeration, alias, binding, assertion, program };

struct Decl {
  DeclKind kind;
  bool damaged = false;  ///< It has a syntax error, so only its name can be trusted.
  Identifier name;
  List<Attribute> attributes;
  List<Identifier> path;  ///< Of an import.
  List<Field> type_parameters;
  List<Field> fields;
  List<Attribute> result_attributes;
  const Expr* type = nullptr;  ///< A function's result, or what an alias names.
  const Stmt* body = nullptr;  ///< A function's block, or the binding or the assertion.
};

struct File {
  std::shared_ptr<const Source> source;
  Arena arena;
  std::vector<Decl> declarations;
  std::vector<Attribute> directives;  ///< `enable`, `requires` and `diagnostic`.
  std::vector<SyntaxError> errors;
  bool strict = false;  ///< It is a `.wgsl` file: it may import, but has no other addition to WGSL.
  /// From GLSL, so it may say what Limn cannot: an array's stride, `@by_name` on an input, and `@called("a.b")` for the
  /// name by which a uniform is given.
  bool translated = false;
  bool lost_track = false;  ///< After an error, declarations may have been missed.
};

}  // namespace limn::front::ast
