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
  const TypeRef type = build.type_of(value);
  const ValueId low = build.number(type, bound<Integer>(type->scalar, -1));
  return emit_clamp(build, value, low, build.number(type, bound<Integer>(type->scalar, 1)));
}

/// By its bits where that can be done, since a driver may take it that a float equals itself.
ValueId is_number(Builder& build, ValueId value) {
  if (build.type_of(value)->scalar == ScalarKind::f64) return build.scalar(ScalarOp::equal, {value, value});
  const ValueId bits = build.bitcast(value, ScalarKind::u32);
  const ValueId size = build.scalar(ScalarOp::bit_and, {bits, build.number(build.type_of(bits), 0x7FFFFFFF)});
  return build.scalar(ScalarOp::less_equal, {size, build.number(build.type_of(bits), 0x7F800000)});
}

ValueId replace(Builder& build, const Use& use) {
  const ValueId value = use.operands[0];
  const TypeRef from = use.operand(0).type;
  const TypeRef to = use.instruction.type;
  if (from->scalar == ScalarKind::boolean) {
    return build.emit(Op::select, to, {build.number(to, 0), build.number(to, 1), value});
  }
  if (to->scalar == ScalarKind::boolean) return build.scalar(ScalarOp::not_equal, {value, build.number(from, 0)});
  const ValueId wide = from->scalar == ScalarKind::f16 ? build.convert(value, ScalarKind::f32) : value;
  const ValueId held = to->scalar == ScalarKind::u32 ? saturate<uint32_t>(build, wide) : saturate<int32_t>(build, wide);
  return build.emit(Op::select, to, {build.number(to, 0), build.emit(Op::convert, to, {held}), is_number(build, wide)});
}

}  // namespace

const Lowering lower_conversions{"conversions", op_set(Op::convert), applies, replace};

}  // namespace limn::passes
