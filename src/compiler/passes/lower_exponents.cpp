// Spells out the parts of `ldexp` and `frexp` with the bits of an f32, since GLSL ES has neither. As WGSL allows,
// subnormal numbers count as zero.

#include "compiler/passes/lower.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using enum ScalarOp;

constexpr int fraction_bits = 23;
constexpr int bias = 127;

bool applies(const Use& /*use*/) { return true; }

class Bits {
 public:
  Bits(Builder& build, uint32_t width)
      : build_(build),
        floats_(vector_type(ScalarKind::f32, width)),
        integers_(vector_type(ScalarKind::i32, width)),
        shift_(build.number(vector_type(ScalarKind::u32, width), fraction_bits)) {}

  /// In two steps, since the power may be more than an f32 can hold. Past these bounds the result is zero or infinite.
  ValueId scale(ValueId value, ValueId power) {
    const ValueId low = build_.number(floats_, 2 - 2 * bias);
    const ValueId whole =
        build_.convert(emit_clamp(build_, power, low, build_.number(floats_, 2 * bias)), ScalarKind::i32);
    const ValueId half = build_.scalar(divide, {whole, integer(2)});
    const ValueId partly = build_.scalar(multiply, {value, two_to(half)});
    return build_.scalar(multiply, {partly, two_to(build_.scalar(subtract, {whole, half}))});
  }

  ValueId split(ValueId value, bool wants_exponent) {
    const ValueId bits = build_.emit(Op::bitcast, integers_, {value});
    const ValueId field = build_.scalar(bit_and, {bits, integer(0xFF << fraction_bits)});
    const ValueId is_zero = build_.scalar(equal, {field, integer(0)});
    if (wants_exponent) {
      const ValueId power = build_.scalar(subtract, {build_.scalar(shift_right, {field, shift_}), integer(bias - 1)});
      return build_.convert(build_.emit(Op::select, integers_, {power, integer(0), is_zero}), ScalarKind::f32);
    }
    const ValueId rest = build_.scalar(bit_xor, {bits, field});
    const ValueId halved = build_.scalar(bit_or, {rest, integer((bias - 1) << fraction_bits)});
    return build_.emit(Op::select, floats_, {build_.emit(Op::bitcast, floats_, {halved}), value, is_zero});
  }

 private:
  ValueId integer(int value) { return build_.number(integers_, value); }

  ValueId two_to(ValueId power) {
    const ValueId biased = build_.scalar(add, {power, integer(bias)});
    return build_.emit(Op::bitcast, floats_, {build_.scalar(shift_left, {biased, shift_})});
  }

  Builder& build_;
  TypeRef floats_;
  TypeRef integers_;
  ValueId shift_;
};

ValueId replace(Builder& build, const Use& use) {
  const TypeRef type = use.instruction.type;
  Bits bits(build, type->count);
  const ValueId value = build.convert(use.operands[0], ScalarKind::f32);
  const ValueId result = use.scalar_op() == times_power
                             ? bits.scale(value, build.convert(use.operands[1], ScalarKind::f32))
                             : bits.split(value, use.scalar_op() == exponent);
  return build.convert(result, type->scalar);
}

}  // namespace

const Lowering lower_exponents{"exponents", op_set(times_power, significand, exponent), applies, replace};

}  // namespace limn::passes
