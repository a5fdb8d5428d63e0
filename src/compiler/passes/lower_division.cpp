// Makes `x / 0 == x`, `x % 0 == 0`, and the same for the least i32 over -1. Drivers disagree on the remainder of
// negative numbers, so it is worked out from the quotient.

#include <limits>

#include "compiler/passes/lower.hpp"

namespace limn::passes {
namespace {

using namespace ir;

bool has_safe_divisor(const Use& use) {
  return use.is_safe_constant(1, [](int64_t divisor) { return divisor != 0 && divisor != -1; });
}

bool applies(const Use& use) {
  const ScalarKind kind = use.instruction.type->scalar;
  if (use.scalar_op() == ScalarOp::divide) return !is_float(kind) && !has_safe_divisor(use);
  return kind != ScalarKind::u32 || !has_safe_divisor(use);
}

/// `b`, or 1 where dividing by it has no result.
ValueId guarded_divisor(Builder& build, ValueId a, ValueId b) {
  const TypeRef type = build.type_of(b);
  const auto equals = [&](ValueId value, double number) {
    return build.scalar(ScalarOp::equal, {value, build.number(type, number)});
  };
  ValueId bad = equals(b, 0);
  if (type->scalar == ScalarKind::i32) {
    const ValueId overflows =
        build.scalar(ScalarOp::bit_and, {equals(a, std::numeric_limits<int32_t>::min()), equals(b, -1)});
    bad = build.scalar(ScalarOp::bit_or, {bad, overflows});
  }
  return build.emit(Op::select, type, {b, build.number(type, 1), bad});
}

ValueId replace(Builder& build, const Use& use) {
  const ScalarKind kind = use.instruction.type->scalar;
  const ValueId a = use.operands[0];
  const ValueId b =
      is_float(kind) || has_safe_divisor(use) ? use.operands[1] : guarded_divisor(build, a, use.operands[1]);
  if (use.scalar_op() == ScalarOp::divide || kind == ScalarKind::u32) return build.scalar(use.scalar_op(), {a, b});
  ValueId quotient = build.scalar(ScalarOp::divide, {a, b});
  if (is_float(kind)) quotient = build.scalar(ScalarOp::trunc, {quotient});
  return build.scalar(ScalarOp::subtract, {a, build.scalar(ScalarOp::multiply, {b, quotient})});
}

}  // namespace

const Lowering lower_division{"division", op_set(ScalarOp::divide, ScalarOp::remainder), applies, replace};

}  // namespace limn::passes
