#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "compiler/ir/builder.hpp"

namespace limn::passes {

/// An instruction and what is known about its operands.
struct Use {
  const ir::Module& module;
  const ir::Function& function;
  const ir::Instruction& instruction;
  ir::Builder::Operands operands;  ///< In `function`.

  const ir::Instruction& operand(size_t index) const { return function.code[operands[index]]; }
  ScalarOp scalar_op() const { return static_cast<ScalarOp>(instruction.immediate); }
  /// The components of an operand that is a constant. Otherwise none.
  std::span<const ir::Scalar> constant(size_t index) const {
    const ir::Instruction& made = operand(index);
    if (made.op != ir::Op::constant) return {};
    return {module.constants[made.immediate].scalars, made.type->numbers};
  }
  /// Whether an operand is a constant whose components all satisfy `safe`.
  template <class Predicate>
  bool is_safe_constant(size_t index, Predicate safe) const {
    const std::span<const ir::Scalar> scalars = constant(index);
    return !scalars.empty() && std::ranges::all_of(scalars, [&](ir::Scalar each) { return safe(each.integer); });
  }
};

/// Kinds of instruction. Most are an `Op::scalar`, so those go by their `ScalarOp`.
struct OpSet {
  uint64_t ops = 0;
  uint64_t scalar_ops = 0;

  constexpr void add(ir::Op op) { ops |= uint64_t{1} << static_cast<unsigned>(op); }
  constexpr void add(ScalarOp op) { scalar_ops |= uint64_t{1} << static_cast<unsigned>(op); }
  constexpr void add(OpSet other) { *this = {ops | other.ops, scalar_ops | other.scalar_ops}; }

  bool has(const ir::Instruction& instruction) const {
    if (instruction.op != ir::Op::scalar) return (ops >> static_cast<unsigned>(instruction.op) & 1U) != 0;
    return instruction.immediate < 64 && (scalar_ops >> instruction.immediate & 1U) != 0;
  }
};

template <class... Ops>
consteval OpSet op_set(Ops... ops) {
  OpSet set;
  (set.add(ops), ...);
  return set;
}

/// Replaces instructions that a target lacks, or gives another meaning, with ones that it has.
struct Lowering {
  std::string_view name;
  OpSet ops;  ///< Those that `applies` is asked about.
  bool (*applies)(const Use& use);
  ir::ValueId (*replace)(ir::Builder& build, const Use& use);
};

/// Runs all the lowerings in one walk, so what one emits must need no other. A function that needs none is not copied.
void lower(ir::Module& module, ir::Function& function, std::span<const Lowering* const> lowerings);

/// `min(max(value, low), high)`, which has a meaning for any bounds and turns NaN into `low`.
ir::ValueId emit_clamp(ir::Builder& build, ir::ValueId value, ir::ValueId low, ir::ValueId high);

extern const Lowering lower_division;
extern const Lowering lower_shifts;
extern const Lowering lower_ranges;
extern const Lowering lower_conversions;
extern const Lowering lower_integer_dot;
extern const Lowering lower_indexing;
extern const Lowering lower_pointer_arguments;
extern const Lowering lower_exponents;
extern const Lowering lower_images;

}  // namespace limn::passes
