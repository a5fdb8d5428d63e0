#include "compiler/ir/constant.hpp"

#include <array>

#include "base/check.hpp"

namespace limn::ir {
namespace {

namespace kinds {
using enum ScalarKind;
// NOLINTBEGIN(readability-identifier-naming): the table of operations spells them so.
constexpr uint32_t BOOLS = kind_bit(boolean);
constexpr uint32_t FLOATS = kind_bit(f32) | kind_bit(abstract_float);
constexpr uint32_t WORDS = kind_bit(i32) | kind_bit(u32);
constexpr uint32_t INTEGERS = WORDS | kind_bit(abstract_int);
constexpr uint32_t NUMBERS = FLOATS | INTEGERS;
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
      if (b < 0 || b >= (abstract ? 64 : 32)) return FoldError::shifts_too_far;
      if (op == ScalarOp::shift_right) return FoldError::none;
      if (kind == ScalarKind::u32) return overflows(a << b > UINT32_MAX);
      return overflows(a < lowest >> b || a > ~lowest >> b);
    default: return FoldError::none;
  }
}

}  // namespace

std::span<const ScalarOpInfo> scalar_ops() { return op_table; }

Word to_word(ScalarKind kind, Scalar value) {
  return kind == ScalarKind::f32 ? std::bit_cast<Word>(get<float>(value)) : get<Word>(value);
}

void Constant::write(Word* words) const {
  if (type->is(TypeKind::structure) || type->is(TypeKind::array)) {
    for (uint32_t i = 0; i < type->count; ++i) part(i).write(words + type->part_word(i));
  } else {
    for (uint32_t i = 0; i < type->words; ++i) words[i] = to_word(type->scalar, scalars[i]);
  }
}

Folded fold(ScalarOp op, ScalarKind kind, Scalar a, Scalar b, Scalar c) {
  if (is_integer(kind)) {
    if (const FoldError error = integer_error(op, kind, a.integer, b.integer); error != FoldError::none) {
      return {a, error};
    }
  }
  using enum ScalarKind;
  switch (kind) {
    case boolean: return evaluate<boolean, uint32_t>(op, a, b, c);
    case i32: return evaluate<i32, int32_t>(op, a, b, c);
    case u32: return evaluate<u32, uint32_t>(op, a, b, c);
    case f32: return evaluate<f32, float>(op, a, b, c);
    case abstract_int: return evaluate<abstract_int, int64_t>(op, a, b, c);
    case abstract_float: return evaluate<abstract_float, double>(op, a, b, c);
  }
  LIMN_UNREACHABLE();
}

Folded fold_conversion(ScalarKind from, ScalarKind to, Scalar value) {
  const auto to_word_kind = [&]<class T>(T) -> Folded {
    if (from == ScalarKind::f32) return put(scalar::to_integer<T>(get<float>(value)));
    if (from == ScalarKind::abstract_float) return put(scalar::to_integer<T>(value.real));
    if (from == ScalarKind::abstract_int && get<T>(value) != value.integer) return {value, FoldError::overflow};
    return put(get<T>(value));
  };
  switch (to) {
    case ScalarKind::boolean: return put(uint32_t{is_float(from) ? value.real != 0 : value.integer != 0});
    case ScalarKind::i32: return to_word_kind(int32_t{});
    case ScalarKind::u32: return to_word_kind(uint32_t{});
    case ScalarKind::f32: {
      const float real = is_float(from) ? get<float>(value) : static_cast<float>(value.integer);
      return {{.real = real}, std::isfinite(real) ? FoldError::none : FoldError::overflow};
    }
    case ScalarKind::abstract_int: return {value};
    case ScalarKind::abstract_float: return put(is_float(from) ? value.real : static_cast<double>(value.integer));
  }
  LIMN_UNREACHABLE();
}

Folded fold_bitcast(ScalarKind from, ScalarKind to, Scalar value) {
  const Word bits = to_word(from, value);
  if (to == ScalarKind::f32) return put(std::bit_cast<float>(bits));
  return to == ScalarKind::i32 ? put(static_cast<int32_t>(bits)) : put(bits);
}

}  // namespace limn::ir
