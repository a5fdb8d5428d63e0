#include "compiler/passes/texture_code.hpp"

#include "compiler/ir/images.hpp"

namespace limn::passes {
namespace {

using namespace ir;

TypeRef texel_type() { return vector_type(ScalarKind::f32, 4); }

/// `operands` has the image, and its sampler if it needs one.
ValueId call_at(Builder& build, Native which, std::vector<ValueId> operands, ValueId position,
                std::optional<ValueId> last) {
  if (is_arrayed(build.type_of(operands[0])->image.dimension)) {
    operands.push_back(build.emit(Op::swizzle, vector_type(build.type_of(position)->scalar, 2), {position}, 0b0100));
    operands.push_back(build.convert(build.part(position, 2), ScalarKind::i32));
  } else {
    operands.push_back(position);
  }
  if (last) operands.push_back(*last);
  return build.native(which, which == Native::texture_store ? none_type() : texel_type(), operands);
}

}  // namespace

ValueId emit_texture_size(Builder& build, ValueId image) {
  const TextureDimension dimension = build.type_of(image)->image.dimension;
  const ValueId size =
      build.native(Native::texture_dimensions, vector_type(ScalarKind::u32, size_width(dimension)), {image});
  if (!is_arrayed(dimension)) return size;
  const std::array sides{build.part(size, 0), build.part(size, 1),
                         build.native(Native::texture_num_layers, u32_type(), {image})};
  return build.emit(Op::construct, vector_type(ScalarKind::u32, 3), sides);
}

ValueId emit_texture_load(Builder& build, ValueId image, ValueId position) {
  return call_at(build, Native::texture_load, {image}, position, build.number(i32_type(), 0));
}

void emit_texture_store(Builder& build, ValueId image, ValueId position, ValueId texel) {
  call_at(build, Native::texture_store, {image}, position, texel);
}

ValueId emit_texture_sample(Builder& build, ValueId image, ValueId sampler, ValueId position,
                            std::optional<ValueId> level) {
  return call_at(build, level ? Native::texture_sample_level : Native::texture_sample, {image, sampler}, position,
                 level);
}

ValueId emit_stretch(Builder& build, ValueId vector) {
  const auto along = [&](Native axis) {
    return build.native(Native::length, f32_type(), {build.native(axis, build.type_of(vector), {vector})});
  };
  return build.scalar(ScalarOp::max, {along(Native::dpdx), along(Native::dpdy)});
}

}  // namespace limn::passes
