#include <algorithm>

#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::Op;
using ir::to_string;

namespace {

/// WGSL's rank of an automatic conversion, or -1.
int scalar_cost(ScalarKind from, ScalarKind to) {
  using enum ScalarKind;
  if (from == to) return 0;
  if (from == abstract_float) return to == f32 ? 1 : to == f16 ? 2 : to == f64 ? 3 : -1;
  if (from != abstract_int) return -1;
  return to == i32 ? 3 : to == u32 ? 4 : to == abstract_float ? 5 : to == f32 ? 6 : to == f16 ? 7 : to == f64 ? 8 : -1;
}

bool same_shape(TypeRef a, TypeRef b) {
  if (a->kind != b->kind || a->count != b->count) return false;
  return a->is(TypeKind::scalar) || (a->is_indexable() && same_shape(a->element, b->element));
}

}  // namespace

TypeRef Checker::type(const ast::Expr& expr) {
  const Span span = at(expr.span);
  const auto* name = expr.as_if<ast::Name>();
  if (name == nullptr) return error(span, "not-a-type", "a type is needed here").type;
  Value found;
  if (const Local* local = name->qualifiers.empty() ? find_local(name->symbol) : nullptr) {
    found = local->value;
  } else {
    const Meaning meaning = resolve_name(*name);
    if (meaning.failed || (meaning.entity != nullptr && !resolve(*meaning.entity, span))) return found.type;
    if (meaning.builtin != nullptr && meaning.builtin->names_type()) return builtin_type(*meaning.builtin, *name);
    if (meaning.entity != nullptr) found = meaning.entity->value;
  }
  if (found.form != Value::Form::type) return error(span, "not-a-type", "'{}' is not a type", text(name->symbol)).type;
  if (!name->templates.empty()) return error(span, "bad-type", "'{}' takes no type arguments", text(name->symbol)).type;
  return found.type;
}

bool Checker::names_type(const ast::Expr& expr) {
  const auto* name = expr.as_if<ast::Name>();
  if (name == nullptr) return false;
  if (const Local* local = name->qualifiers.empty() ? find_local(name->symbol) : nullptr) {
    return local->value.form == Value::Form::type;
  }
  const Meaning meaning = resolve_name(*name);
  if (meaning.entity == nullptr) return meaning.builtin != nullptr && meaning.builtin->names_type();
  const ast::DeclKind kind = meaning.entity->decl->kind;
  return kind == ast::DeclKind::structure || kind == ast::DeclKind::enumeration || kind == ast::DeclKind::alias;
}

TypeRef Checker::builtin_type(const Builtin& builtin, const ast::Name& name) {
  using enum Builtin::Kind;
  const Span span = at(name.span);
  const ast::List<const ast::Expr*> given = name.templates;
  const TypeRef failed = Value().type;
  const auto written = [&](std::string_view form) {
    return error(span, "bad-type", "this type is written {}{}", text(name.symbol), form).type;
  };
  switch (builtin.kind) {
    case vector:
    case matrix: {
      const size_t sizes = builtin.rows != 0 ? 0 : builtin.kind == vector ? 1 : 2;
      if (given.size() != sizes + 1)
        return written(std::array{"<T>, as in vec3<f32> or vec3f", "<N, T>", "<C, R, T>"}[sizes]);
      const std::optional<int64_t> columns = sizes == 2 ? constant_size(*given[0], 2, 4) : builtin.columns;
      const std::optional<int64_t> rows = sizes > 0 ? constant_size(*given[sizes - 1], 2, 4) : builtin.rows;
      const TypeRef element = this->type(*given.back());
      if (!columns || !rows || element == failed) return failed;
      if (!element->is(TypeKind::scalar) || (builtin.kind == matrix && !ir::is_float(element->scalar))) {
        return error(span, "bad-type", "a {} cannot hold {}", text(name.symbol), to_string(element)).type;
      }
      return builtin.kind == vector ? ir::vector_type(element->scalar, *rows)
                                    : ir::matrix_type(element->scalar, *columns, *rows);
    }
    case array: {
      if (given.size() != 2) return written("<T, N>; a list<T> can grow");
      const TypeRef element = this->type(*given[0]);
      const std::optional<int64_t> count = constant_size(*given[1], 1, INT32_MAX);
      return count ? array_of(element, *count, span) : failed;
    }
    case list: {
      if (given.size() != 1) return written("<T>");
      const TypeRef element = storable(this->type(*given[0]), span);
      return element == failed ? failed : module_.types.list(element);
    }
    case pointer: {
      const auto* space = given.size() == 2 ? given[0]->as_if<ast::Name>() : nullptr;
      if (space == nullptr || (text(space->symbol) != "function" && text(space->symbol) != "private")) {
        return written("<function, T>");
      }
      const TypeRef target = storable(this->type(*given[1]), span);
      const auto where =
          text(space->symbol) == "private" ? ir::AddressSpace::per_invocation : ir::AddressSpace::function;
      return target == failed ? failed : module_.types.pointer(target, where, BindingAccess::read_write);
    }
    default:
      if (!given.empty()) return written(", with no type arguments");
      return builtin.kind == Builtin::Kind::host_enum ? this->host_enum(host_enums()[builtin.index].name)
                                                      : builtin.type;
  }
}

