// A shift uses only the low five bits of its count.

#include "compiler/passes/lower.hpp"

namespace limn::passes {
namespace {

using namespace ir;

constexpr int64_t count_mask = 31;

bool applies(const Use& use) {
  return !use.is_safe_constant(1, [](int64_t count) { return count <= count_mask; });
}

ValueId replace(Builder& build, const Use& use) {
  const ValueId mask = build.number(use.operand(1).type, count_mask);
  return build.scalar(use.scalar_op(), {use.operands[0], build.scalar(ScalarOp::bit_and, {use.operands[1], mask})});
}

}  // namespace

const Lowering lower_shifts{"shifts", op_set(ScalarOp::shift_left, ScalarOp::shift_right), applies, replace};

}  // namespace limn::passes
