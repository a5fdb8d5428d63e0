// A `let` or an argument may hold a constant, and the IR does not tell that from a literal. In WGSL an operation on
// literals is a const-expression, where overflow, a zero divisor or a wide shift is an error and not a value.

#include <vector>

#include "compiler/passes/lower_for_text.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

constexpr int64_t word_bits = 32;

/// Whether it has a result for any constants.
bool never_fails(const Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::scalar) {
    const auto which = static_cast<ScalarOp>(instruction.immediate);
    return which >= ScalarOp::equal && which <= ScalarOp::bit_xor;
  }
  return op == Op::constant || op == Op::zero || op == Op::part || op == Op::swizzle || op == Op::construct ||
         op == Op::select || op == Op::element;
}

/// Whether WGSL checks the second operand when that alone is constant, and might object.
bool may_reject_second(const Use& use) {
  if (use.instruction.op == Op::native) {
    return is_between(static_cast<Native>(use.instruction.immediate), Native::subgroup_shuffle,
                      Native::subgroup_shuffle_xor);
  }
  if (use.instruction.op != Op::scalar)
    return use.instruction.op == Op::element || use.instruction.op == Op::element_pointer;
  switch (use.scalar_op()) {
    case ScalarOp::divide:
    case ScalarOp::remainder:
      return is_integer(use.instruction.type->scalar) &&
             !use.is_safe_constant(1, [](int64_t each) { return each != 0; });
    case ScalarOp::shift_left:
    case ScalarOp::shift_right: return !use.is_safe_constant(1, [](int64_t each) { return each < word_bits; });
    default: return false;
  }
}

bool is_evaluated_early(const Instruction& instruction) {
  return instruction.op == Op::scalar || instruction.op == Op::convert || instruction.op == Op::bitcast ||
         (instruction.op == Op::native && static_cast<Native>(instruction.immediate) < Native::dpdx);
}

/// For each instruction, the operand to hide, counting from 1, or else 0.
std::vector<uint8_t> find_exposed(const Module& module, const Function& function) {
  std::vector<uint8_t> exposed(function.code.size());
  std::vector<bool> is_constant(function.code.size());
  for (ValueId id = 0; id < function.code.size(); ++id) {
    const Instruction& instruction = function.code[id];
    const Use use{module, function, instruction, function.operands_of(instruction)};
    const bool all_constant = std::ranges::all_of(use.operands, [&](ValueId each) { return is_constant[each]; });
    // `lower_constant_indices` leaves a plain constant only where it is a good index.
    const bool indexes = instruction.op == Op::element || instruction.op == Op::element_pointer;
    if (use.operands.size() == 2 && is_constant[use.operands[1]] && may_reject_second(use) &&
        !(indexes && use.operand(1).op == Op::constant)) {
      exposed[id] = 2;
    } else if (all_constant && is_evaluated_early(instruction) && !never_fails(instruction)) {
      exposed[id] = 1;
    } else {
      is_constant[id] = all_constant && never_fails(instruction);
    }
  }
  return exposed;
}

}  // namespace

void hide_constants(Module& module, Function& function) {
  const std::vector<uint8_t> exposed = find_exposed(module, function);
  if (std::ranges::count(exposed, 0) == std::ssize(exposed)) return;
  auto next = exposed.begin();
  rewrite(module, function,
          [&](Builder& build, const Instruction& instruction, Builder::Operands given) -> std::optional<ValueId> {
            const uint8_t which = *next++;
            if (which == 0) return std::nullopt;
            std::vector<ValueId> operands(given.begin(), given.end());
            operands[which - 1] = build.load(build.variable(operands[which - 1]));
            return build.emit(instruction.op, instruction.type, operands, instruction.immediate);
          });
}

}  // namespace limn::passes
