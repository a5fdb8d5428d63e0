#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>

/// Every operator and built-in that works on each component alone. This one table types them, folds them and gives
/// the VM its instructions; a GPU back end maps each row to its own.
///
/// X(name, spelling, operands, kinds, result, value). `kinds` lists the scalar types that it takes, `result` is `same`
/// or `boolean`, and `value` is its meaning in C++ for `a`, `b` and `c` of type `T`. `REALS` is `FLOATS` and f64.
/// The rows with no spelling are the parts of `ldexp` and `frexp`, which hold an exponent as a float.
// clang-format off
#define LIMN_SCALAR_OPS(X)                                                              \
  X(add,            "+",                  2, NUMBERS,  same,    wrapping(a) + wrapping(b))          \
  X(subtract,       "-",                  2, NUMBERS,  same,    wrapping(a) - wrapping(b))          \
  X(multiply,       "*",                  2, NUMBERS,  same,    wrapping(a) * wrapping(b))          \
  X(divide,         "/",                  2, NUMBERS,  same,    quotient(a, b))                     \
  X(remainder,      "%",                  2, NUMBERS,  same,    rest(a, b))                         \
  X(negate,         "-",                  1, SIGNED,   same,    -wrapping(a))                       \
  X(equal,          "==",                 2, SCALARS,  boolean, a == b)                             \
  X(not_equal,      "!=",                 2, SCALARS,  boolean, a != b)                             \
  X(less,           "<",                  2, NUMBERS,  boolean, a < b)                              \
  X(less_equal,     "<=",                 2, NUMBERS,  boolean, a <= b)                             \
  X(greater,        ">",                  2, NUMBERS,  boolean, a > b)                              \
  X(greater_equal,  ">=",                 2, NUMBERS,  boolean, a >= b)                             \
  X(logical_not,    "!",                  1, BOOLS,    same,    a ^ 1)                              \
  X(complement,     "~",                  1, INTEGERS, same,    ~a)                                 \
  X(bit_and,        "&",                  2, BITS,     same,    a & b)                              \
  X(bit_or,         "|",                  2, BITS,     same,    a | b)                              \
  X(bit_xor,        "^",                  2, INTEGERS, same,    a ^ b)                              \
  X(shift_left,     "<<",                 2, INTEGERS, same,    wrapping(a) << shift_count(b))      \
  X(shift_right,    ">>",                 2, INTEGERS, same,    a >> shift_count(b))                \
  X(abs,            "abs",                1, NUMBERS,  same,    magnitude(a))                       \
  X(sign,           "sign",               1, SIGNED,   same,    (a > 0) - (a < 0))                  \
  X(min,            "min",                2, NUMBERS,  same,    lesser(a, b))                       \
  X(max,            "max",                2, NUMBERS,  same,    larger(a, b))                       \
  X(clamp,          "clamp",              3, NUMBERS,  same,    lesser(larger(a, b), c))            \
  X(floor,          "floor",              1, REALS,    same,    std::floor(a))                      \
  X(ceil,           "ceil",               1, REALS,    same,    std::ceil(a))                       \
  X(round,          "round",              1, REALS,    same,    std::nearbyint(a))                  \
  X(trunc,          "trunc",              1, REALS,    same,    std::trunc(a))                      \
  X(fract,          "fract",              1, REALS,    same,    a - std::floor(a))                  \
  X(sqrt,           "sqrt",               1, REALS,    same,    std::sqrt(a))                       \
  X(inverse_sqrt,   "inverseSqrt",        1, FLOATS,   same,    1 / std::sqrt(a))                   \
  X(pow,            "pow",                2, FLOATS,   same,    std::pow(a, b))                     \
  X(exp,            "exp",                1, FLOATS,   same,    std::exp(a))                        \
  X(exp2,           "exp2",               1, FLOATS,   same,    std::exp2(a))                       \
  X(log,            "log",                1, FLOATS,   same,    std::log(a))                        \
  X(log2,           "log2",               1, FLOATS,   same,    std::log2(a))                       \
  X(sin,            "sin",                1, FLOATS,   same,    std::sin(a))                        \
  X(cos,            "cos",                1, FLOATS,   same,    std::cos(a))                        \
  X(tan,            "tan",                1, FLOATS,   same,    std::tan(a))                        \
  X(asin,           "asin",               1, FLOATS,   same,    std::asin(a))                       \
  X(acos,           "acos",               1, FLOATS,   same,    std::acos(a))                       \
  X(atan,           "atan",               1, FLOATS,   same,    std::atan(a))                       \
  X(atan2,          "atan2",              2, FLOATS,   same,    std::atan2(a, b))                   \
  X(sinh,           "sinh",               1, FLOATS,   same,    std::sinh(a))                       \
  X(cosh,           "cosh",               1, FLOATS,   same,    std::cosh(a))                       \
  X(tanh,           "tanh",               1, FLOATS,   same,    std::tanh(a))                       \
  X(asinh,          "asinh",              1, FLOATS,   same,    std::asinh(a))                      \
  X(acosh,          "acosh",              1, FLOATS,   same,    std::acosh(a))                      \
  X(atanh,          "atanh",              1, FLOATS,   same,    std::atanh(a))                      \
  X(radians,        "radians",            1, FLOATS,   same,    a * T(0.017453292519943295))        \
  X(degrees,        "degrees",            1, FLOATS,   same,    a * T(57.29577951308232))           \
  X(step,           "step",               2, FLOATS,   same,    a <= b)                             \
  X(smoothstep,     "smoothstep",         3, FLOATS,   same,    hermite((c - a) / (b - a)))         \
  X(mix,            "mix",                3, FLOATS,   same,    a * (1 - c) + b * c)                \
  X(fma,            "fma",                3, FLOATS,   same,    a * b + c)                          \
  X(quantize,       "quantizeToF16",      1, SINGLES,  same,    to_half(a))                         \
  X(times_power,    "",                   2, FLOATS,   same,    times_power_of_two(a, b))           \
  X(significand,    "",                   1, FLOATS,   same,    split(a).first)                     \
  X(exponent,       "",                   1, FLOATS,   same,    split(a).second)                    \
  X(count_ones,     "countOneBits",       1, WORDS,    same,    std::popcount(wrapping(a)))         \
  X(reverse_bits,   "reverseBits",        1, WORDS,    same,    reversed(wrapping(a)))              \
  X(first_leading,  "firstLeadingBit",    1, WORDS,    same,    leading_bit(a))                     \
  X(first_trailing, "firstTrailingBit",   1, WORDS,    same,    a ? std::countr_zero(wrapping(a)) : -1)

