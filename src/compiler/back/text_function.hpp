#pragma once

#include <optional>
#include <string>

#include "compiler/back/text_module.hpp"

namespace limn::back {

/// Writes the body of one function, in the syntax that WGSL and GLSL share. Each overrides what it says otherwise.
class TextFunction {
 public:
  /// From its opening brace to the line end after its closing one.
  std::string body();

 protected:
  using ValueId = ir::ValueId;
  using Operands = std::span<const ValueId>;

  /// How loosely an expression binds. WGSL has no order among its other operators, so they are all `loose`.
  enum class Level : uint8_t { postfix, unary, product, sum, comparison, loose };

  /// A value, in parentheses if it binds more loosely than `limit`. A pointer is written as what it points to.
  struct Term {
    ValueId value;
    Level limit = Level::loose;
  };
  struct Arguments {
    Operands values;
  };
  /// The name of a value that has a statement.
  struct Local {
    ValueId value;
  };

  /// Puts parentheses around all that is written while it lives, if that binds more loosely than `limit`.
  class Group {
   public:
    Group(TextFunction& writer, Level level, Level limit) : out_(level > limit ? &writer.out_ : nullptr) {
      if (out_ != nullptr) *out_ += '(';
    }
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;
    ~Group() {
      if (out_ != nullptr) *out_ += ')';
    }

   private:
    std::string* out_;
  };

  struct Loop {
    ValueId start;
    ValueId continuing;
    ValueId end;
    std::optional<ValueId> break_if;
  };

  TextFunction(TextModule& text, const ir::Function& function);
  ~TextFunction() = default;

  // Expressions

  /// Spells out the instruction, even if it has a name.
  virtual void operation(const ir::Instruction& instruction, Level limit);
  virtual void argument(ValueId value, bool is_last);
  /// The scalar in every component, if the value is written as one.
  std::optional<ValueId> splatted(ValueId value) const;

  // Statements

  /// All before the `=` that gives a local its first value.
  virtual void declare(ValueId id) = 0;
  /// One that takes a line, less the semicolon.
  virtual void simple_statement(ValueId id);
  /// A loop whose `continuing` does not fit the head of a `for`.
  virtual void general_loop(const Loop& loop) = 0;
  virtual void case_labels(Operands selectors, bool is_default) = 0;
  virtual bool cases_fall_through() const = 0;
  virtual std::string_view endless_loop() const = 0;
  virtual void prologue() {}
  /// Unless the last statement returns a value.
  virtual void epilogue();

  /// The statements from `first` up to the marker `last`.
  void statements(ValueId first, ValueId last);
  /// The start of a line.
  template <class... Parts>
  void start(const Parts&... parts) {
    out_.append(2 * indent_, ' ');
    put(parts...);
  }
  template <class... Parts>
  void line(const Parts&... parts) {
    start(parts..., '\n');
  }
  void open();
  void close();
  bool has_name(ValueId id) const { return numbers_[id] != 0; }

  template <class... Parts>
  void put(const Parts&... parts) {
    (add(parts), ...);
  }
  const ir::Instruction& at(ValueId id) const { return function_.code[id]; }
  Operands operands_of(ValueId id) const { return function_.operands_of(at(id)); }
  bool is_inlined(ValueId id, ir::Op op) const { return at(id).op == op && schedule_.form(id) == Form::inlined; }

  TextModule& text_;
  const ir::Function& function_;
  const Schedule schedule_;
  std::string out_;

 private:
  void add(char c) { out_ += c; }
  void add(std::string_view words) { out_ += words; }
  void add(uint32_t number) { out_ += std::to_string(number); }
  void add(ir::TypeRef type) { out_ += text_.type(type); }
  void add(Term term);
  void add(Arguments arguments);
  void add(Local local);

  void constant(ir::Constant value, Level limit);
  void access(const ir::Instruction& instruction);
  void construct(const ir::Instruction& instruction);
  void scalar_operation(const ir::Instruction& instruction, Level limit);
  void logical_operation(ScalarOp op, Operands in, Level limit);
  void native_operation(const ir::Instruction& instruction, Level limit);
  std::optional<ir::Constant> splatted_constant(ValueId value) const;
  /// An operand of arithmetic, which takes a scalar for a vector that has it in every component.
  void narrowed(Term term);

  // Each gives the last instruction that it wrote.
  ValueId statement(ValueId id);
  ValueId branch(ValueId id);
  ValueId selection(ValueId id);
  ValueId loop(ValueId id, std::optional<ValueId> counter);
  void assignment(ValueId pointer, ValueId value);
  Loop loop_at(ValueId id) const;
  bool fits_head(const Loop& loop) const;
  bool names_any_after(ValueId user, ValueId start) const;
  void negated(ValueId condition);

  std::vector<uint32_t> numbers_;  ///< Of the locals, from 1.
  uint32_t locals_ = 0;
  size_t indent_ = 0;
  size_t else_ifs_ = 0;  ///< That lead to the statement at hand.
  Span span_;
};

}  // namespace limn::back
