#include <algorithm>

#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::Op;
using ir::to_string;

Value Checker::construct(TypeRef type, const Call& call) {
  if (storable(type, call.span)->is(TypeKind::error)) return {};
  if (type->is(TypeKind::structure) || type->is(TypeKind::box)) return construct_struct(type, call);
  const std::optional<std::span<const Value>> values = positional(call);
  if (!values) return {};
  if (values->empty()) return zero_value(type, call.span);
  if (values->size() == 1 && (*values)[0].type == type && !type->is(TypeKind::list) &&
      !(strict() && type->is(TypeKind::array)))
    return (*values)[0];
  if (type->is_scalar_or_vector() || type->is(TypeKind::matrix)) return construct_numeric(type, *values, call.span);
  if (type->is(TypeKind::array)) {
    if (values->size() == type->count) return assemble(type, *values, call.span);
    return error(call.span, "argument-count", "{} needs {} values, but got {}", to_string(type), type->count,
                 values->size());
  }
  if (type->is(TypeKind::string) && values->size() == 1) {
    const Value result = call_standard("text", "new_text", {}, call.span);
    append(result, (*values)[0]);
    return result;
  }
  return error(call.span, "no-overload", "{}() takes no such arguments", to_string(type));
}

/// `vec3(...)`, `mat2x2(...)` and `array(...)`, whose numbers are of the arguments' kind.
Value Checker::construct_inferred(const Builtin& builtin, const Call& call) {
  const std::optional<std::span<const Value>> values = positional(call);
  if (!values) return {};
  if (builtin.kind == Builtin::Kind::array) return array_literal(*values, call.span);
  const bool is_matrix = builtin.kind == Builtin::Kind::matrix;
  if (is_matrix && values->empty())
    return error(call.span, "argument-count", "a matrix of zeros needs its type, as in mat2x2f()");
  TypeRef element = ir::scalar_type(is_matrix ? ScalarKind::abstract_float : ScalarKind::abstract_int);
  for (const Value& each : *values) {
    const TypeRef own = ir::scalar_type(each.type->scalar);
    element = !is_matrix && &each == values->data() ? own : common_type(element, own);
    if (element == nullptr)
      return error(each.span, "type-mismatch", "{} does not go with the other values", to_string(each.type));
  }
  if (is_matrix && !ir::is_float(element->scalar)) return error(call.span, "type-mismatch", "a matrix holds floats");
  if (!all_constant(*values)) element = concrete(element);
  return construct(is_matrix ? ir::matrix_type(element->scalar, builtin.columns, builtin.rows)
                             : ir::vector_type(element->scalar, builtin.rows),
                   call);
}

Value Checker::construct_numeric(TypeRef type, std::span<const Value> values, Span span) {
  const TypeRef first = values[0].type;
  const bool of_enum = first->is(TypeKind::enumeration) && type->is(TypeKind::scalar) && ir::is_integer(type->scalar);
  if (values.size() == 1 && (of_enum || module_.types.with_scalar(first, type->scalar) == type)) {
    return cast(values[0], type->scalar, span);
  }
  if (type->is(TypeKind::scalar)) {
    return error(span, "type-mismatch", "{}(...) takes one number or bool", to_string(type));
  }
  if (type->is(TypeKind::matrix)) {
    if (values.size() == type->count) return assemble(type, values, span);
    if (values.size() != type->numbers) {
      return error(span, "argument-count", "{} needs {} columns or {} numbers", to_string(type), type->count,
                   type->numbers);
    }
    const uint32_t rows = type->element->count;
    std::array<Value, 4> columns;
    for (uint32_t i = 0; i < type->count; ++i)
      columns[i] = construct_numeric(type->element, values.subspan(i * rows, rows), span);
    return assemble(type, std::span(columns).first(type->count), span);
  }

  uint32_t width = 0;
  for (const Value& each : values) {
    if (!each.type->is_scalar_or_vector()) return convert(each, type->element);
    width += each.type->count;
  }
  if (width == 1) return splat(convert(values[0], type->element), type->count);
  if (width != type->count) {
    return error(span, "argument-count", "{} needs {} components, but got {}", to_string(type), type->count, width);
  }
  return assemble(type, values, span);
}

