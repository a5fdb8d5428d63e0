#include "compiler/ir/printer.hpp"

#include <fmt/core.h>

namespace limn::ir {
namespace {

std::string print_constant(Constant value) {
  if (!value.type->is_composite()) {
    if (value.type->scalar == ScalarKind::f64) return fmt::format("{}", value.scalars->real);
    return is_float(value.type->scalar) ? fmt::format("{}", static_cast<float>(value.scalars->real))
                                        : fmt::format("{}", value.integer());
  }
  std::string text = "(";
  for (uint32_t i = 0; i < value.type->count; ++i) text += (i > 0 ? ", " : "") + print_constant(value.part(i));
  return text + ")";
}

std::string print_operation(const Module& module, const Instruction& instruction) {
  const uint32_t immediate = instruction.immediate;
  switch (instruction.op) {
    case Op::constant: return print_constant(module.constants[immediate]);
    case Op::string: return fmt::format("\"{}\"", module.strings[immediate]);
    case Op::scalar: return std::string(info(static_cast<ScalarOp>(immediate)).name);
    case Op::native: return std::string(to_string(static_cast<Native>(immediate)));
    case Op::parameter:
    case Op::part_pointer:
    case Op::part:
    case Op::swizzle:
    case Op::call:
    case Op::case_block:
    case Op::site:
    case Op::input:
    case Op::output:
    case Op::capture:
    case Op::global:
    case Op::filters_itself: return fmt::format("{} #{}", to_string(instruction.op), immediate);
    default: return std::string(to_string(instruction.op));
  }
}

}  // namespace

std::string print(const Module& module, const Function& function) {
  std::string text = fmt::format("fn {} -> {}\n", function.name, to_string(function.result));
  size_t depth = 1;
  for (ValueId id = 0; id < function.code.size(); ++id) {
    const Instruction& instruction = function.code[id];
    const Op op = instruction.op;
    if (op == Op::end && depth > 0) --depth;
    const bool divides = op == Op::else_block || op == Op::continuing || op == Op::case_block;
    text.append(2 * (depth - (divides && depth > 0 ? 1 : 0)), ' ');
    if (!instruction.type->is(TypeKind::none)) text += fmt::format("%{}: {} = ", id, to_string(instruction.type));
    text += print_operation(module, instruction);
    for (const ValueId operand : function.operands_of(instruction)) text += fmt::format(" %{}", operand);
    text += '\n';
    if (op == Op::if_block || op == Op::loop_block || op == Op::switch_block) ++depth;
  }
  return text;
}

}  // namespace limn::ir
