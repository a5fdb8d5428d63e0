#include "compiler/front/checker.hpp"

namespace limn::front {
namespace {

using ir::Op;
using ir::to_string;

/// WGSL's rank of an automatic conversion, or -1.
int scalar_cost(ScalarKind from, ScalarKind to) {
  using enum ScalarKind;
  if (from == to) return 0;
  if (from == abstract_float) return to == f32 ? 1 : to == f16 ? 2 : to == f64 ? 3 : -1;
  if (from != abstract_int) return -1;
  return to == i32 ? 3 : to == u32 ? 4 : to == abstract_float ? 5 : to == f32 ? 6 : to == f16 ? 7 : to == f64 ? 8 : -1;
}

bool same_shape(TypeRef a, TypeRef b) {
  if (a->kind != b->kind || a->count != b->count || a->overridden || b->overridden) return false;
  // Only the results of `modf` and `frexp` are structs that convert.
  if (a->is(TypeKind::structure))
    return a->name == b->name && a->name.starts_with("__") && same_shape(a->part(0), b->part(0));
  return a->is(TypeKind::scalar) || (a->is_indexable() && same_shape(a->element, b->element));
}

bool holds_struct(TypeRef type) {
  return type->is(TypeKind::array) ? holds_struct(type->element) : type->is(TypeKind::structure);
}

}  // namespace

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
  if ((!a->is_abstract() && !b->is_abstract()) || !same_shape(a, b)) return nullptr;
  return scalar_cost(a->scalar, b->scalar) >= 0 ? b : scalar_cost(b->scalar, a->scalar) >= 0 ? a : nullptr;
}

Value Checker::convert_other(const Value& value, TypeRef to) {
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
  const bool by_parts = value.is_constant() ? holds_struct(value.type) : value.type->is(TypeKind::matrix);
  if (by_parts) {
    std::vector<Value> parts(result->count);
    for (uint32_t i = 0; i < result->count; ++i) parts[i] = cast(part(value, i, span), result->part(i)->scalar, span);
    return assemble(result, parts, span);
  }
  if (!value.is_constant()) return computed(build(span).emit(Op::convert, result, {value.id}), span);
  return fold_each(result, span,
                   [&](uint32_t i) { return ir::fold_conversion(value.type->scalar, to, value.scalars[i]); });
}

ValueId Checker::emit(const Value& value) {
  if (value.form == Value::Form::computed && !value.failed()) return value.id;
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
    if (folded.error != ir::FoldError::none &&
        (never_evaluated_ || (folding_overrides_ && last_override_ != nullptr))) {
      // Other values for the overrides may mend it, so they count as not yet set.
      if (!never_evaluated_) note_unset(text(last_override_->decl->name.symbol));
      scalars[i] = ir::is_float(type->scalar) ? ir::Scalar{.real = 1} : ir::Scalar{1};
      continue;
    }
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
