// SPIR-V passes pointers only to whole variables of a function. Any other goes through a copy, which is written back.

#include <vector>

#include "compiler/passes/lower.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

bool needs_copy(const Instruction& argument) {
  return argument.type->is(TypeKind::pointer) && argument.op != Op::variable && argument.op != Op::parameter;
}

bool applies(const Use& use) {
  return std::ranges::any_of(use.operands, [&](ValueId each) { return needs_copy(use.function.code[each]); });
}

ValueId replace(Builder& build, const Use& use) {
  std::vector<ValueId> arguments(use.operands.begin(), use.operands.end());
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (needs_copy(use.operand(i))) arguments[i] = build.variable(build.load(arguments[i]));
  }
  const ValueId result = build.emit(Op::call, use.instruction.type, arguments, use.instruction.immediate);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] != use.operands[i]) build.statement(Op::store, {use.operands[i], build.load(arguments[i])});
  }
  return result;
}

}  // namespace

const Lowering lower_pointer_arguments{"pointer arguments", op_set(Op::call), applies, replace};

}  // namespace limn::passes
