#include "compiler/passes/storage_as_textures.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "compiler/ir/builder.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

bool is_replaced(const GpuVariable& variable) {
  return variable.space == AddressSpace::storage && variable.access == BindingAccess::read &&
         !variable.type->holds(ScalarKind::f64) && !variable.type->holds(ScalarKind::f16);
}

/// A pointer into such a buffer becomes the number of a word.
class Replacer {
 public:
  Replacer(const Shader& shader, TypeRef image) : shader_(shader), image_(image) {}

  std::optional<ValueId> replace(Builder& build, const Instruction& each, Builder::Operands operands) {
    if (each.op == Op::global && is_replaced(shader_.variables[each.immediate])) {
      return keep(build.number(u32_type(), 0), {each.immediate, each.type->element});
    }
    const auto found = operands.empty() ? pointers_.end() : pointers_.find(operands[0]);
    if (found == pointers_.end()) return std::nullopt;
    const auto [variable, whole] = found->second;
    if (each.op == Op::load) return load(build, variable, whole, operands[0]);
    if (each.op == Op::part_pointer) {
      return keep(plus(build, operands[0], whole->part_offset(each.immediate)), {variable, each.type->element});
    }
    ValueId index = build.bitcast(operands[1], ScalarKind::u32);
    if (!whole->unsized) {
      if (build.type_of(operands[1]) == i32_type()) {
        index = build.bitcast(build.scalar(ScalarOp::max, {operands[1], build.number(i32_type(), 0)}), ScalarKind::u32);
      }
      index = build.scalar(ScalarOp::min, {index, build.number(u32_type(), whole->count - 1)});
    }
    const ValueId words = build.scalar(ScalarOp::multiply, {index, words_in(build, whole->stride)});
    return keep(build.scalar(ScalarOp::add, {operands[0], words}), {variable, each.type->element});
  }

 private:
  struct Pointer {
    uint32_t variable;
    TypeRef target;
  };

  ValueId keep(ValueId word, Pointer pointer) {
    pointers_[word] = pointer;
    return word;
  }

  static ValueId words_in(Builder& build, uint32_t bytes) {
    const uint32_t words = bytes / sizeof(Word);
    return build.number(u32_type(), words);
  }
  static ValueId plus(Builder& build, ValueId word, uint32_t bytes) {
    return build.scalar(ScalarOp::add, {word, words_in(build, bytes)});
  }

  ValueId load(Builder& build, uint32_t variable, TypeRef type, ValueId word) const {
    if (type->is_composite()) {
      std::vector<ValueId> parts(type->count);
      for (uint32_t i = 0; i < type->count; ++i)
        parts[i] = load(build, variable, type->part(i), plus(build, word, type->part_offset(i)));
      return build.emit(Op::construct, type, parts);
    }
    const ValueId x = build.scalar(ScalarOp::bit_and, {word, build.number(u32_type(), buffer_texture_width - 1)});
    const ValueId y =
        build.scalar(ScalarOp::shift_right, {word, build.number(u32_type(), std::countr_zero(buffer_texture_width))});
    const ValueId position =
        build.bitcast(build.emit(Op::construct, vector_type(ScalarKind::u32, 2), {x, y}), ScalarKind::i32);
    const ValueId texel =
        build.native(Native::texture_load, vector_type(ScalarKind::u32, 4),
                     {build.emit(Op::global, image_, {}, variable), position, build.number(i32_type(), 0)});
    return build.bitcast(build.part(texel, 0), type->scalar);
  }

  const Shader& shader_;
  TypeRef image_;
  std::map<ValueId, Pointer> pointers_;
};

}  // namespace

void read_storage_from_textures(Module& module, Shader& shader) {
  if (std::ranges::none_of(shader.variables, is_replaced)) return;
  const TypeRef image = module.types.image({}, ScalarKind::u32);
  for (Function& function : shader.functions) {
    Replacer replacer(shader, image);
    rewrite(module, function, [&](Builder& build, const Instruction& each, Builder::Operands given) {
      return replacer.replace(build, each, given);
    });
  }
  for (GpuVariable& variable : shader.variables) {
    if (!is_replaced(variable)) continue;
    variable.type = image;
    variable.space = AddressSpace::handle;
  }
}

}  // namespace limn::passes
