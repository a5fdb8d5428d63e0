#include "compiler/back/glsl_helpers.hpp"

#include <fmt/core.h>

namespace limn::back {
namespace {

using namespace ir;

/// Defines `name` to take and give a `type`. In `body`, `{0}` is that type and `{1}` the unsigned one of its shape.
/// Locals are named as the writer's are, so that they hide nothing and no struct has their names.
std::string_view define_unary(GlslModule& text, std::string_view name, TypeRef type, std::string_view body) {
  const std::string& own = text.type(type);
  const std::string& bits = text.type(vector_type(ScalarKind::u32, type->count));
  text.define_once(fmt::format("{0} {1}({0} p0) {{{2}}}\n", own, name, fmt::format(fmt::runtime(body), own, bits)));
  return name;
}

std::string_view count_ones(GlslModule& text, TypeRef type) {
  return define_unary(text, "limn_count_ones", type, R"(
  {1} v1 = {1}(p0);
  v1 -= (v1 >> 1) & 0x55555555u;
  v1 = (v1 & 0x33333333u) + ((v1 >> 2) & 0x33333333u);
  return {0}((((v1 + (v1 >> 4)) & 0x0F0F0F0Fu) * 0x01010101u) >> 24);
)");
}

std::string_view reverse_bits(GlslModule& text, TypeRef type) {
  return define_unary(text, "limn_reverse_bits", type, R"(
  {1} v1 = {1}(p0);
  v1 = ((v1 & 0x55555555u) << 1) | ((v1 >> 1) & 0x55555555u);
  v1 = ((v1 & 0x33333333u) << 2) | ((v1 >> 2) & 0x33333333u);
  v1 = ((v1 & 0x0F0F0F0Fu) << 4) | ((v1 >> 4) & 0x0F0F0F0Fu);
  v1 = ((v1 & 0x00FF00FFu) << 8) | ((v1 >> 8) & 0x00FF00FFu);
  return {0}((v1 << 16) | (v1 >> 16));
)");
}

/// Sets every bit below the highest, and counts them. A negative number has its highest zero found.
std::string_view first_leading(GlslModule& text, TypeRef type) {
  count_ones(text, vector_type(ScalarKind::u32, type->count));
  const std::string start = type->scalar == ScalarKind::i32 ? "\n  {1} v1 = {1}(p0 ^ (p0 >> 31));" : "\n  {1} v1 = p0;";
  return define_unary(text, "limn_first_leading", type, start + R"(
  v1 |= v1 >> 1;
  v1 |= v1 >> 2;
  v1 |= v1 >> 4;
  v1 |= v1 >> 8;
  v1 |= v1 >> 16;
  return {0}(limn_count_ones(v1) - 1u);
)");
}

std::string_view first_trailing(GlslModule& text, TypeRef type) {
  first_leading(text, vector_type(ScalarKind::u32, type->count));
  return define_unary(text, "limn_first_trailing", type,
                      "\n  return {0}(limn_first_leading({1}(p0) & (~{1}(p0) + 1u)));\n");
}

/// `component` gives one from `{0}`, its letter.
std::string each_component(TypeRef type, std::string_view component) {
  std::string list;
  for (uint32_t i = 0; i < type->count; ++i)
    list += (i > 0 ? ", " : "") + fmt::format(fmt::runtime(component), "xyzw"[i]);
  return list;
}

std::string_view quantize(GlslModule& text, TypeRef type) {
  define_unary(text, "limn_quantize", f32_type(), "\n  return unpackHalf2x16(packHalf2x16(vec2(p0))).x;\n");
  if (type == f32_type()) return "limn_quantize";
  return define_unary(text, "limn_quantize", type,
                      "\n  return {0}(" + each_component(type, "limn_quantize(p0.{0})") + ");\n");
}

std::string_view define_packing(GlslModule& text, std::string_view result, std::string_view name,
                                std::string_view parameter, std::string_view body) {
  text.define_once(fmt::format("{} {}({} p0) {{{}}}\n", result, name, parameter, body));
  return name;
}

}  // namespace

std::string_view glsl_function(GlslModule& text, ScalarOp op, TypeRef type) {
  switch (op) {
    case ScalarOp::round: return "roundEven";
    case ScalarOp::inverse_sqrt: return "inversesqrt";
    case ScalarOp::atan2: return "atan";
    case ScalarOp::quantize: return quantize(text, type);
    case ScalarOp::count_ones: return count_ones(text, type);
    case ScalarOp::reverse_bits: return reverse_bits(text, type);
    case ScalarOp::first_leading: return first_leading(text, type);
    case ScalarOp::first_trailing: return first_trailing(text, type);
    default: return info(op).spelling;
  }
}

std::string_view glsl_function(GlslModule& text, Native native) {
  switch (native) {
    case Native::face_forward: return "faceforward";
    case Native::dpdx:
    case Native::dpdx_coarse: return "dFdx";
    case Native::dpdy:
    case Native::dpdy_coarse: return "dFdy";
    case Native::fwidth_coarse: return "fwidth";
    case Native::pack2x16unorm: return "packUnorm2x16";
    case Native::pack2x16snorm: return "packSnorm2x16";
    case Native::pack2x16float: return "packHalf2x16";
    case Native::unpack2x16unorm: return "unpackUnorm2x16";
    case Native::unpack2x16snorm: return "unpackSnorm2x16";
    case Native::unpack2x16float: return "unpackHalf2x16";
    case Native::pack4x8unorm:
      return define_packing(text, "uint", "limn_pack4x8unorm", "vec4", R"(
  uvec4 t1 = uvec4(floor(0.5 + 255.0 * clamp(p0, 0.0, 1.0)));
  return t1.x | (t1.y << 8) | (t1.z << 16) | (t1.w << 24);
)");
    case Native::pack4x8snorm:
      return define_packing(text, "uint", "limn_pack4x8snorm", "vec4", R"(
  uvec4 t1 = uvec4(ivec4(floor(0.5 + 127.0 * clamp(p0, -1.0, 1.0)))) & 0xFFu;
  return t1.x | (t1.y << 8) | (t1.z << 16) | (t1.w << 24);
)");
    case Native::unpack4x8unorm:
      return define_packing(text, "vec4", "limn_unpack4x8unorm", "uint",
                            "\n  return vec4((uvec4(p0) >> uvec4(0, 8, 16, 24)) & 0xFFu) / 255.0;\n");
    case Native::unpack4x8snorm:
      return define_packing(text, "vec4", "limn_unpack4x8snorm", "uint",
                            "\n  return max(vec4(ivec4(uvec4(p0) << uvec4(24, 16, 8, 0)) >> 24) / 127.0, -1.0);\n");
    default: return spelling(native);
  }
}

std::string_view glsl_select(GlslModule& text, TypeRef type) {
  if (is_float(type->scalar)) return "mix";
  text.define_once(fmt::format("{0} limn_select({0} p0, {0} p1, bvec{1} p2) {{\n  return {0}({2});\n}}\n",
                               text.type(type), type->count, each_component(type, "p2.{0} ? p1.{0} : p0.{0}")));
  return "limn_select";
}

}  // namespace limn::back
