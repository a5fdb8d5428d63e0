#include "compiler/ir/constant.hpp"

#include <array>
#include <cfloat>
#include <cstring>

#include "base/check.hpp"

namespace limn::ir {
namespace {

namespace kinds {
using enum ScalarKind;
// NOLINTBEGIN(readability-identifier-naming): the table of operations spells them so.
constexpr uint32_t BOOLS = kind_bit(boolean);
constexpr uint32_t SINGLES = kind_bit(f32);
constexpr uint32_t FLOATS = SINGLES | kind_bit(f16) | kind_bit(abstract_float);
constexpr uint32_t REALS = FLOATS | kind_bit(f64);
constexpr uint32_t WORDS = kind_bit(i32) | kind_bit(u32);
constexpr uint32_t INTEGERS = WORDS | kind_bit(abstract_int);
constexpr uint32_t NUMBERS = REALS | INTEGERS;
constexpr uint32_t SIGNED = NUMBERS & ~kind_bit(u32);
constexpr uint32_t BITS = INTEGERS | BOOLS;
constexpr uint32_t SCALARS = NUMBERS | BOOLS;
// NOLINTEND(readability-identifier-naming)
}  // namespace kinds

constexpr std::array op_table{
#define LIMN_ROW(name, spelling, operands, set, result, value) \
  ScalarOpInfo{#name, spelling, operands, kinds::set, std::string_view(#result) == "boolean"},
    LIMN_SCALAR_OPS(LIMN_ROW)
#undef LIMN_ROW
};

template <class T>
T get(Scalar value) {
  if constexpr (std::floating_point<T>) {
    return static_cast<T>(value.real);
  } else {
    return static_cast<T>(value.integer);
  }
}

template <class T>
Folded put(T value) {
  if constexpr (std::floating_point<T>) {
    return {{.real = value}, std::isfinite(value) ? FoldError::none : FoldError::not_finite};
  } else {
    return {{.integer = value}};
  }
}

template <ScalarKind Kind, class T>
Folded evaluate(ScalarOp op, Scalar a, Scalar b, Scalar c) {
  switch (op) {
#define LIMN_CASE(name, spelling, operands, set, result, value)                                                      \
  case ScalarOp::name:                                                                                               \
    if constexpr ((kinds::set & kind_bit(Kind)) != 0) return put(scalar::op::name(get<T>(a), get<T>(b), get<T>(c))); \
    break;
    LIMN_SCALAR_OPS(LIMN_CASE)
#undef LIMN_CASE
  }
  LIMN_UNREACHABLE();
}

FoldError integer_error(ScalarOp op, ScalarKind kind, int64_t a, int64_t b) {
  const bool abstract = kind == ScalarKind::abstract_int;
  const int64_t lowest = abstract ? INT64_MIN : INT32_MIN;
  const auto overflows = [](bool condition) { return condition ? FoldError::overflow : FoldError::none; };
  int64_t result = 0;
  switch (op) {
    case ScalarOp::add: return overflows(abstract && __builtin_add_overflow(a, b, &result));
    case ScalarOp::subtract: return overflows(abstract && __builtin_sub_overflow(a, b, &result));
    case ScalarOp::multiply: return overflows(abstract && __builtin_mul_overflow(a, b, &result));
    case ScalarOp::divide:
    case ScalarOp::remainder: return b == 0 ? FoldError::divides_by_zero : overflows(a == lowest && b == -1);
    case ScalarOp::shift_left:
    case ScalarOp::shift_right:
      if (b < 0 || (!abstract && b >= 32)) return FoldError::shifts_too_far;
      if (b >= 64) return overflows(op == ScalarOp::shift_left && a != 0);
      if (op == ScalarOp::shift_right) return FoldError::none;
      if (kind == ScalarKind::u32) return overflows(a << b > UINT32_MAX);
      return overflows(a < lowest >> b || a > ~lowest >> b);
    default: return FoldError::none;
  }
}

}  // namespace

std::span<const ScalarOpInfo> scalar_ops() { return op_table; }

Word to_word(ScalarKind kind, Scalar value) {
  return is_float(kind) ? std::bit_cast<Word>(get<float>(value)) : get<Word>(value);
}

void Constant::write(Word* words) const {
  if (type->is(TypeKind::structure) || type->is(TypeKind::array)) {
    for (uint32_t i = 0; i < type->count; ++i) part(i).write(words + type->part_word(i));
  } else if (type->scalar == ScalarKind::f64) {
    std::memcpy(words, scalars, type->numbers * sizeof(double));
  } else {
    for (uint32_t i = 0; i < type->words; ++i) words[i] = to_word(type->scalar, scalars[i]);
  }
}

Folded fold(ScalarOp op, ScalarKind kind, Scalar a, Scalar b, Scalar c) {
  if (is_integer(kind)) {
    if (const FoldError error = integer_error(op, kind, a.integer, b.integer); error != FoldError::none) {
      return {a, error};
    }
    if (op == ScalarOp::shift_right) b.integer = std::min<int64_t>(b.integer, 63);
  }
  using enum ScalarKind;
  switch (kind) {
    case boolean: return evaluate<boolean, uint32_t>(op, a, b, c);
    case i32: return evaluate<i32, int32_t>(op, a, b, c);
    case u32: return evaluate<u32, uint32_t>(op, a, b, c);
    case f32: return evaluate<f32, float>(op, a, b, c);
    case f16: {
      const Folded wide = evaluate<f16, double>(op, a, b, c);
      return info(op).gives_bool ? wide : put(scalar::to_half(wide.value.real));
    }
    case f64: return evaluate<f64, double>(op, a, b, c);
    case abstract_int: return evaluate<abstract_int, int64_t>(op, a, b, c);
    case abstract_float: return evaluate<abstract_float, double>(op, a, b, c);
  }
  LIMN_UNREACHABLE();
}

Folded fold_conversion(ScalarKind from, ScalarKind to, Scalar value) {
  const auto to_word_kind = [&]<class T>(T) -> Folded {
    if (from == ScalarKind::f32) return put(scalar::to_integer<T>(get<float>(value)));
    if (is_float(from)) return put(scalar::to_integer<T>(value.real));
    if (from == ScalarKind::abstract_int && get<T>(value) != value.integer) return {value, FoldError::overflow};
    return put(get<T>(value));
  };
  const double real = is_float(from) ? value.real : static_cast<double>(value.integer);
  const auto beyond = [&](double largest) { return std::abs(real) > largest ? FoldError::overflow : FoldError::none; };
  switch (to) {
    case ScalarKind::boolean: return put(uint32_t{is_float(from) ? value.real != 0 : value.integer != 0});
    case ScalarKind::i32: return to_word_kind(int32_t{});
    case ScalarKind::u32: return to_word_kind(uint32_t{});
    case ScalarKind::f32:
      return {{.real = is_float(from) ? get<float>(value) : static_cast<float>(value.integer)}, beyond(FLT_MAX)};
    case ScalarKind::f16: return {{.real = scalar::to_half(real)}, beyond(scalar::largest_half)};
    case ScalarKind::abstract_int: return is_float(from) ? put(static_cast<int64_t>(real)) : Folded{value};
    case ScalarKind::f64:
    case ScalarKind::abstract_float: return put(real);
  }
  LIMN_UNREACHABLE();
}

Folded fold_bitcast(Constant value, ScalarKind to, uint32_t index) {
  std::array<Word, 8> words{};
  value.write(words.data());
  if (to == ScalarKind::f64) return put(std::bit_cast<double>(std::array{words[2 * index], words[2 * index + 1]}));
  if (to == ScalarKind::f32) return put(std::bit_cast<float>(words[index]));
  return to == ScalarKind::i32 ? put(static_cast<int32_t>(words[index])) : put(words[index]);
}

}  // namespace limn::ir
