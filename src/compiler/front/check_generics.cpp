#include <algorithm>

#include "compiler/front/checker.hpp"

namespace limn::front {

/// Binds a function's type parameters to what the call names or its arguments imply.
std::optional<std::span<const TemplateArgument>> Checker::deduce(Entity& entity, const Call& call,
                                                                 std::span<const Argument*> slots) {
  const ast::Decl& decl = *entity.decl;
  const std::span<TemplateArgument> bound = arena_.make_array<TemplateArgument>(decl.type_parameters.size());
  bool stay_abstract = entity.evaluable;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (slots[i] == nullptr || decl.fields[i].type == nullptr) continue;
    stay_abstract &= slots[i]->value.is_constant();
    TypeRef actual = slots[i]->value.type;
    const Builtin* shape = inputs_.store.predeclared.find(decl.fields[i].type->as<ast::Name>().symbol);
    if (slots[i]->receiver != nullptr && shape != nullptr && shape->kind == Builtin::Kind::pointer) {
      actual = module_.types.pointer(concrete(actual));
    }
    if (!deduce_from(decl, *decl.fields[i].type, {actual}, bound)) return std::nullopt;
  }
  for (size_t i = 0; i < bound.size(); ++i) {
    // `B: buffer<T>` gives `T` the type of the elements.
    const ast::Expr* constraint = decl.type_parameters[i].type;
    const TypeRef type = bound[i].type;
    if (constraint == nullptr || type == nullptr || !type->is(TypeKind::buffer)) continue;
    for (const ast::Expr* element : constraint->as<ast::Name>().templates) {
      if (!deduce_from(decl, *element, {type->element}, bound)) return std::nullopt;
    }
  }
  std::ranges::copy(call.templates, bound.begin());
  for (size_t i = 0; i < bound.size(); ++i) {
    if (bound[i].size != 0) continue;
    if (bound[i].type != nullptr)
      bound[i].type = constrain(entity, decl.type_parameters[i], bound[i].type, stay_abstract);
    if (bound[i].type == nullptr) return std::nullopt;
  }
  return bound;
}

/// False if the shapes differ. Whether the argument converts to the parameter is for the caller to see.
bool Checker::deduce_from(const ast::Decl& decl, const ast::Expr& pattern, TemplateArgument actual,
                          std::span<TemplateArgument> bound) {
  const auto* name = pattern.as_if<ast::Name>();
  if (name == nullptr) return true;
  const ast::List<const ast::Expr*> parts = name->templates;
  for (size_t i = 0; i < bound.size() && parts.empty(); ++i) {
    if (decl.type_parameters[i].name.symbol != name->symbol) continue;
    if (bound[i] == TemplateArgument()) bound[i] = actual;
    if (bound[i].type == nullptr || actual.type == nullptr) return bound[i] == actual;
    bound[i].type = common_type(bound[i].type, actual.type);
    return bound[i].type != nullptr;
  }
  const Builtin* shape = inputs_.store.predeclared.find(name->symbol);
  if (shape == nullptr || parts.empty() || actual.type == nullptr) return true;

  const TypeRef type = actual.type;
  const auto size = [&](size_t part, uint32_t given) {
    return deduce_from(decl, *parts[part], {.size = given}, bound);
  };
  const auto element = [&](size_t part, TypeRef given) { return deduce_from(decl, *parts[part], {given}, bound); };
  switch (shape->kind) {
    case Builtin::Kind::vector:
      return type->is(TypeKind::vector) && (parts.size() == 2 ? size(0, type->count) : type->count == shape->rows) &&
             element(parts.size() - 1, type->element);
    case Builtin::Kind::matrix:
      return type->is(TypeKind::matrix) &&
             (parts.size() == 3 ? size(0, type->count) && size(1, type->element->count)
                                : type->count == shape->columns && type->element->count == shape->rows) &&
             element(parts.size() - 1, type->element->element);
    case Builtin::Kind::array:
      return type->is(TypeKind::array) && element(0, type->element) && size(parts.size() - 1, type->count);
    case Builtin::Kind::list: return type->is(TypeKind::list) && element(0, type->element);
    case Builtin::Kind::buffer: return type->is(static_cast<BufferKind>(shape->index)) && element(0, type->element);
    case Builtin::Kind::pointer: return type->is(TypeKind::pointer) && element(parts.size() - 1, type->element);
    default: return true;
  }
}

/// The type that the parameter takes for `type`, or null if its constraint rules that out.
TypeRef Checker::constrain(const Entity& entity, const ast::Field& parameter, TypeRef type, bool stay_abstract) {
  if (type->is(TypeKind::enumerator)) return nullptr;
  if (parameter.type != nullptr) {
    const std::string_view constraint = text(parameter.type->as<ast::Name>().symbol);
    if (type->scalar == ScalarKind::abstract_int && (constraint == "float" || constraint == "real")) {
      type = module_.types.with_scalar(type, ScalarKind::abstract_float);
    }
    if (type->is_abstract() && constraint == "single") type = module_.types.with_scalar(type, ScalarKind::f32);
    if (constraint == "word") type = concrete(type);
    const bool numeric = type->is_scalar_or_vector() && type->scalar != ScalarKind::boolean;
    const std::array<std::pair<std::string_view, bool>, 9> constraints{{
        {"float", numeric && ir::is_float(type->scalar)},
        {"integer", numeric && ir::is_integer(type->scalar)},
        {"number", numeric},
        {"number32", numeric && type->is(TypeKind::scalar) && concrete(type)->size == 4},
        {"named", type->is(TypeKind::structure) || type->is(TypeKind::box) || type->is(TypeKind::enumeration)},
        {"buffer", type->is(TypeKind::buffer)},
        // For WGSL's built-ins: one float; f32s; integers that never stay abstract.
        {"real", type->is(TypeKind::scalar) && ir::is_float(type->scalar)},
        {"single", numeric && type->scalar == ScalarKind::f32},
        {"word", numeric && ir::is_integer(type->scalar)},
    }};
    const auto found = std::ranges::find(constraints, constraint, &std::pair<std::string_view, bool>::first);
    if (found == constraints.end()) {
      error({parameter.type->span.start + entity.module->base, parameter.type->span.length}, "bad-type",
            "a constraint is 'float', 'integer', 'number', 'number32', 'named' or 'buffer'");
    } else if (!found->second) {
      return nullptr;
    }
  }
  return stay_abstract ? type : concrete(type);
}

}  // namespace limn::front
