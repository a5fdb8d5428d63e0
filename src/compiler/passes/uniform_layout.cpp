#include "compiler/passes/uniform_layout.hpp"

#include <array>

namespace limn::passes {
namespace {

using namespace ir;

constexpr uint32_t word_size = sizeof(Word);
/// A longer array is copied by a loop.
constexpr uint32_t max_unrolled = 4;

uint32_t padded(uint32_t size) { return static_cast<uint32_t>(align_up(size, UniformLayout::aggregate_alignment)); }

ScalarKind as_stored(ScalarKind kind) { return kind == ScalarKind::f16 ? ScalarKind::f32 : kind; }

ValueId read_in_loop(Builder& build, ValueId pointer, TypeRef type) {
  const ValueId copy = build.emit(Op::variable, build.pointer_to(type));
  build.count(
      build.number(u32_type(), 0), [&] { return build.number(u32_type(), type->count); },
      [&](ValueId index) {
        const ValueId element = read_wire(build, build.element_pointer(pointer, index), type->element);
        build.statement(Op::store, {build.element_pointer(copy, index), element});
      });
  return build.load(copy);
}

}  // namespace

Wire UniformLayout::wire(TypeRef type) {
  if (!type->is_composite() || type->is(TypeKind::vector)) {
    const ScalarKind kind = type->scalar == ScalarKind::boolean ? ScalarKind::u32 : as_stored(type->scalar);
    const TypeRef numbers = vector_type(kind, type->count);
    return {numbers, numbers->size, numbers->alignment};
  }
  if (type->is(TypeKind::matrix) && type->stride == aggregate_alignment) return {type, type->size, type->alignment};
  Wire& known = wires_[type];
  if (known.type == nullptr) known = lay_out(type);
  return known;
}

Wire UniformLayout::lay_out(TypeRef type) {
  if (!type->is(TypeKind::array)) return lay_out_parts(type);
  const Wire element = wire(type->element);
  const uint32_t stride = padded(element.size);
  return {types_.array(element.type, type->count, stride), type->count * stride,
          std::max(aggregate_alignment, element.alignment)};
}

Wire UniformLayout::lay_out_parts(TypeRef type) {
  static constexpr std::array<std::string_view, 4> column_names{"c0", "c1", "c2", "c3"};
  const bool is_matrix = type->is(TypeKind::matrix);
  std::vector<Member> members(type->count);
  for (uint32_t i = 0; i < type->count; ++i) {
    const Wire part = wire(type->part(i));
    members[i] = {is_matrix ? column_names[i] : type->members[i].name, part.type, part.alignment, part.size};
  }
  const TypeRef laid = types_.structure(is_matrix ? "Columns" : type->name, members);
  return {laid, padded(laid->size), std::max(aggregate_alignment, laid->alignment)};
}

void UniformLayout::plan(std::vector<PackStep>& steps, TypeRef type, TypeRef laid, uint32_t from, uint32_t offset) {
  if (type->is_composite() && laid->size != type->words * word_size) {
    for (uint32_t i = 0; i < type->count; ++i) {
      plan(steps, type->part(i), laid->part(i), from + type->part_word(i), offset + laid->part_offset(i));
    }
    return;
  }
  const uint32_t to = offset / word_size;
  if (!steps.empty() && steps.back().from + steps.back().words == from && steps.back().to + steps.back().words == to) {
    steps.back().words += type->words;
  } else {
    steps.push_back({from, to, type->words});
  }
}

void UniformLayout::describe(UniformBlock& block, const Member& member, TypeRef type, UniformOrigin origin,
                             uint32_t from) {
  block.fields.push_back(
      {std::string(member.name), to_string(type), origin, member.offset, member.size, from, type->words});
  TypeRef item = type;
  while (item->is(TypeKind::array)) item = item->element;
  block.fields.back().enumerators = static_cast<uint32_t>(item->enumerators.size());
  plan(block.plan, type, member.type, from, member.offset);
  block.size = padded(member.offset + member.size);
}

ValueId read_wire(Builder& build, ValueId pointer, TypeRef type) {
  const TypeRef wire = build.type_of(pointer)->element;
  if (wire == type) return build.load(pointer);
  if (wire->is_scalar_or_vector()) return build.emit(Op::convert, type, {build.load(pointer)});
  if (type->is(TypeKind::array) && type->count > max_unrolled) return read_in_loop(build, pointer, type);
  std::vector<ValueId> parts(type->count);
  for (uint32_t i = 0; i < type->count; ++i) parts[i] = read_wire(build, build.part_pointer(pointer, i), type->part(i));
  return build.emit(Op::construct, type, parts);
}

}  // namespace limn::passes
