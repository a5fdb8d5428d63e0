#include "compiler/back/js/operations.hpp"

#include <fmt/format.h>

#include "compiler/ir/constant.hpp"

namespace limn::back::js {
namespace {

using enum ScalarOp;

/// For the operations that look the same in both languages.
std::string infix(ScalarOp op) { return fmt::format("$0 {} $1", ir::info(op).spelling); }

std::string boolean_pattern(ScalarOp op) { return op == logical_not ? "!$0" : op == bit_and ? "$0 && $1" : "$0 || $1"; }

std::string integer_pattern(ScalarOp op, bool is_signed) {
  const auto wrapped = [&](std::string_view exact) { return fmt::format("({}) {} 0", exact, is_signed ? "|" : ">>>"); };
  const auto from_signed = [&](const std::string& bits) { return is_signed ? bits : wrapped(bits); };
  switch (op) {
    case multiply: return is_signed ? "Math.imul(#0, #1)" : "Math.imul(#0, #1) >>> 0";
    case divide: return wrapped("$0 / ($1 || 1)");
    case negate: return "-$0 | 0";
    case complement: return from_signed("~$0");
    case bit_and:
    case bit_or:
    case bit_xor:
    case shift_left: return from_signed(infix(op));
    case shift_right: return is_signed ? "$0 >> $1" : "$0 >>> $1";
    case ScalarOp::abs: return is_signed ? "Math.abs(#0) | 0" : "+$0";
    case sign: return "Math.sign(#0)";
    case min: return "Math.min(#0, #1)";
    case max: return "Math.max(#0, #1)";
    case clamp: return "Math.min(Math.max(#0, #1), #2)";
    case count_ones: return "countOnes(#0)";
    case reverse_bits: return from_signed("reverseBits(#0)");
    case first_leading: return from_signed(is_signed ? "31 - Math.clz32($0 ^ ($0 >> 31))" : "31 - Math.clz32(#0)");
    case first_trailing: return from_signed("31 - Math.clz32($0 & -$0)");
    default: return wrapped(infix(op));
  }
}

/// Braces stand for rounding.
std::string real_pattern(ScalarOp op) {
  switch (op) {
    case add:
    case subtract:
    case multiply:
    case divide: return '{' + infix(op) + '}';
    case ScalarOp::remainder: return "{$0 - {$1 * Math.trunc({$0 / $1})}}";
    case negate: return "-$0";
    case ScalarOp::abs:
    case ScalarOp::floor:
    case ScalarOp::ceil:
    case ScalarOp::trunc: return fmt::format("Math.{}(#0)", ir::info(op).spelling);
    case sign: return "Math.sign(#0) || 0";
    case min: return "lesserOf(#0, #1)";
    case max: return "largerOf(#0, #1)";
    case clamp: return "lesserOf(largerOf(#0, #1), #2)";
    case ScalarOp::round: return "roundToEven(#0)";
    case fract: return "{$0 - Math.floor(#0)}";
    case inverse_sqrt: return "{1 / {Math.sqrt(#0)}}";
    case ScalarOp::pow: return "{$0 ** $1}";
    case ScalarOp::exp2: return "{2 ** $0}";
    case ScalarOp::atan2: return "{Math.atan2(#0, #1)}";
    case radians: return "{$0 * {Math.PI / 180}}";
    case degrees: return "{$0 * {180 / Math.PI}}";
    case step: return "+($0 <= $1)";
    case smoothstep: return "smoothStep(#0, #1, #2)";
    case mix: return "{{$0 * {1 - $2}} + {$1 * $2}}";
    case ScalarOp::fma: return "{{$0 * $1} + $2}";
    case quantize: return "f16(#0)";
    case times_power: return "{timesPower(#0, #1)}";
    case ScalarOp::significand: return "timesPower(#0, -exponentOf(#0))";
    case exponent: return "exponentOf(#0)";
    default: return fmt::format("{{Math.{}(#0)}}", ir::info(op).spelling);
  }
}

std::string with_rounding(std::string_view pattern, ScalarKind kind) {
  const bool is_double = kind == ScalarKind::f64;
  if (is_double && pattern.starts_with('{')) pattern = pattern.substr(1, pattern.size() - 2);
  std::string text;
  for (const char c : pattern) text += c == '{' ? (is_double ? "(" : "f32(") : std::string(1, c == '}' ? ')' : c);
  return kind == ScalarKind::f16 ? "f16(" + text + ')' : text;
}

}  // namespace

std::string operation_pattern(ScalarOp op, ScalarKind kind) {
  if (op == equal || op == not_equal) return op == equal ? "$0 === $1" : "$0 !== $1";
  if (ir::info(op).gives_bool) return infix(op);
  if (kind == ScalarKind::boolean) return boolean_pattern(op);
  return ir::is_float(kind) ? with_rounding(real_pattern(op), kind) : integer_pattern(op, kind == ScalarKind::i32);
}

std::string conversion_pattern(ScalarKind from, ScalarKind to) {
  using enum ScalarKind;
  if (from == to) return {};
  if (from == boolean) return "+$0";
  switch (to) {
    case boolean: return "$0 !== 0";
    case i32: return from == u32 ? "$0 | 0" : from == f64 ? "i32(#0, 2147483647)" : "i32(#0)";
    case u32: return from == i32 ? "$0 >>> 0" : from == f64 ? "u32(#0, 4294967295)" : "u32(#0)";
    case f32: return from == f16 ? "" : "f32(#0)";
    case f16: return "f16(#0)";
    default: return {};
  }
}

}  // namespace limn::back::js
