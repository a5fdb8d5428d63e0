#include "sites/texture_calls.hpp"

#include <bit>
#include <cstring>

#include "blueprint/primitive_table.hpp"

namespace limn::sites {
namespace {

Color color_at(const Word* words) {
  Color color;
  std::memcpy(color.data(), words, sizeof color);
  return color;
}

Result<> check_texel(const engine::Shape& shape, Position at) {
  if (!is_inside(shape, at)) {
    const auto [x, y, z] = std::bit_cast<std::array<int32_t, 3>>(at);
    return fail("index-out-of-range", "({}, {}{}) is outside the texture, which is {}", x, y,
                shape.is_layered() ? fmt::format(", {}", z) : "", size_name(shape));
  }
  if (shape.content_bytes() <= max_mirrored_bytes) return succeed();
  return fail("too-large", "the CPU can read and write textures of up to {} bytes, and this one ({}) has {}",
              max_mirrored_bytes, to_string(shape), shape.content_bytes());
}

}  // namespace

Result<> TextureCalls::call(Primitive primitive, const Word* arguments, Word* result) {
  if (primitive == Primitive::texture_create || primitive == Primitive::texture_create_scaled ||
      primitive == Primitive::layered_create) {
    return make(primitive, arguments).map([&](Ref ref) { *result = ref; });
  }
  Texture* texture = store_.texture(arguments[0]);
  if (!texture) return no_resource("the texture");
  if (texture->loan == Loan::ended) return expired("this texture");
  switch (primitive) {
    case Primitive::layered_size: result[2] = texture->shape.layers; [[fallthrough]];
    case Primitive::texture_size:
      result[0] = texture->shape.width;
      result[1] = texture->shape.height;
      return succeed();
    case Primitive::mips_valid: *result = texture->has_mips(); return succeed();
    default:
      if (texture->lent && (primitive != Primitive::texture_clear || texture->loan < Loan::drawable))
        return refuse_loan(*texture,
                           primitive == Primitive::mips_make ? "have mips; use `with_mips`" : "be used so by the CPU");
      return use(*texture, primitive, arguments, result);
  }
}

Result<Ref> TextureCalls::make(Primitive primitive, const Word* arguments) {
  recorder_.forget_setups();  // An old reference may name the new texture.
  const auto number = [&](size_t index) { return std::bit_cast<int32_t>(arguments[index]); };
  if (primitive == Primitive::texture_create) return store_.make_blank_texture(number(0), number(1), arguments[2]);
  if (primitive == Primitive::texture_create_scaled)
    return store_.make_scaled_texture(std::bit_cast<float>(arguments[0]), arguments[1]);
  return store_.make_layered_texture(static_cast<rhi::Dimension>(arguments[0]), {number(1), number(2), number(3)},
                                     arguments[4]);
}

Result<> TextureCalls::use(Texture& texture, Primitive primitive, const Word* arguments, Word* result) {
  switch (primitive) {
    case Primitive::texture_clear: recorder_.clear(texture, color_at(arguments + 1)); return {};
    case Primitive::mips_make: recorder_.make_mips(texture); return {};
    case Primitive::faces_copy: return copy_faces(texture, arguments + 1);
    case Primitive::texture_read: return read(texture, position_in(arguments, false), 0, result);
    case Primitive::layered_read: return read(texture, position_in(arguments, true), 0, result);
    case Primitive::mips_read: return read(texture, position_in(arguments, true), arguments[4], result);
    default: {
      const bool layered = primitive == Primitive::layered_write;
      const Position at = position_in(arguments, layered);
      LIMN_TRY(check_texel(texture.shape, at));
      recorder_.write(texture, at, color_at(arguments + (layered ? 4 : 3)));
      return succeed();
    }
  }
}

Result<> TextureCalls::copy_faces(Texture& cube, const Word* refs) {
  const engine::Shape wanted = engine::texture_shape({cube.shape.width, cube.shape.height}, cube.shape.format);
  std::array<Texture*, 6> faces{};
  for (size_t i = 0; i < faces.size(); ++i) {
    faces[i] = store_.texture(refs[i]);
    if (!faces[i]) return no_resource("the face");
    if (faces[i]->shape != wanted)
      return fail("bad-argument", "a face must be {}, and this is {}", to_string(wanted), to_string(faces[i]->shape));
  }
  recorder_.copy_faces(cube, faces);
  return {};
}

Result<> TextureCalls::read(Texture& texture, Position at, uint32_t level, Word* result) {
  LIMN_TRY(check_texel(texture.shape, at));
  snapshots_.watch(texture);
  if (texture.mirror.owes_snapshot()) LIMN_TRY(fetch_(texture));
  const auto first_level = [&](Position each) { return texture.mirror.read(each[0], row_of(texture.shape, each)); };
  if (level != 0) texture.mirror_mips.build(texture.shape, first_level);
  const Color color = level == 0 ? first_level(at) : texture.mirror_mips.read(level, at);
  std::memcpy(result, color.data(), sizeof color);
  return succeed();
}

}  // namespace limn::sites
