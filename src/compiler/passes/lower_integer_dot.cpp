// Spells out the dot product of integers, for targets whose own takes only floats.

#include "compiler/passes/lower.hpp"

namespace limn::passes {
namespace {

using namespace ir;

bool applies(const Use& use) {
  return static_cast<Native>(use.instruction.immediate) == Native::dot && !is_float(use.instruction.type->scalar);
}

ValueId replace(Builder& build, const Use& use) {
  const ValueId products = build.scalar(ScalarOp::multiply, use.operands);
  ValueId sum = build.part(products, 0);
  for (uint32_t i = 1; i < build.type_of(products)->count; ++i) {
    sum = build.scalar(ScalarOp::add, {sum, build.part(products, i)});
  }
  return sum;
}

}  // namespace

const Lowering lower_integer_dot{"integer dot", op_set(Op::native), applies, replace};

}  // namespace limn::passes
