#include "compiler/glsl/operations.hpp"

#include <fmt/format.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>

namespace limn::glsl {
namespace {

constexpr std::string_view lanes = "xyzw";
constexpr int max_whole_exponent = 8;

// In a form, {0} is the result's type, and the operands count from {1}. {5} is u32 in the result's shape. A form that
// is only a name is a call of that with all the operands.

std::string_view core_form(spv::Op op) {
  switch (op) {
    case spv::OpSNegate: return "{0}() - {1}";
    case spv::OpFNegate: return "-{1}";
    case spv::OpLogicalNot: return "!{1}";
    case spv::OpNot: return "~{1}";
    case spv::OpIAdd:
    case spv::OpFAdd: return "{1} + {2}";
    case spv::OpISub:
    case spv::OpFSub: return "{1} - {2}";
    case spv::OpIMul:
    case spv::OpFMul:
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar:
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix: return "{1} * {2}";
    case spv::OpUDiv:
    case spv::OpSDiv:
    case spv::OpFDiv: return "{1} / {2}";
    // GLSL leaves the remainder of a negative number open.
    case spv::OpUMod:
    case spv::OpSRem:
    case spv::OpSMod: return "{1} % {2}";
    case spv::OpFMod: return "std::glsl::mod";
    case spv::OpShiftLeftLogical: return "{1} << {5}({2})";
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic: return "{1} >> {5}({2})";
    case spv::OpLogicalOr:
    case spv::OpBitwiseOr: return "{1} | {2}";
    case spv::OpLogicalAnd:
    case spv::OpBitwiseAnd: return "{1} & {2}";
    case spv::OpBitwiseXor: return "{1} ^ {2}";
    case spv::OpLogicalEqual:
    case spv::OpIEqual:
    case spv::OpFOrdEqual: return "{1} == {2}";
    case spv::OpLogicalNotEqual:
    case spv::OpINotEqual:
    case spv::OpFOrdNotEqual:
    case spv::OpFUnordNotEqual: return "{1} != {2}";
    case spv::OpULessThan:
    case spv::OpSLessThan:
    case spv::OpFOrdLessThan: return "{1} < {2}";
    case spv::OpUGreaterThan:
    case spv::OpSGreaterThan:
    case spv::OpFOrdGreaterThan: return "{1} > {2}";
    case spv::OpULessThanEqual:
    case spv::OpSLessThanEqual:
    case spv::OpFOrdLessThanEqual: return "{1} <= {2}";
    case spv::OpUGreaterThanEqual:
    case spv::OpSGreaterThanEqual:
    case spv::OpFOrdGreaterThanEqual: return "{1} >= {2}";
    case spv::OpConvertFToU:
    case spv::OpConvertFToS:
    case spv::OpConvertSToF:
    case spv::OpConvertUToF:
    case spv::OpFConvert: return "{0}({1})";
    case spv::OpBitcast: return "bitcast<{0}>({1})";
    case spv::OpCopyObject: return "{1}";
    case spv::OpVectorExtractDynamic: return "{1}[{2}]";
    case spv::OpSelect: return "select({3}, {2}, {1})";
    case spv::OpAny: return "any";
    case spv::OpAll: return "all";
    case spv::OpDot: return "dot";
    case spv::OpTranspose: return "transpose";
    case spv::OpOuterProduct: return "std::glsl::outer_product";
    case spv::OpIsNan: return "std::glsl::is_nan";
    case spv::OpIsInf: return "std::glsl::is_infinite";
    case spv::OpBitReverse: return "reverseBits";
    case spv::OpBitCount: return "{0}(countOneBits({1}))";
    case spv::OpBitFieldInsert: return "insertBits({1}, {2}, u32({3}), u32({4}))";
    case spv::OpBitFieldSExtract:
    case spv::OpBitFieldUExtract: return "extractBits({1}, u32({2}), u32({3}))";
    case spv::OpDPdx: return "dpdx";
    case spv::OpDPdy: return "dpdy";
    case spv::OpFwidth: return "fwidth";
    case spv::OpDPdxFine: return "dpdxFine";
    case spv::OpDPdyFine: return "dpdyFine";
    case spv::OpFwidthFine: return "fwidthFine";
    case spv::OpDPdxCoarse: return "dpdxCoarse";
    case spv::OpDPdyCoarse: return "dpdyCoarse";
    case spv::OpFwidthCoarse: return "fwidthCoarse";
    default: return {};
  }
}

std::string_view extended_form(uint32_t which) {
  switch (which) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return "round";
    case GLSLstd450Trunc: return "trunc";
    case GLSLstd450FAbs:
    case GLSLstd450SAbs: return "abs";
    case GLSLstd450FSign:
    case GLSLstd450SSign: return "sign";
    case GLSLstd450Floor: return "floor";
    case GLSLstd450Ceil: return "ceil";
    case GLSLstd450Fract: return "fract";
    case GLSLstd450Radians: return "radians";
    case GLSLstd450Degrees: return "degrees";
    case GLSLstd450Sin: return "sin";
    case GLSLstd450Cos: return "cos";
    case GLSLstd450Tan: return "tan";
    case GLSLstd450Asin: return "asin";
    case GLSLstd450Acos: return "acos";
    case GLSLstd450Atan: return "atan";
    case GLSLstd450Sinh: return "sinh";
    case GLSLstd450Cosh: return "cosh";
    case GLSLstd450Tanh: return "tanh";
    case GLSLstd450Asinh: return "asinh";
    case GLSLstd450Acosh: return "acosh";
    case GLSLstd450Atanh: return "atanh";
    case GLSLstd450Atan2: return "atan2";
    case GLSLstd450Pow: return "pow";
    case GLSLstd450Exp: return "exp";
    case GLSLstd450Log: return "log";
    case GLSLstd450Exp2: return "exp2";
    case GLSLstd450Log2: return "log2";
    case GLSLstd450Sqrt: return "sqrt";
    case GLSLstd450InverseSqrt: return "inverseSqrt";
    case GLSLstd450Determinant: return "determinant";
    case GLSLstd450MatrixInverse: return "inverse";
    case GLSLstd450Modf: return "modf({1})";  // `Statements` parts it.
    case GLSLstd450ModfStruct: return "{0}(modf({1}).fract, modf({1}).whole)";
    case GLSLstd450FrexpStruct: return "{0}(frexp({1}).fract, frexp({1}).exp)";
    case GLSLstd450Ldexp: return "ldexp";
    case GLSLstd450FMin:
    case GLSLstd450UMin:
    case GLSLstd450SMin: return "min";
    case GLSLstd450FMax:
    case GLSLstd450UMax:
    case GLSLstd450SMax: return "max";
    case GLSLstd450FClamp:
    case GLSLstd450UClamp:
    case GLSLstd450SClamp: return "clamp";
    case GLSLstd450FMix: return "mix";
    case GLSLstd450Step: return "step";
    case GLSLstd450SmoothStep: return "smoothstep";
    case GLSLstd450Fma: return "fma";
    case GLSLstd450PackSnorm4x8: return "pack4x8snorm";
    case GLSLstd450PackUnorm4x8: return "pack4x8unorm";
    case GLSLstd450PackSnorm2x16: return "pack2x16snorm";
    case GLSLstd450PackUnorm2x16: return "pack2x16unorm";
    case GLSLstd450PackHalf2x16: return "pack2x16float";
    case GLSLstd450UnpackSnorm4x8: return "unpack4x8snorm";
    case GLSLstd450UnpackUnorm4x8: return "unpack4x8unorm";
    case GLSLstd450UnpackSnorm2x16: return "unpack2x16snorm";
    case GLSLstd450UnpackUnorm2x16: return "unpack2x16unorm";
    case GLSLstd450UnpackHalf2x16: return "unpack2x16float";
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32: return "bitcast<{0}>({1})";
    case GLSLstd450Length: return "length";
    case GLSLstd450Distance: return "distance";
    case GLSLstd450Cross: return "cross";
    case GLSLstd450Normalize: return "normalize";
    case GLSLstd450FaceForward: return "faceForward";
    case GLSLstd450Reflect: return "reflect";
    case GLSLstd450Refract: return "refract";
    case GLSLstd450FindILsb: return "{0}(firstTrailingBit({1}))";
    case GLSLstd450FindSMsb:
    case GLSLstd450FindUMsb: return "{0}(firstLeadingBit({1}))";
    default: return {};
  }
}

std::string_view form_of(const Instruction& instruction) {
  return instruction.op == spv::OpExtInst ? extended_form(instruction.operands[1]) : core_form(instruction.op);
}

/// glslang gives these a signed 1 or an unsigned 0, whatever the other operand is.
bool ignores_signs(spv::Op op) {
  return op == spv::OpIAdd || op == spv::OpISub || op == spv::OpIEqual || op == spv::OpINotEqual;
}

std::string describe(const Instruction& instruction) {
  const spv::Op op = instruction.op;
  if (op == extension_call) return "this extension's functions, such as debugPrintfEXT";
  if (op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor) return "atomic functions in GLSL";
  if (op >= spv::OpIAddCarry && op <= spv::OpSMulExtended) return "uaddCarry, usubBorrow, umulExtended or imulExtended";
  if (op >= spv::OpGroupNonUniformElect && op <= spv::OpGroupNonUniformQuadSwap) return "subgroup functions in GLSL";
  if (op == spv::OpExtInst && instruction.operands[1] >= GLSLstd450InterpolateAtCentroid)
    return "the interpolateAt functions";
  return fmt::format("what this line uses (SPIR-V's operation {})", static_cast<uint32_t>(op));
}

std::string call(Lifter& lifter, std::string_view function, std::span<const Id> operands) {
  std::string text = fmt::format("{}(", function);
  for (const Id& each : operands) (text += &each == operands.data() ? "" : ", ") += lifter.text(each);
  return text + ')';
}

std::string shuffle(Lifter& lifter, const Instruction& instruction) {
  const std::span<const uint32_t> picks = instruction.operands.subspan(2);
  const uint32_t width = lifter.types().width(lifter.spirv[instruction.operands[0]].type);
  std::string text;
  if (std::ranges::max(picks) < width) {
    for (const uint32_t pick : picks) text += lanes[pick];
    return fmt::format("{}.{}", lifter.text(instruction.operands[0]), text);
  }
  for (const uint32_t pick : picks) {
    text += fmt::format("{}.{}, ", lifter.text(instruction.operands[pick < width ? 0 : 1]),
                        lanes[pick < width ? pick : pick - width]);
  }
  return fmt::format("{}({})", lifter.types()[instruction.type], text);
}

/// The exponent of a `pow`, if it is one that drivers multiply out. Authors count on that for a negative base.
std::optional<int> whole_exponent(const Spirv& spirv, const Instruction& instruction) {
  if (instruction.op != spv::OpExtInst || instruction.operands[1] != GLSLstd450Pow) return std::nullopt;
  const Instruction* exponent = &spirv[instruction.operands[3]];
  if (exponent->op == spv::OpConstantComposite &&
      std::ranges::min(exponent->operands) == std::ranges::max(exponent->operands))
    exponent = &spirv[exponent->operands[0]];
  for (int each = 1; each <= max_whole_exponent && exponent->op == spv::OpConstant; ++each) {
    if (exponent->operands[0] == std::bit_cast<uint32_t>(static_cast<float>(each))) return each;
  }
  return std::nullopt;
}

std::string product(const std::string& base, int times) {
  return times == 1 ? base : fmt::format("({} * {})", product(base, times / 2), product(base, times - times / 2));
}

}  // namespace

