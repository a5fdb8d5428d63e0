#pragma once

#include <string_view>

// The expressions of random programs. In a form, `$` and a type stand for a value that is known only at run time, `@`
// for one that may be a literal, and `#` for the type's name. A type is `{vec2f}` and the like, or one of these:
//
//   T        the result's
//   i u f b  its shape, with those components      N  its shape, with numbers of any one kind
//   S        one of its components                 V  a vector of those, of any one size
//
// `@D` is a divisor and `@H` a shift count, which as literals must be in range.
namespace limn::test::random {

/// Every float that a program stores is a multiple of 1/4 from -16 to 16, which `tame` restores. Sums and products of a
/// few such are exact on any device, so floats can steer branches and be compared like integers.
struct ExactForm {
  std::string_view kinds;  ///< Of the result's components: some of `iufb`.
  std::string_view sizes;  ///< Of the result, 1 being a scalar.
  std::string_view text;
};

inline constexpr std::string_view any_size = "1234";

// clang-format off
inline constexpr ExactForm exact_forms[] = {
    {"iu", any_size, "($T + @T)"}, {"iu", any_size, "(@T - $T)"}, {"iu", any_size, "($T * @T)"},
    {"iu", any_size, "($T / @D)"}, {"iu", any_size, "($T % @D)"}, {"iu", any_size, "(@T / $T)"},
    {"iu", any_size, "(@T % $T)"}, {"iu", any_size, "($T << @H)"}, {"iu", any_size, "($T >> @H)"},
    {"iu", any_size, "(@T << $u)"}, {"iu", any_size, "(@T >> $u)"}, {"iu", any_size, "($T ^ @T)"},
    {"iub", any_size, "($T & @T)"}, {"iub", any_size, "($T | @T)"}, {"iu", any_size, "(~$T)"},
    {"if", any_size, "(- $T)"}, {"iu", "234", "($T * @S)"}, {"iu", "234", "($S - $T)"}, {"iu", "234", "($T / $S)"},
    {"iu", "234", "($S % $T)"},

    {"iuf", any_size, "abs($T)"}, {"if", any_size, "sign($T)"}, {"iuf", any_size, "min($T, @T)"},
    {"iuf", any_size, "max(@T, $T)"}, {"iuf", any_size, "clamp($T, $T, @T)"}, {"iufb", any_size, "select(@T, @T, $b)"},
    {"iufb", "234", "select($T, @T, ${bool})"}, {"iu", "1", "dot($V, @V)"},

    {"iu", any_size, "countOneBits($T)"}, {"iu", any_size, "reverseBits($T)"}, {"iu", any_size, "firstLeadingBit($T)"},
    {"iu", any_size, "firstTrailingBit($T)"}, {"iu", any_size, "countLeadingZeros($T)"},
    {"iu", any_size, "countTrailingZeros($T)"},
    {"iu", any_size, "extractBits($T, ${u32} % 40, ${u32} % 40)"}, {"iu", any_size, "extractBits($T, ${u32}, @{u32})"},
    {"iu", any_size, "insertBits($T, @T, ${u32} % 40, ${u32} % 40)"}, {"iu", any_size, "insertBits(@T, $T, ${u32}, ${u32})"},
    {"i", "1", "dot4I8Packed(${u32}, @{u32})"}, {"u", "1", "dot4U8Packed(${u32}, @{u32})"},
    {"u", "1", "pack4xI8(${vec4i})"}, {"u", "1", "pack4xU8(${vec4u})"}, {"u", "1", "pack4xI8Clamp(${vec4i})"},
    {"u", "1", "pack4xU8Clamp(${vec4u})"}, {"i", "4", "unpack4xI8(${u32})"}, {"u", "4", "unpack4xU8(${u32})"},
    {"u", "1", "pack2x16float(${vec2f} + 0.125)"}, {"f", "2", "tame(unpack2x16float((${u32} & 0xcfffcfffu) | 0x40004000u))"},
    // An odd number of 256ths is never half way between two steps, where devices may round either way.
    {"u", "1", "pack4x8unorm(${vec4f} * 0.0625 + 0.00390625)"}, {"u", "1", "pack4x8snorm(${vec4f} * 0.125 + 0.00390625)"},
    {"u", "1", "pack2x16unorm(${vec2f} * 0.125 + 0.00390625)"}, {"u", "1", "pack2x16snorm(${vec2f} * 0.0625 + 0.00390625)"},

    {"iu", any_size, "#T($N)"}, {"iu", any_size, "#T($b)"}, {"iu", any_size, "#T($f * 268435456.0)"},
    {"iu", any_size, "bitcast<#T>($i)"}, {"iu", any_size, "bitcast<#T>($u)"}, {"iu", any_size, "bitcast<#T>($f + 0.125)"},
    {"f", any_size, "#T($i % 17)"}, {"f", any_size, "#T($u % 17)"}, {"f", any_size, "#T($b)"}, {"b", any_size, "#T($N)"},
    {"f", any_size, "tame(bitcast<#T>(($u & #u(0x80ff0000u)) | #u(0x41000000u)))"},

    {"b", any_size, "($N == @N)"}, {"b", any_size, "($N != @N)"}, {"b", any_size, "($N < (@N))"},
    {"b", any_size, "(($N) > @N)"}, {"b", any_size, "(@N <= $N)"}, {"b", any_size, "($N >= @N)"},
    {"b", any_size, "($T == $T)"}, {"b", any_size, "($T != @T)"}, {"b", any_size, "(!$T)"}, {"b", "1", "($T && $T)"},
    {"b", "1", "($T || $T)"}, {"b", "1", "any($V)"}, {"b", "1", "all($V)"},

    {"f", any_size, "tame($T + @T)"}, {"f", any_size, "tame(@T - $T)"}, {"f", any_size, "tame($T * @T)"},
    {"f", "234", "tame($T * @S)"}, {"f", "234", "tame($S - $T)"}, {"f", any_size, "tame(($T + 0.125) % (abs($T) + 0.25))"},
    {"f", any_size, "tame(($T + 0.125) % -2.5)"}, {"f", any_size, "floor($T)"}, {"f", any_size, "ceil($T)"},
    {"f", any_size, "round($T)"}, {"f", any_size, "trunc($T)"}, {"f", any_size, "fract($T)"}, {"f", any_size, "saturate($T)"},
    {"f", any_size, "step(@T, $T)"}, {"f", any_size, "tame(fma($T, @T, $T))"}, {"f", any_size, "tame(mix($T, @T, $T))"},
    {"f", "234", "tame(mix($T, $T, @S))"}, {"f", "1", "tame(dot($V, @V))"}, {"f", "3", "tame(cross($T, @T))"},
    {"f", "234", "tame(reflect($T, $T))"}, {"f", "234", "faceForward($T, $T, $T)"},
    {"f", "1", "tame(determinant(${mat2x2f}))"}, {"f", "1", "tame(determinant(${mat3x3f}))"},
    {"f", any_size, "modf($T).fract"}, {"f", any_size, "modf($T).whole"}, {"f", any_size, "tame(frexp($T).fract * 16)"},
    {"i", any_size, "frexp($f).exp"}, {"f", any_size, "tame(ldexp($T, $i % 9))"},
    {"f", any_size, "quantizeToF16($T)"},

    {"iufb", "234", "#T($S)"}, {"iufb", "2", "$V.yx"}, {"iufb", "3", "$V.xyx"}, {"iufb", "4", "$V.grrg"},
    {"iufb", "3", "#T($V.xy, @S)"}, {"iufb", "4", "#T(@S, $V.yx, $S)"}, {"iufb", "1", "$V[${u32} % 2]"},
};

/// Its result, a vector of floats, steers nothing. The errors allowed are WGSL's, at their worst over the arguments
/// that the form can have, plus those of the VM's own result.
struct InexactForm {
  std::string_view sizes;
  std::string_view text;
  double absolute;
  double ulps;
};

inline constexpr InexactForm inexact_forms[] = {
    {any_size, "$T / (abs($T) + 0.25)", 0, 3},
    {any_size, "#T($i)", 0, 1},
    {any_size, "#T($u)", 0, 1},
    {any_size, "sqrt(abs($T) + 0.25)", 0, 5},
    {any_size, "inverseSqrt(abs($T) + 0.25)", 0, 3},
    {any_size, "exp($T)", 0, 36},
    {any_size, "exp2($T)", 0, 36},
    {any_size, "log(abs($T) + 0.25)", 0x1p-21, 4},
    {any_size, "log2(abs($T) + 0.25)", 0x1p-21, 4},
    {any_size, "pow(abs($T) + 0.25, $T * 0.25)", 0, 90},
    {any_size, "sin($T * 0.1875)", 0x1p-11, 1},
    {any_size, "cos($T * 0.1875)", 0x1p-11, 1},
    {any_size, "tan($T * 0.0625)", 2.4e-3, 4},
    {any_size, "asin($T * 0.0625)", 6.81e-5, 4100},
    {any_size, "acos($T * 0.0625)", 6.77e-5, 4100},
    {any_size, "atan($T)", 0, 4097},
    {any_size, "atan2($T + 0.125, $T + 0.125)", 0, 4097},
    {any_size, "sinh($T * 0.25)", 5e-7, 14},
    {any_size, "cosh($T * 0.25)", 0, 14},
    {any_size, "tanh($T * 0.25)", 1e-5, 30},
    {any_size, "asinh($T * 0.25)", 3e-5, 4},
    {any_size, "acosh(abs($T) + 1.25)", 2e-6, 4},
    {any_size, "atanh($T * 0.03125)", 1e-6, 4},
    {any_size, "radians($T)", 0, 2},
    {any_size, "degrees($T)", 0, 2},
    {any_size, "smoothstep($T * 0.25 - 4.5, $T * 0.25 + 4.5, $T * 0.5)", 2e-6, 4},
    {"1", "length($V + 0.125)", 0, 5},
    {"1", "distance($V + 0.125, $V)", 0, 5},
    {"234", "normalize($T + 0.125)", 0, 8},
    {"234", "refract($T * 0.0625, $T * 0.0625, $S * 0.03125)", 1e-5, 8},
    {"234", "refract($T * 0.0625, $T * 0.0078125, abs($S) + 2)", 0, 0},
    {"4", "unpack4x8unorm(${u32})", 0, 4},
    {"4", "unpack4x8snorm(${u32})", 0, 4},
    {"2", "unpack2x16unorm(${u32})", 0, 4},
    {"2", "unpack2x16snorm(${u32})", 0, 4},
    {"1", "determinant(${mat4x4f})", 1, 4},
    {"3", "inverse(${mat3x3f} + mat3x3f(64, 0, 0, 0, 64, 0, 0, 0, 64)) * $T", 1e-6, 8},
    {"4", "inverse(${mat4x4f} + mat4x4f(96, 0, 0, 0, 0, 96, 0, 0, 0, 0, 96, 0, 0, 0, 0, 96)) * $T", 1e-6, 8},
};
// clang-format on

}  // namespace limn::test::random
