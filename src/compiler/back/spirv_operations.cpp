#include "compiler/back/spirv_operations.hpp"

#include "base/check.hpp"

namespace limn::back {

using namespace spv;

Operation operation_for(ScalarOp op, ScalarKind operands) {
  const auto by_kind = [&](Operation f32, Operation i32, Operation u32, Operation boolean = OpNop) {
    return ir::is_float(operands)        ? f32
           : operands == ScalarKind::i32 ? i32
           : operands == ScalarKind::u32 ? u32
                                         : boolean;
  };
  switch (op) {
    case ScalarOp::add: return by_kind(OpFAdd, OpIAdd, OpIAdd);
    case ScalarOp::subtract: return by_kind(OpFSub, OpISub, OpISub);
    case ScalarOp::multiply: return by_kind(OpFMul, OpIMul, OpIMul);
    case ScalarOp::divide: return by_kind(OpFDiv, OpSDiv, OpUDiv);
    case ScalarOp::remainder: return OpUMod;
    case ScalarOp::negate: return by_kind(OpFNegate, OpSNegate, OpSNegate);
    case ScalarOp::equal: return by_kind(OpFOrdEqual, OpIEqual, OpIEqual, OpLogicalEqual);
    case ScalarOp::not_equal: return by_kind(OpFUnordNotEqual, OpINotEqual, OpINotEqual, OpLogicalNotEqual);
    case ScalarOp::less: return by_kind(OpFOrdLessThan, OpSLessThan, OpULessThan);
    case ScalarOp::less_equal: return by_kind(OpFOrdLessThanEqual, OpSLessThanEqual, OpULessThanEqual);
    case ScalarOp::greater: return by_kind(OpFOrdGreaterThan, OpSGreaterThan, OpUGreaterThan);
    case ScalarOp::greater_equal: return by_kind(OpFOrdGreaterThanEqual, OpSGreaterThanEqual, OpUGreaterThanEqual);
    case ScalarOp::logical_not: return OpLogicalNot;
    case ScalarOp::complement: return OpNot;
    case ScalarOp::bit_and: return by_kind(OpNop, OpBitwiseAnd, OpBitwiseAnd, OpLogicalAnd);
    case ScalarOp::bit_or: return by_kind(OpNop, OpBitwiseOr, OpBitwiseOr, OpLogicalOr);
    case ScalarOp::bit_xor: return OpBitwiseXor;
    case ScalarOp::shift_left: return OpShiftLeftLogical;
    case ScalarOp::shift_right: return by_kind(OpNop, OpShiftRightArithmetic, OpShiftRightLogical);
    case ScalarOp::abs: return by_kind(GLSLstd450FAbs, GLSLstd450SAbs, OpCopyObject);
    case ScalarOp::sign: return by_kind(GLSLstd450FSign, GLSLstd450SSign, OpNop);
    case ScalarOp::min: return by_kind(GLSLstd450NMin, GLSLstd450SMin, GLSLstd450UMin);
    case ScalarOp::max: return by_kind(GLSLstd450NMax, GLSLstd450SMax, GLSLstd450UMax);
    case ScalarOp::floor: return GLSLstd450Floor;
    case ScalarOp::ceil: return GLSLstd450Ceil;
    case ScalarOp::round: return GLSLstd450RoundEven;
    case ScalarOp::trunc: return GLSLstd450Trunc;
    case ScalarOp::fract: return GLSLstd450Fract;
    case ScalarOp::sqrt: return GLSLstd450Sqrt;
    case ScalarOp::inverse_sqrt: return GLSLstd450InverseSqrt;
    case ScalarOp::pow: return GLSLstd450Pow;
    case ScalarOp::exp: return GLSLstd450Exp;
    case ScalarOp::exp2: return GLSLstd450Exp2;
    case ScalarOp::log: return GLSLstd450Log;
    case ScalarOp::log2: return GLSLstd450Log2;
    case ScalarOp::sin: return GLSLstd450Sin;
    case ScalarOp::cos: return GLSLstd450Cos;
    case ScalarOp::tan: return GLSLstd450Tan;
    case ScalarOp::asin: return GLSLstd450Asin;
    case ScalarOp::acos: return GLSLstd450Acos;
    case ScalarOp::atan: return GLSLstd450Atan;
    case ScalarOp::atan2: return GLSLstd450Atan2;
    case ScalarOp::sinh: return GLSLstd450Sinh;
    case ScalarOp::cosh: return GLSLstd450Cosh;
    case ScalarOp::tanh: return GLSLstd450Tanh;
    case ScalarOp::asinh: return GLSLstd450Asinh;
    case ScalarOp::acosh: return GLSLstd450Acosh;
    case ScalarOp::atanh: return GLSLstd450Atanh;
    case ScalarOp::radians: return GLSLstd450Radians;
    case ScalarOp::degrees: return GLSLstd450Degrees;
    case ScalarOp::step: return GLSLstd450Step;
    case ScalarOp::smoothstep: return GLSLstd450SmoothStep;
    case ScalarOp::mix: return GLSLstd450FMix;
    case ScalarOp::fma: return GLSLstd450Fma;
    case ScalarOp::count_ones: return OpBitCount;
    case ScalarOp::reverse_bits: return OpBitReverse;
    case ScalarOp::first_leading: return by_kind(OpNop, GLSLstd450FindSMsb, GLSLstd450FindUMsb);
    case ScalarOp::first_trailing: return GLSLstd450FindILsb;
    case ScalarOp::quantize: return OpQuantizeToF16;
    case ScalarOp::clamp:
    case ScalarOp::times_power:
    case ScalarOp::significand:
    case ScalarOp::exponent: break;
  }
  LIMN_UNREACHABLE();
}

Operation operation_for(ir::Native native, ir::TypeRef first_operand) {
  using ir::Native;
  const bool is_scalar = first_operand->is(ir::TypeKind::scalar);
  switch (native) {
    case Native::dot: return is_scalar ? OpFMul : OpDot;
    case Native::length: return GLSLstd450Length;
    case Native::distance: return GLSLstd450Distance;
    case Native::normalize: return GLSLstd450Normalize;
    case Native::cross: return GLSLstd450Cross;
    case Native::reflect: return GLSLstd450Reflect;
    case Native::refract: return GLSLstd450Refract;
    case Native::face_forward: return GLSLstd450FaceForward;
    case Native::transpose: return OpTranspose;
    case Native::determinant: return GLSLstd450Determinant;
    case Native::any: return is_scalar ? OpCopyObject : OpAny;
    case Native::all: return is_scalar ? OpCopyObject : OpAll;
    case Native::matrix_times_scalar: return OpMatrixTimesScalar;
    case Native::matrix_times_vector: return OpMatrixTimesVector;
    case Native::vector_times_matrix: return OpVectorTimesMatrix;
    case Native::matrix_times_matrix: return OpMatrixTimesMatrix;
    case Native::pack4x8unorm: return GLSLstd450PackUnorm4x8;
    case Native::pack4x8snorm: return GLSLstd450PackSnorm4x8;
    case Native::pack2x16unorm: return GLSLstd450PackUnorm2x16;
    case Native::pack2x16snorm: return GLSLstd450PackSnorm2x16;
    case Native::unpack4x8unorm: return GLSLstd450UnpackUnorm4x8;
    case Native::unpack4x8snorm: return GLSLstd450UnpackSnorm4x8;
    case Native::unpack2x16unorm: return GLSLstd450UnpackUnorm2x16;
    case Native::unpack2x16snorm: return GLSLstd450UnpackSnorm2x16;
    case Native::pack2x16float: return GLSLstd450PackHalf2x16;
    case Native::unpack2x16float: return GLSLstd450UnpackHalf2x16;
    case Native::dpdx: return OpDPdx;
    case Native::dpdy: return OpDPdy;
    case Native::fwidth: return OpFwidth;
    case Native::dpdx_coarse: return OpDPdxCoarse;
    case Native::dpdy_coarse: return OpDPdyCoarse;
    case Native::fwidth_coarse: return OpFwidthCoarse;
    case Native::dpdx_fine: return OpDPdxFine;
    case Native::dpdy_fine: return OpDPdyFine;
    case Native::fwidth_fine: return OpFwidthFine;
    default: LIMN_UNREACHABLE();
  }
}

Operation conversion(ScalarKind from, ScalarKind to) {
  if (from == to) return OpCopyObject;
  if (ir::is_float(from) && ir::is_float(to)) return OpFConvert;
  if (ir::is_float(from)) return to == ScalarKind::i32 ? OpConvertFToS : OpConvertFToU;
  if (ir::is_float(to)) return from == ScalarKind::i32 ? OpConvertSToF : OpConvertUToF;
  return OpBitcast;
}

}  // namespace limn::back
