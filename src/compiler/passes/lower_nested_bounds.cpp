// NVIDIA's GL compiler (580) takes `min(max(x, 0.0), c)` for a saturated `min` even if the constant `c` is below zero,
// and `max(min(x, 1.0), c)` likewise if it is above one. It finds more constants than we do, so wherever that could be,
// the outer operation becomes its opposite, between negations that cost nothing.

#include "compiler/passes/lower_for_text.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

ScalarOp opposite(ScalarOp bound) { return bound == ScalarOp::min ? ScalarOp::max : ScalarOp::min; }

bool may_cross(const Use& use, size_t inner, size_t bound) {
  const Instruction& nested = use.operand(inner);
  if (nested.op != Op::scalar || static_cast<ScalarOp>(nested.immediate) != opposite(use.scalar_op())) return false;
  const auto crosses = [&](Scalar each) { return use.scalar_op() == ScalarOp::min ? each.real < 0 : each.real > 1; };
  return use.constant(bound).empty() || std::ranges::any_of(use.constant(bound), crosses);
}

bool applies(const Use& use) {
  return is_float(use.instruction.type->scalar) && (may_cross(use, 0, 1) || may_cross(use, 1, 0));
}

ValueId replace(Builder& build, const Use& use) {
  const auto negated = [&](ValueId value) { return build.scalar(ScalarOp::negate, {value}); };
  return negated(build.scalar(opposite(use.scalar_op()), {negated(use.operands[0]), negated(use.operands[1])}));
}

}  // namespace

const Lowering lower_nested_bounds{"nested bounds", op_set(ScalarOp::min, ScalarOp::max), applies, replace};

}  // namespace limn::passes
