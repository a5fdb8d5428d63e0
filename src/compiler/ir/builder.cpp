#include "compiler/ir/builder.hpp"

#include <array>

namespace limn::ir {

ValueId Builder::constant(Constant value) {
  const TypeRef type = value.type;
  if (!type->holds_references) {
    module_.constants.push_back(value);
    return emit(Op::constant, type, {}, static_cast<uint32_t>(module_.constants.size() - 1));
  }
  if (type->is(TypeKind::string)) return emit(Op::string, type, {}, static_cast<uint32_t>(value.integer()));
  if (type->is_reference()) return emit(Op::zero, type);
  std::vector<ValueId> parts(type->count);
  for (uint32_t i = 0; i < type->count; ++i) parts[i] = constant(value.part(i));
  return emit(Op::construct, type, parts);
}

ValueId Builder::number(TypeRef type, double value) {
  const std::span<Scalar> scalars = module_.arena.make_array<Scalar>(type->numbers);
  for (Scalar& each : scalars) {
    each = is_float(type->scalar) ? Scalar{.real = value} : Scalar{.integer = static_cast<int64_t>(value)};
  }
  return constant({type, scalars.data()});
}

ValueId Builder::scalar(ScalarOp op, Operands operands) {
  const TypeRef type = type_of(operands[0]);
  const TypeRef result = info(op).gives_bool ? vector_type(ScalarKind::boolean, type->count) : type;
  return emit(Op::scalar, result, operands, static_cast<uint32_t>(op));
}

ValueId Builder::convert(ValueId value, ScalarKind to) {
  const TypeRef from = type_of(value);
  return from->scalar == to ? value : emit(Op::convert, vector_type(to, from->count), {value});
}

ValueId Builder::global(const GpuVariable& variable, uint32_t index) {
  const TypeRef held = variable.type;
  return emit(Op::global, held->is_handle() ? held : types().pointer(held, variable.space, variable.access), {}, index);
}

ValueId Builder::splat(ValueId value, uint32_t width) {
  if (width == 1) return value;
  const std::array copies{value, value, value, value};
  return emit(Op::construct, vector_type(type_of(value)->scalar, width), Operands(copies).first(width));
}

void Builder::break_unless(ValueId condition) {
  statement(Op::if_block, {scalar(ScalarOp::logical_not, {condition})});
  statement(Op::break_out);
  statement(Op::end);
}

void Builder::count(ValueId first, FunctionRef<ValueId()> limit, FunctionRef<void(ValueId)> body) {
  const Span loop_span = span;
  const ValueId counter = variable(first);
  statement(Op::loop_block);
  const ValueId index = load(counter);
  break_unless(scalar(ScalarOp::less, {index, limit()}));
  body(index);
  span = loop_span;
  statement(Op::continuing);
  const ValueId one = number(type_of(index), 1);
  statement(Op::store, {counter, scalar(ScalarOp::add, {index, one})});
  statement(Op::end);
}

void transcribe(Builder& build, const Function& source, Replace replace) {
  std::vector<ValueId> values(source.code.size());
  std::vector<ValueId> operands;
  for (ValueId id = 0; id < source.code.size(); ++id) {
    const Instruction& instruction = source.code[id];
    operands.clear();
    for (const ValueId operand : source.operands_of(instruction)) operands.push_back(values[operand]);
    build.span = instruction.span;
    const std::optional<ValueId> replaced = replace(build, instruction, operands);
    values[id] = replaced ? *replaced : build.emit(instruction.op, instruction.type, operands, instruction.immediate);
  }
}

void rewrite(Module& module, Function& function, Replace replace) {
  Function source;
  source.code.swap(function.code);
  source.operands.swap(function.operands);
  function.code.reserve(source.code.size() * 5 / 4);
  function.operands.reserve(source.operands.size() * 5 / 4);
  Builder build(module, function);
  transcribe(build, source, replace);
}

}  // namespace limn::ir
