#pragma once

#include <initializer_list>

#include "base/function_ref.hpp"
#include "compiler/ir/module.hpp"

namespace limn::ir {

/// Appends instructions to a function.
class Builder {
 public:
  using Operands = std::span<const ValueId>;

  Builder(Module& module, Function& function) : module_(module), function_(function) {}

  /// Given to each new instruction.
  Span span;

  ValueId emit(Op op, TypeRef type, Operands operands, uint32_t immediate = 0) {
    const auto first = static_cast<uint32_t>(function_.operands.size());
    const ValueId id = size();
    for (const ValueId operand : operands) function_.operands.push_back(operand);
    function_.code.emplace_back(op, immediate, first, static_cast<uint32_t>(operands.size()), type, span);
    return id;
  }
  ValueId emit(Op op, TypeRef type, std::initializer_list<ValueId> operands = {}, uint32_t immediate = 0) {
    return emit(op, type, Operands(operands), immediate);
  }
  /// An instruction that has no value.
  void statement(Op op, std::initializer_list<ValueId> operands = {}, uint32_t immediate = 0) {
    emit(op, none_type(), operands, immediate);
  }

  ValueId constant(Constant value);
  /// A scalar, an enum, or a vector with `value` in every component.
  ValueId number(TypeRef type, double value);
  ValueId variable(ValueId first_value) { return emit(Op::variable, pointer_to(type_of(first_value)), {first_value}); }
  ValueId load(ValueId pointer) { return emit(Op::load, type_of(pointer)->element, {pointer}); }
  ValueId part(ValueId composite, uint32_t index) {
    return emit(Op::part, type_of(composite)->part(index), {composite}, index);
  }
  ValueId part_pointer(ValueId pointer, uint32_t index) {
    return emit(Op::part_pointer, pointer_into(pointer, type_of(pointer)->element->part(index)), {pointer}, index);
  }
  ValueId element_pointer(ValueId pointer, ValueId index) {
    return emit(Op::element_pointer, pointer_into(pointer, type_of(pointer)->element->element), {pointer, index});
  }
  ValueId scalar(ScalarOp op, Operands operands);
  ValueId scalar(ScalarOp op, std::initializer_list<ValueId> operands) { return scalar(op, Operands(operands)); }
  ValueId native(Native which, TypeRef type, Operands operands) {
    return emit(Op::native, type, operands, static_cast<uint32_t>(which));
  }
  ValueId native(Native which, TypeRef type, std::initializer_list<ValueId> operands = {}) {
    return native(which, type, Operands(operands));
  }
  ValueId primitive(Primitive which, TypeRef type, Operands operands) {
    return emit(Op::call, type, operands, module_.declare(which));
  }
  /// To the same shape with other numbers, if it has not those already.
  ValueId convert(ValueId value, ScalarKind to);
  /// A pointer to `variable`, or the handle that it is.
  ValueId global(const GpuVariable& variable, uint32_t index);
  ValueId splat(ValueId value, uint32_t width);
  ValueId input(Port port, TypeRef type) { return emit(Op::input, type, {}, static_cast<uint32_t>(port)); }
  void output(Port port, ValueId value) { statement(Op::output, {value}, static_cast<uint32_t>(port)); }

  void store(ValueId pointer, ValueId value) { statement(Op::store, {pointer, value}); }
  /// To the same bits as other numbers, if it has not those already.
  ValueId bitcast(ValueId value, ScalarKind to) {
    const TypeRef from = type_of(value);
    return from->scalar == to ? value : emit(Op::bitcast, vector_type(to, from->count), {value});
  }
  void when(ValueId condition, FunctionRef<void()> then) {
    statement(Op::if_block, {condition});
    then();
    statement(Op::end);
  }
  void break_unless(ValueId condition);
  /// A loop over `first` up to `limit()`, which is evaluated on every round.
  void count(ValueId first, FunctionRef<ValueId()> limit, FunctionRef<void(ValueId)> body);

  TypeRef type_of(ValueId value) const { return function_.code[value].type; }
  TypeRef pointer_to(TypeRef target) { return module_.types.pointer(target); }
  TypeRef pointer_into(ValueId whole, TypeRef target) { return module_.types.pointer(target, type_of(whole)); }
  Module& module() { return module_; }
  Types& types() { return module_.types; }
  uint32_t size() const { return static_cast<uint32_t>(function_.code.size()); }
  /// Forgets the instructions from `first` on.
  void truncate(ValueId first) { function_.code.resize(first); }
  Function& function() { return function_; }

 private:
  Module& module_;
  Function& function_;
};

/// Makes a function anew, one instruction at a time. `replace(build, instruction, operands)` is given the operands as
/// they are in the new function. It returns the value that stands for the instruction, or nothing to have it copied.
using Replace = FunctionRef<std::optional<ValueId>(Builder&, const Instruction&, Builder::Operands)>;
void rewrite(Module& module, Function& function, Replace replace);

/// Calls `replace` on each instruction of `source`, as `rewrite` does, appending to `build`'s function.
void transcribe(Builder& build, const Function& source, Replace replace);

}  // namespace limn::ir