TypeRef Checker::host_enum(std::string_view name) {
  TypeRef& known = host_enums_[name];
  if (known == nullptr) {
    known = module_.types.enumeration(name, std::ranges::find(host_enums(), name, &HostEnum::name)->values);
  }
  return known;
}

/// `type` itself, if a variable, a member, an element or a result may have it.
TypeRef Checker::storable(TypeRef type, Span span) {
  if (type->is(TypeKind::pointer)) return error(span, "bad-type", "a pointer can only be a parameter or a 'let'").type;
  if (type->depth < ir::Types::max_depth) return type;
  return error(span, "too-deep", "this type is nested more than {} levels deep", ir::Types::max_depth).type;
}

TypeRef Checker::array_of(TypeRef element, int64_t count, Span span) {
  element = storable(element, span);
  if (element->is(TypeKind::error)) return element;
  if (count * element->words <= ir::Types::max_words) return module_.types.array(element, count);
  return error(span, "too-large", "a value may take at most {} bytes; a list can hold more", ir::Types::max_words * 4)
      .type;
}

std::optional<int64_t> Checker::constant_size(const ast::Expr& expr, int64_t low, int64_t high) {
  const Value size = constant_value(expr);
  if (size.failed()) return std::nullopt;
  const bool whole = size.type->is(TypeKind::scalar) && ir::is_integer(size.type->scalar);
  if (whole && size.scalars->integer >= low && size.scalars->integer <= high) return size.scalars->integer;
  error(size.span, "bad-type", "this size must be a whole number from {} to {}", low, high);
  return std::nullopt;
}

TypeRef Checker::concrete(TypeRef type) {
  if (!type->is_abstract()) return type;
  return module_.types.with_scalar(type, type->scalar == ScalarKind::abstract_int ? ScalarKind::i32 : ScalarKind::f32);
}

int Checker::conversion_cost(const Value& value, TypeRef to) const {
  const TypeRef from = value.type;
  if (from == to || from->is(TypeKind::error) || to->is(TypeKind::error)) return 0;
  if (from->is(TypeKind::enumerator)) {
    return std::ranges::count(to->enumerators, text(static_cast<Symbol>(value.scalars->integer))) != 0 ? 0 : -1;
  }
  return from->is_abstract() && same_shape(from, to) ? scalar_cost(from->scalar, to->scalar) : -1;
}

/// The one of the two that the other converts to, or null.
TypeRef Checker::common_type(TypeRef a, TypeRef b) {
  if (a == b) return a;
  if (a->is(TypeKind::enumerator) && b->is(TypeKind::enumeration)) return b;
  if (b->is(TypeKind::enumerator) && a->is(TypeKind::enumeration)) return a;
  if (!same_shape(a, b)) return nullptr;
  return scalar_cost(a->scalar, b->scalar) >= 0 ? b : scalar_cost(b->scalar, a->scalar) >= 0 ? a : nullptr;
}