/// Converts `parts` and makes a composite of them, which is constant if they all are.
Value Checker::assemble(TypeRef type, std::span<const Value> parts, Span span) {
  const std::span<Value> ready = arena_.copy(parts);
  for (uint32_t i = 0; i < ready.size(); ++i) {
    const bool shorter = type->is(TypeKind::vector);
    ready[i] = convert(parts[i], shorter ? ir::vector_type(type->scalar, parts[i].type->count) : type->part(i));
  }
  if (type->is(TypeKind::error) || std::ranges::any_of(ready, &Value::failed)) return {};
  if (!all_constant(ready)) {
    const std::span<ValueId> ids = emit_all(ready);
    return computed(build(span).emit(Op::construct, type, ids), span);
  }
  const std::span<ir::Scalar> scalars = arena_.make_array<ir::Scalar>(type->numbers);
  ir::Scalar* next = scalars.data();
  for (const Value& each : ready) next = std::copy_n(each.scalars, each.type->numbers, next);
  return constant({type, scalars.data()}, span);
}

Value Checker::array_literal(std::span<const Value> values, Span span) {
  if (values.empty()) return error(span, "empty-type", "an array needs at least one element; a list<T>() can be empty");
  TypeRef element = values[0].type;
  for (const Value& each : values) {
    const TypeRef common = common_type(element, each.type);
    if (common == nullptr) return convert(each, concrete(element));
    element = common;
  }
  if (element->is(TypeKind::enumerator)) return concretize(values[0]);
  if (!all_constant(values)) element = concrete(element);
  const TypeRef type = storable(array_of(element, static_cast<int64_t>(values.size()), span), span);
  return type->is(TypeKind::error) ? Value() : assemble(type, values, span);
}

/// A member that is left out takes its default. Without one it is zero, unless the arguments are positional.
Value Checker::construct_struct(TypeRef type, const Call& call) {
  const Entity& entity = *type_entities_.at(type);
  if (const ast::Attribute* maker = attribute(*entity.decl, "constructor"); maker && scope_.module != entity.module) {
    return call_overloads(*standard(entity.module->path.back(), attribute_word(*maker)), call);
  }
  const TypeRef contents = type->is(TypeKind::box) ? type->element : type;
  std::vector<ast::Field> fields;
  {
    const Locals scope(*this, entity.module, user_span(call.span));
    std::ranges::copy_if(entity.decl->fields, std::back_inserter(fields),
                         [&](const ast::Field& field) { return enabled(field.attributes); });
  }
  const std::span<const Argument*> slots = arena_.make_array<const Argument*>(fields.size());
  if (!assign_slots(fields, call, slots, true)) return {};
  const bool all_positional = !call.arguments.empty() && call.arguments.back().label == Symbol::none;
  const std::span<Value> parts = arena_.make_array<Value>(fields.size());
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (slots[i] != nullptr) {
      parts[i] = slots[i]->value;
    } else if (fields[i].value != nullptr) {
      parts[i] = default_value(entity.module, fields[i], contents->part(i), call.span);
    } else if (all_positional) {
      return error(call.span, "argument-count", "{} also needs a value for '{}'", type->name,
                   contents->members[i].name);
    } else {
      parts[i] = zero_value(contents->part(i), call.span);
    }
  }
  const Value whole = assemble(contents, parts, call.span);
  if (contents == type || whole.failed()) return whole;
  const ValueId id = emit(whole);
  return computed(build(call.span).emit(Op::box_new, type, {id}), call.span);
}

/// Lists start empty, each a list of its own.
Value Checker::zero_value(TypeRef type, Span span) {
  constexpr uint32_t largest_constant = 1024;
  if (type->is(TypeKind::error)) return {};
  if (!type->holds_lists && type->words <= largest_constant) {
    return constant({type, arena_.make_array<ir::Scalar>(type->numbers).data()}, span);
  }
  ir::Builder& b = build(span);
  if (!type->holds_lists) return computed(b.emit(Op::zero, type), span);
  if (type->is(TypeKind::list)) return computed(b.emit(Op::list_new, type), span);
  const ValueId whole = b.emit(Op::variable, b.pointer_to(type));
  const auto fill = [&](ValueId pointer) {
    b.statement(Op::store, {pointer, emit(zero_value(b.type_of(pointer)->element, span))});
  };
  if (type->is(TypeKind::array)) {
    b.count(
        b.number(ir::i32_type(), 0), [&] { return b.number(ir::i32_type(), type->count); },
        [&](ValueId index) { fill(b.element_pointer(whole, index)); });
  }
  for (uint32_t i = 0; i < type->members.size(); ++i) {
    if (type->part(i)->holds_lists) fill(b.part_pointer(whole, i));
  }
  return computed(b.load(whole), span);
}

}  // namespace limn::front