// Each expands Y(kind, ...) for the types that a row's `kinds` stands for at run time. An f16 runs as an f32.
#define LIMN_FOR_FLOATS(Y, ...)   Y(f32, __VA_ARGS__)
#define LIMN_FOR_SINGLES(Y, ...)  Y(f32, __VA_ARGS__)
#define LIMN_FOR_REALS(Y, ...)    Y(f32, __VA_ARGS__) Y(f64, __VA_ARGS__)
#define LIMN_FOR_BOOLS(Y, ...)    Y(boolean, __VA_ARGS__)
#define LIMN_FOR_WORDS(Y, ...)    Y(i32, __VA_ARGS__) Y(u32, __VA_ARGS__)
#define LIMN_FOR_INTEGERS(Y, ...) LIMN_FOR_WORDS(Y, __VA_ARGS__)
#define LIMN_FOR_SIGNED(Y, ...)   Y(i32, __VA_ARGS__) LIMN_FOR_REALS(Y, __VA_ARGS__)
#define LIMN_FOR_NUMBERS(Y, ...)  LIMN_FOR_WORDS(Y, __VA_ARGS__) LIMN_FOR_REALS(Y, __VA_ARGS__)
#define LIMN_FOR_BITS(Y, ...)     LIMN_FOR_WORDS(Y, __VA_ARGS__) Y(boolean, __VA_ARGS__)
#define LIMN_FOR_SCALARS(Y, ...)  LIMN_FOR_NUMBERS(Y, __VA_ARGS__) Y(boolean, __VA_ARGS__)
// clang-format on