bool is_arithmetic(const Instruction& instruction) { return !form_of(instruction).empty(); }

std::string_view built_in_for(const Instruction& instruction) {
  std::string_view form = form_of(instruction);
  form.remove_prefix(std::min(form.find_first_of("abcdefghijklmnopqrstuvwxyz"), form.size()));
  return form.substr(0, form.find_first_of("(<:"));
}

void step_into(Lifter& lifter, Value& value, Id& type, uint32_t member, std::string_view index) {
  const Spirv& spirv = lifter.spirv;
  Types& types = lifter.types();
  if (!value.parts.empty()) {
    if (!index.empty()) lifter.refuse("arrays of samplers whose index is no constant");
    value = Value(value.parts[member]);
  } else if (spirv[type].op == spv::OpTypeStruct) {
    const std::string_view name = spirv.name(type, member);
    value.text += name.empty() ? fmt::format(".part{}", member) : '.' + Output::member_name(name);
    value.layout = types.layout_of(type, member);
  } else {
    value.text += index.empty() ? fmt::format("[{}]", member) : fmt::format("[{}]", index);
  }
  type = spirv.part(type, member);
  if (!types.is_spread(type, value.layout)) return;
  const uint32_t columns = types.length(type);
  const uint32_t rows = types.width(spirv.part(type, 0));
  std::string parts;
  for (uint32_t i = 0; i < columns * (value.layout.by_rows ? rows : 1); ++i)
    parts += value.layout.by_rows ? fmt::format("{}[{}][{}], ", value.text, i % rows, i / rows)
                                  : fmt::format("{}[{}], ", value.text, i);
  value = {fmt::format("{}({})", types[type], parts)};
}

