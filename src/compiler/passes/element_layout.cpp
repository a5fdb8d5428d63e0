#include "compiler/passes/element_layout.hpp"

#include <fmt/core.h>

namespace limn::passes {
namespace {

using namespace ir;

void place_words(TypeRef stored, uint32_t offset, std::vector<uint32_t>& places) {
  if (stored->is_scalar_or_vector()) {
    for (uint32_t i = 0; i < stored->words; ++i) places.push_back(offset / sizeof(Word) + i);
    return;
  }
  for (uint32_t i = 0; i < stored->count; ++i) place_words(stored->part(i), offset + stored->part_offset(i), places);
}

void list_fields(TypeRef type, const std::string& name, uint32_t word, std::vector<ElementLayout::Field>& fields) {
  TypeRef item = type;
  while (item->is(TypeKind::array)) item = item->element;
  if (!item->is(TypeKind::structure)) return fields.push_back({name, item->scalar, word, type->words});
  for (uint32_t i = 0; i < type->count; ++i) {
    const std::string part = type->is(TypeKind::array)
                                 ? fmt::format("{}[{}]", name, i)
                                 : fmt::format("{}{}{}", name, name.empty() ? "" : ".", type->members[i].name);
    list_fields(type->part(i), part, word + type->part_word(i), fields);
  }
}

}  // namespace

TypeRef stored_type(Types& types, TypeRef element) {
  if (!element->holds(ScalarKind::boolean) && !element->holds(ScalarKind::f16)) return element;
  if (element->is(TypeKind::enumeration)) return u32_type();
  if (element->is(TypeKind::array)) return types.array(stored_type(types, element->element), element->count);
  if (!element->is(TypeKind::structure)) {
    return types.with_scalar(element, element->scalar == ScalarKind::f16 ? ScalarKind::f32 : ScalarKind::u32);
  }
  if (const TypeRef known = types.stand_in(element)) return known;
  std::vector<Member> members(element->count);
  for (uint32_t i = 0; i < element->count; ++i)
    members[i] = {element->members[i].name, stored_type(types, element->part(i))};
  return types.stand_in(element) = types.structure(element->name, members);
}

ElementLayout describe_element(Types& types, TypeRef element) {
  const TypeRef stored = stored_type(types, element);
  ElementLayout layout{element->hash, to_string(element), types.array(stored, 0)->stride / uint32_t{sizeof(Word)}};
  place_words(stored, 0, layout.places);
  list_fields(element, {}, 0, layout.fields);
  return layout;
}

void write_stored(Builder& build, ValueId pointer, ValueId value) {
  const TypeRef stored = build.type_of(pointer)->element;
  if (stored == build.type_of(value)) return build.store(pointer, value);
  if (stored->is_scalar_or_vector()) return build.store(pointer, build.emit(Op::convert, stored, {value}));
  if (stored->is(TypeKind::array)) {
    const ValueId copy = build.variable(value);
    return build.count(
        build.number(u32_type(), 0), [&] { return build.number(u32_type(), stored->count); },
        [&](ValueId i) {
          write_stored(build, build.element_pointer(pointer, i), build.load(build.element_pointer(copy, i)));
        });
  }
  for (uint32_t i = 0; i < stored->count; ++i)
    write_stored(build, build.part_pointer(pointer, i), build.part(value, i));
}

}  // namespace limn::passes