namespace limn {

/// The abstract kinds exist only while compiling.
enum class ScalarKind : uint8_t { boolean, i32, u32, f32, f16, f64, abstract_int, abstract_float };

enum class ScalarOp : uint8_t {
#define LIMN_ENUMERATOR(name, ...) name,
  LIMN_SCALAR_OPS(LIMN_ENUMERATOR)
#undef LIMN_ENUMERATOR
};

namespace scalar {

/// The C++ type that holds a scalar of each kind.
namespace storage {
using boolean = uint32_t;
using i32 = int32_t;
using u32 = uint32_t;
using f32 = float;
using f64 = double;
}  // namespace storage

/// Integers as unsigned, so that arithmetic on them wraps.
template <class T>
constexpr auto wrapping(T a) {
  if constexpr (std::integral<T>) {
    return static_cast<std::make_unsigned_t<T>>(a);
  } else {
    return a;
  }
}

template <std::integral T>
constexpr bool divides_badly(T a, T b) {
  return b == 0 || (std::is_signed_v<T> && b == T(-1) && a == std::numeric_limits<T>::min());
}

template <class T>
constexpr T quotient(T a, T b) {
  if constexpr (std::integral<T>) {
    if (divides_badly(a, b)) return a;
  }
  return a / b;
}

template <class T>
constexpr T rest(T a, T b) {
  if constexpr (std::integral<T>) {
    return divides_badly(a, b) ? 0 : a % b;
  } else {
    return a - b * std::trunc(a / b);
  }
}

template <std::integral T>
constexpr unsigned shift_count(T count) {
  return static_cast<unsigned>(count) & (sizeof(T) * 8 - 1);
}

template <class T>
constexpr T magnitude(T a) {
  if constexpr (std::floating_point<T>) {
    return std::abs(a);
  } else {
    return std::is_signed_v<T> && a <= 0 ? static_cast<T>(-wrapping(a)) : a;
  }
}

/// Given one NaN, these two return the other operand.
template <class T>
constexpr T lesser(T a, T b) {
  return b < a || a != a ? b : a;  // NOLINT(misc-redundant-expression)
}
template <class T>
constexpr T larger(T a, T b) {
  return a < b || a != a ? b : a;  // NOLINT(misc-redundant-expression)
}

template <class T>
constexpr T hermite(T x) {
  const T t = lesser(larger(x, T(0)), T(1));
  return t * t * (3 - 2 * t);
}

/// As `frexp`.
template <std::floating_point T>
std::pair<T, int> split(T a) {
  int exponent = 0;
  const T significand = std::frexp(a, &exponent);
  return {significand, exponent};
}

template <std::floating_point T>
T times_power_of_two(T a, T exponent) {
  return std::ldexp(a, static_cast<int>(lesser(larger(exponent, T(-4096)), T(4096))));
}

inline constexpr float largest_half = 65504;

/// The nearest f16, with ties to even.
template <std::floating_point T>
T to_half(T a) {
  const int last_place = std::max(split(a).second, -13) - 11;
  const T rounded = std::ldexp(std::nearbyint(std::ldexp(a, -last_place)), last_place);
  return std::abs(rounded) > largest_half ? a * std::numeric_limits<T>::infinity() : rounded;
}

constexpr uint32_t reversed(uint32_t bits) {
  bits = (bits & 0x55555555U) << 1U | (bits >> 1U & 0x55555555U);
  bits = (bits & 0x33333333U) << 2U | (bits >> 2U & 0x33333333U);
  bits = (bits & 0x0F0F0F0FU) << 4U | (bits >> 4U & 0x0F0F0F0FU);
  return __builtin_bswap32(bits);
}

/// The highest bit that differs from the sign, or -1.
template <std::integral T>
constexpr int leading_bit(T a) {
  const bool negative = std::is_signed_v<T> && (wrapping(a) >> 31U) != 0;
  return 31 - std::countl_zero(wrapping(negative ? ~a : a));
}

/// Truncates, and saturates at the last floats that `To` can hold. NaN gives 0.
template <std::integral To, std::floating_point From>
constexpr To to_integer(From a) {
  constexpr From low = static_cast<From>(std::numeric_limits<To>::min());
  constexpr int spare_bits = std::max(std::numeric_limits<To>::digits - std::numeric_limits<From>::digits, 0);
  constexpr From high = static_cast<From>(std::numeric_limits<To>::max() >> spare_bits << spare_bits);
  return std::isnan(a) ? 0 : static_cast<To>(std::clamp(a, low, high));
}

/// `scalar::op::add(a, b, c)` and so on. Operands that a row does not take are ignored.
namespace op {
#define LIMN_RESULT_same T
#define LIMN_RESULT_boolean uint32_t
#define LIMN_FUNCTION(name, spelling, operands, kinds, result, value)    \
  template <class T>                                                     \
  constexpr auto name(T a, [[maybe_unused]] T b, [[maybe_unused]] T c) { \
    return static_cast<LIMN_RESULT_##result>(value);                     \
  }
LIMN_SCALAR_OPS(LIMN_FUNCTION)
#undef LIMN_FUNCTION
#undef LIMN_RESULT_same
#undef LIMN_RESULT_boolean
}  // namespace op

}  // namespace scalar
}  // namespace limn