std::string expression(Lifter& lifter, const Instruction& instruction) {
  const spv::Op op = instruction.op;
  if (op >= spv::OpImageSampleImplicitLod && op <= spv::OpImageQuerySamples)
    return texture_expression(lifter, instruction);
  if (op == spv::OpVectorShuffle) return shuffle(lifter, instruction);
  if (op == spv::OpCompositeConstruct) return call(lifter, lifter.types()[instruction.type], instruction.operands);
  if (op == spv::OpCompositeExtract) {
    Value part = lifter.value(instruction.operands[0]);
    Id type = lifter.spirv[instruction.operands[0]].type;
    for (const uint32_t index : instruction.operands.subspan(1)) step_into(lifter, part, type, index, {});
    return part.text;
  }

  const std::string_view form = form_of(instruction);
  const std::span<const Id> operands = instruction.operands.subspan(op == spv::OpExtInst ? 2 : 0);
  if (form.empty()) lifter.refuse(describe(instruction));
  if (form.starts_with("dpdy") && !lifter.row_step.empty())
    return fmt::format("({} * {})", lifter.row_step, call(lifter, form, operands));
  if (const std::optional<int> times = whole_exponent(lifter.spirv, instruction))
    return product(lifter.text(operands[0]), *times);
  // GLSL has these four for scalars too.
  if (op == spv::OpExtInst && instruction.operands[1] >= GLSLstd450Normalize &&
      instruction.operands[1] <= GLSLstd450Refract && lifter.types().width(instruction.type) == 1) {
    return call(lifter, fmt::format("std::glsl::{}", form), operands);
  }
  if (form.find('{') == std::string_view::npos) return form.empty() ? "?" : call(lifter, form, operands);
  const auto type_of = [&](size_t index) { return lifter.spirv[operands[index]].type; };
  const auto operand = [&](size_t index) -> std::string {
    if (index >= operands.size()) return {};
    if (!ignores_signs(op) || type_of(index) == type_of(0)) return lifter.text(operands[index]);
    return call(lifter, lifter.types()[type_of(0)], operands.subspan(index, 1));
  };
  return fmt::format(fmt::runtime(form), lifter.types()[instruction.type], operand(0), operand(1), operand(2),
                     operand(3), lifter.types().like(instruction.type, "u32"));
}

}  // namespace limn::glsl
