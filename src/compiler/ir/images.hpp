#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "compiler/ir/module.hpp"

/// What the checker and the back ends need to know of WGSL's textures.
namespace limn::ir {

struct TexelFormat {
  std::string_view name;
  ScalarKind texels;
};
std::span<const TexelFormat> texel_formats();

/// The format of a storage texture that leaves it to the runtime. SPIR-V then has none, and WGSL has `rgba16float`.
inline constexpr uint8_t any_texel_format = 40;
/// Of a storage texture, if a `Texture` can have it.
std::optional<TextureFormat> texture_format_of(Image image);

/// Such as `texture_depth_2d_array`: the type's name, less its arguments.
std::string generator_name(Image image);

constexpr bool is_arrayed(TextureDimension dimension) {
  return dimension == TextureDimension::d2_array || dimension == TextureDimension::cube_array;
}
constexpr bool is_cube(TextureDimension dimension) {
  return dimension == TextureDimension::cube || dimension == TextureDimension::cube_array;
}
/// The components of its size.
constexpr uint32_t size_width(TextureDimension dimension) {
  return dimension == TextureDimension::d1 ? 1 : dimension == TextureDimension::d3 ? 3 : 2;
}
constexpr uint32_t coordinate_width(TextureDimension dimension) {
  return is_cube(dimension) ? 3 : size_width(dimension);
}

/// What indexes a `Texture`, or one of its layered forms.
inline TypeRef position_type(TypeRef texture) { return vector_type(ScalarKind::i32, texture->is_layered() ? 3 : 2); }

enum class Role : uint8_t {
  component,
  image,
  sampler,
  coordinates,
  layer,
  reference,
  level,
  bias,
  ddx,
  ddy,
  sample,
  texel,
  offset,
};

/// What each argument of a texture function is for. The IR has them in WGSL's order.
struct ImageSignature {
  std::array<Role, 8> roles{};
  uint32_t count = 0;  ///< Zero if the function does not take the texture.
  bool last_is_optional = false;

  /// The argument with that role, in a call with `given` arguments.
  std::optional<uint32_t> find(Role role, size_t given) const;
};
ImageSignature signature_of(Native function, TypeRef image);

}  // namespace limn::ir
