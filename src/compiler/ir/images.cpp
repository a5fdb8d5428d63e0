#include "compiler/ir/images.hpp"

#include <algorithm>

#include "base/check.hpp"

namespace limn::ir {
namespace {

bool takes(Native function, TypeRef type) {
  const Image image = type->image;
  const bool depth = image.kind == ImageClass::depth;
  const bool storage = image.kind == ImageClass::storage;
  const bool has_levels = !image.multisampled && (depth || image.kind == ImageClass::sampled);
  const bool filters = has_levels && type->scalar == ScalarKind::f32;
  switch (function) {
    case Native::texture_dimensions: return true;
    case Native::texture_num_layers: return is_arrayed(image.dimension);
    case Native::texture_num_levels: return has_levels;
    case Native::texture_num_samples: return image.multisampled;
    case Native::texture_load: return !is_cube(image.dimension) && type->access != BindingAccess::write;
    case Native::texture_store: return storage && type->access != BindingAccess::read;
    case Native::texture_gather: return has_levels && size_width(image.dimension) == 2;
    case Native::texture_sample: return filters;
    // Only a lowering does this to an external texture.
    case Native::texture_sample_level: return filters || image.kind == ImageClass::external;
    case Native::texture_sample_bias:
    case Native::texture_sample_grad: return filters && !depth && image.dimension != TextureDimension::d1;
    case Native::texture_gather_compare:
    case Native::texture_sample_compare:
    case Native::texture_sample_compare_level: return filters && depth;
    case Native::texture_sample_base:
      return image.kind == ImageClass::external || (filters && !depth && image.dimension == TextureDimension::d2);
    default: LIMN_UNREACHABLE();
  }
}

}  // namespace

std::span<const TexelFormat> texel_formats() {
  using enum ScalarKind;
  // clang-format off
  static constexpr auto formats = std::to_array<TexelFormat>({
      {"rgba8unorm", f32},  {"rgba8snorm", f32},  {"rgba8uint", u32},  {"rgba8sint", i32},  {"bgra8unorm", f32},
      {"rg8unorm", f32},    {"rg8snorm", f32},    {"rg8uint", u32},    {"rg8sint", i32},
      {"r8unorm", f32},     {"r8snorm", f32},     {"r8uint", u32},     {"r8sint", i32},
      {"rgba16unorm", f32}, {"rgba16snorm", f32}, {"rgba16uint", u32}, {"rgba16sint", i32}, {"rgba16float", f32},
      {"rg16unorm", f32},   {"rg16snorm", f32},   {"rg16uint", u32},   {"rg16sint", i32},   {"rg16float", f32},
      {"r16unorm", f32},    {"r16snorm", f32},    {"r16uint", u32},    {"r16sint", i32},    {"r16float", f32},
      {"rgba32uint", u32},  {"rgba32sint", i32},  {"rgba32float", f32},
      {"rg32uint", u32},    {"rg32sint", i32},    {"rg32float", f32},
      {"r32uint", u32},     {"r32sint", i32},     {"r32float", f32},
      {"rgb10a2unorm", f32}, {"rgb10a2uint", u32}, {"rg11b10ufloat", f32},
      {"rgba16float", f32},
  });
  // clang-format on
  static_assert(formats.size() == any_texel_format + 1);
  return formats;
}

std::optional<TextureFormat> texture_format_of(Image image) {
  for (uint8_t each = 0; each < float_format_count; ++each) {
    if (format_info(TextureFormat{each}).name == texel_formats()[image.format].name) return TextureFormat{each};
  }
  return std::nullopt;
}

std::string generator_name(Image image) {
  static constexpr std::array classes{"texture_", "texture_depth_", "texture_storage_"};
  static constexpr std::array dimensions{"1d", "2d", "2d_array", "cube", "cube_array", "3d"};
  if (image.kind == ImageClass::external) return "texture_external";
  return std::string(classes[static_cast<size_t>(image.kind)]) + (image.multisampled ? "multisampled_" : "") +
         dimensions[static_cast<size_t>(image.dimension)];
}

std::optional<uint32_t> ImageSignature::find(Role role, size_t given) const {
  const auto index = static_cast<uint32_t>(std::ranges::find(roles, role) - roles.begin());
  return index < given ? std::optional(index) : std::nullopt;
}

ImageSignature signature_of(Native function, TypeRef image) {
  ImageSignature signature;
  if (!takes(function, image)) return signature;
  const auto add = [&](Role role, bool present = true) {
    if (present) signature.roles[signature.count++] = role;
  };
  const TextureDimension dimension = image->image.dimension;
  const bool has_levels = takes(Native::texture_num_levels, image);
  const bool samples = function >= Native::texture_gather;
  add(Role::component, function == Native::texture_gather && image->image.kind != ImageClass::depth);
  add(Role::image);
  if (function < Native::texture_load) {
    signature.last_is_optional = function == Native::texture_dimensions && has_levels;
    add(Role::level, signature.last_is_optional);
    return signature;
  }
  add(Role::sampler, samples);
  add(Role::coordinates);
  add(Role::layer, is_arrayed(dimension));
  add(Role::reference, compares(function));
  add(Role::level, function == Native::texture_sample_level || (function == Native::texture_load && has_levels));
  add(Role::bias, function == Native::texture_sample_bias);
  add(Role::ddx, function == Native::texture_sample_grad);
  add(Role::ddy, function == Native::texture_sample_grad);
  add(Role::sample, image->image.multisampled);
  add(Role::texel, function == Native::texture_store);
  signature.last_is_optional =
      samples && function != Native::texture_sample_base && !is_cube(dimension) && dimension != TextureDimension::d1;
  add(Role::offset, signature.last_is_optional);
  return signature;
}

}  // namespace limn::ir
