// Makes a float saturate on its way to an integer, with NaN as 0, and spells out conversions to and from bool.

#include <limits>

#include "compiler/passes/lower.hpp"

namespace limn::passes {
namespace {

using namespace ir;

bool applies(const Use& use) {
  const ScalarKind from = use.operand(0).type->scalar;
  const ScalarKind to = use.instruction.type->scalar;
  return from != to && (from == ScalarKind::boolean || to == ScalarKind::boolean || (is_float(from) && !is_float(to)));
}

/// The last float of its kind, on that side of zero, that `Integer` can hold.
template <class Integer>
double bound(ScalarKind kind, double side) {
  const double endless = side * std::numeric_limits<double>::infinity();
  return kind == ScalarKind::f64 ? scalar::to_integer<Integer>(endless)
                                 : scalar::to_integer<Integer>(static_cast<float>(endless));
}

template <class Integer>
ValueId saturate(Builder& build, ValueId value) {
  if (build.type_of(value)->scalar == ScalarKind::f16) value = build.convert(value, ScalarKind::f32);
  const TypeRef type = build.type_of(value);
  const ValueId low = build.number(type, bound<Integer>(type->scalar, -1));
  return emit_clamp(build, value, low, build.number(type, bound<Integer>(type->scalar, 1)));
}

ValueId replace(Builder& build, const Use& use) {
  const ValueId value = use.operands[0];
  const TypeRef from = use.operand(0).type;
  const TypeRef to = use.instruction.type;
  if (from->scalar == ScalarKind::boolean) {
    return build.emit(Op::select, to, {build.number(to, 0), build.number(to, 1), value});
  }
  if (to->scalar == ScalarKind::boolean) return build.scalar(ScalarOp::not_equal, {value, build.number(from, 0)});
  if (to->scalar == ScalarKind::u32) return build.emit(Op::convert, to, {saturate<uint32_t>(build, value)});
  const ValueId converted = build.emit(Op::convert, to, {saturate<int32_t>(build, value)});
  return build.emit(Op::select, to, {build.number(to, 0), converted, build.scalar(ScalarOp::equal, {value, value})});
}

}  // namespace

const Lowering lower_conversions{"conversions", op_set(Op::convert), applies, replace};

}  // namespace limn::passes