Value Checker::convert(const Value& value, TypeRef to) {
  if (value.type == to) return value;
  if (value.failed() || to->is(TypeKind::error)) return {};
  if (value.type->is(TypeKind::enumerator) && to->is(TypeKind::enumeration)) {
    const std::string_view name = text(static_cast<Symbol>(value.scalars->integer));
    const auto found = std::ranges::find(to->enumerators, name);
    if (found != to->enumerators.end()) return integer(to, found - to->enumerators.begin(), value.span);
    std::string all;
    for (const std::string_view each : to->enumerators) all += fmt::format("{}.{}", all.empty() ? "" : ", ", each);
    return error(value.span, "unknown-member", "{} has no value '.{}'; it has {}", to->name, name, all);
  }
  if (conversion_cost(value, to) >= 0) return cast(value, to->scalar, value.span);
  const bool castable = to->is_scalar_or_vector() && same_shape(value.type, to);
  return error(value.span, "type-mismatch", "expected {}, but this is {}{}", to_string(to), to_string(value.type),
               castable ? fmt::format("; convert it with {}(...)", to_string(to)) : "");
}

Value Checker::concretize(const Value& value) {
  if (value.type->is(TypeKind::enumerator)) {
    const std::string_view name = text(static_cast<Symbol>(value.scalars->integer));
    return error(value.span, "unknown-enum", "nothing here says which enum '.{0}' is from; write ENUM.{0}", name);
  }
  return convert(value, concrete(value.type));
}

/// The same shape with numbers of another kind.
Value Checker::cast(const Value& value, ScalarKind to, Span span) {
  const bool is_enum = value.type->is(TypeKind::enumeration);
  if (value.failed() || (value.type->scalar == to && !is_enum)) return value;
  const TypeRef result = is_enum ? ir::scalar_type(to) : module_.types.with_scalar(value.type, to);
  if (value.form == Value::Form::either) {
    const auto arm = [&](size_t i) { return cast(constant({value.type, value.scalars + i}, span), to, span); };
    const std::array operands{arm(0), arm(1), computed(value.id, span)};
    return operands[0].failed() || operands[1].failed() ? Value() : select(operands, span);
  }
  if (!value.is_constant()) return computed(build(span).emit(Op::convert, result, {value.id}), span);
  return fold_each(result, span,
                   [&](uint32_t i) { return ir::fold_conversion(value.type->scalar, to, value.scalars[i]); });
}

ValueId Checker::emit(const Value& value) {
  const Value ready = concretize(value);
  if (ready.failed()) return build(value.span).emit(Op::zero, ready.type);
  return ready.is_constant() ? build(value.span).constant(ready.constant()) : ready.id;
}

std::span<ValueId> Checker::emit_all(std::span<const Value> values) {
  const std::span<ValueId> ids = arena_.make_array<ValueId>(values.size());
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = emit(values[i]);
  return ids;
}

Value Checker::integer(TypeRef type, int64_t value, Span span) {
  return constant({type, arena_.make<ir::Scalar>(value)}, span);
}

Value Checker::fold_each(TypeRef type, Span span, FunctionRef<ir::Folded(uint32_t)> component) {
  const std::span<ir::Scalar> scalars = arena_.make_array<ir::Scalar>(type->numbers);
  for (uint32_t i = 0; i < scalars.size(); ++i) {
    const ir::Folded folded = component(i);
    scalars[i] = folded.value;
    switch (folded.error) {
      case ir::FoldError::none: break;
      case ir::FoldError::overflow: return error(span, "overflow", "this constant does not fit {}", to_string(type));
      case ir::FoldError::not_finite: return error(span, "not-finite", "this constant is infinite or not a number");
      case ir::FoldError::divides_by_zero: return error(span, "divide-by-zero", "this divides by zero");
      case ir::FoldError::shifts_too_far: return error(span, "overflow", "this shifts by more bits than there are");
    }
  }
  return constant({type, scalars.data()}, span);
}

}  // namespace limn::front
