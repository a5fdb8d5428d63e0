#include <algorithm>

#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::Op;
using ir::to_string;
using Form = Value::Form;
using Access = Value::Access;

/// The result may be a place or a record. `value` gives what it holds.
Value Checker::operand(const ast::Expr& expr) {
  const Span span = at(expr.span);
  const Override deeper(depth_, depth_ + 1);
  if (depth_ > max_depth) return error(span, "too-deep", "this is nested too deeply");
  switch (expr.kind) {
    case ast::ExprKind::literal: {
      const auto& node = expr.as<ast::Literal>();
      const TypeRef type = ir::scalar_type(node.scalar);
      if (node.scalar == ScalarKind::f16) require_extension(Extension::f16, span);
      if (!ir::is_float(node.scalar)) return integer(type, node.integer, span);
      return constant({type, arena_.make<ir::Scalar>(ir::Scalar{.real = node.real})}, span);
    }
    case ast::ExprKind::string: return interpolate(expr.as<ast::String>());
    case ast::ExprKind::name: return named(expr.as<ast::Name>());
    case ast::ExprKind::enumerator:
      return integer(ir::simple_type(TypeKind::enumerator), static_cast<int64_t>(expr.as<ast::Enumerator>().symbol),
                     span);
    case ast::ExprKind::array: {
      const auto values = positional({"[...]", span, arguments(expr.as<ast::Array>().elements, nullptr)});
      return values ? array_literal(*values, span) : Value();
    }
    case ast::ExprKind::unary: return unary(expr.as<ast::Unary>());
    case ast::ExprKind::binary: return binary(expr.as<ast::Binary>());
    case ast::ExprKind::choice: return choice(expr.as<ast::Choice>());
    case ast::ExprKind::call: return call(expr.as<ast::Call>());
    case ast::ExprKind::member: return member(expr.as<ast::Member>());
    case ast::ExprKind::index: {
      const Value object = operand(*expr.as<ast::Index>().object);
      return index_of(object, value(*expr.as<ast::Index>().index), span);
    }
  }
  LIMN_UNREACHABLE();
}

Value Checker::load(const Value& value) {
  if (value.form == Form::place && !value.type->is_constructible()) return {storable(value.type, value.span)};
  if (value.form == Form::place) return computed(build(value.span).load(value.id), value.span);
  if (value.form == Form::record) return stage_record(value);
  if (value.type->is(TypeKind::none)) return error(value.span, "no-value", "this call gives no value");
  return value;
}

/// Checks an expression for its type, or its value if that is constant, and keeps none of its code.
Value Checker::detached(const ast::Expr& expr) {
  const ValueId first = body_->build.size();
  const Value result = value(expr);
  body_->build.truncate(first);
  return result;
}

Value Checker::constant_value(const ast::Expr& expr) {
  const Override not_folding(folding_overrides_, false);
  return require_constant(detached(expr));
}

Value Checker::require_constant(const Value& value) {
  if (value.is_constant() || value.failed()) return value;
  return error(value.span, "not-constant", "this must be a constant, known before the program runs");
}

Value Checker::named(const ast::Name& name) {
  const Span span = at(name.span);
  const auto not_a_value = [&](std::string_view what) {
    return error(span, "not-a-value", "'{}' is {}, not a value", text(name.symbol), what);
  };
  if (const Local* local = name.qualifiers.empty() && name.templates.empty() ? find_local(name.symbol) : nullptr) {
    return local->value.form == Form::type ? not_a_value("a type") : local_value(*local, span);
  }
  const Meaning meaning = resolve_name(name);
  if (meaning.module != nullptr) return not_a_value("a module");
  if (meaning.builtin != nullptr) return not_a_value(meaning.builtin->names_type() ? "a type" : "a function");
  if (meaning.failed || !resolve(*meaning.entity, span)) return {};
  Value found = meaning.entity->value;
  const ast::Decl& decl = *meaning.entity->decl;
  if (found.form == Form::type) return not_a_value("a type");
  if (const auto held = partial_call(*meaning.entity, {text(name.symbol), span})) return *held;
  if (decl.kind != ast::DeclKind::binding)
    return not_a_value(decl.kind == ast::DeclKind::program ? "a program" : "a function");
  if (!name.templates.empty()) return error(span, "bad-type", "'{}' takes no type arguments", text(name.symbol));
  found.span = span;
  if (decl.body->as<ast::Binding>().keyword == Symbol::kw_override) {
    if (!folding_overrides_) return computed(emit(found), span);
    last_override_ = meaning.entity;
  }
  if (found.is_constant()) return found;
  if (meaning.entity->linked == ir::Linked::flag) {
    return computed(build(span).emit(Op::call, found.type, {}, found.id), span);
  }
  const ir::Global& global = module_.globals[found.id];
  if (body_->site != nullptr && global.kind == ir::GlobalKind::state) found.access = Access::captured;
  ir::Builder& b = build(span);
  found.id = global.kind >= ir::GlobalKind::per_invocation ? b.global(global.gpu, found.id)
                                                           : b.emit(Op::global, b.pointer_to(found.type), {}, found.id);
  return found.type->is_handle() ? computed(found.id, span) : found;
}

Value Checker::local_value(const Local& local, Span span) {
  Value found = local.value;
  found.span = span;
  if (found.is_constant() || found.failed()) return found;
  const auto position = static_cast<uint32_t>(&local - locals_.data());
  for (const Breakable& around : body_->breakables) {
    if (around.in_continuing && position >= around.first_bypassed && position < around.body_locals) {
      return error(span, "bypassed", "a 'continue' can skip the declaration of '{}'", text(local.symbol));
    }
  }
  if (body_->site != nullptr && position < body_->site->first_local) {
    found.id = capture(found.id, {text(local.symbol), UniformOrigin::captured}, span).id;
    found.access = Access::captured;
  }
  return found;
}

Value Checker::place(ValueId pointer, Access access, Span span) const {
  return {.type = body_->build.type_of(pointer)->element,
          .span = span,
          .id = pointer,
          .form = Form::place,
          .access = access};
}

/// What a pointer or a box refers to. Any other value is returned as it is.
Value Checker::through_pointer(const Value& value) {
  const Access access = value.access == Access::captured ? Access::captured : Access::write;
  if (value.type->is(TypeKind::pointer)) {
    return place(value.id, value.type->access == BindingAccess::read ? Access::read : access, value.span);
  }
  if (!value.type->is(TypeKind::box)) return value;
  const ValueId box = emit(load(value));
  return place(build(value.span).emit(Op::box_pointer, module_.types.pointer(value.type->element), {box}), access,
               value.span);
}

Value Checker::member(const ast::Member& node) {
  const Span span = at(node.span);
  if (!names_type(*node.object)) return member_of(operand(*node.object), node.name, span);
  const TypeRef owner = type(*node.object);
  if (!owner->is(TypeKind::enumeration)) return operand(*node.object);
  return convert(integer(ir::simple_type(TypeKind::enumerator), static_cast<int64_t>(node.name.symbol), span), owner);
}

Value Checker::member_of(Value object, ast::Identifier name, Span span) {
  const std::string_view word = text(name.symbol);
  if (object.form == Form::record) {
    if (const std::optional<Value> field = stage_field(word, span)) return *field;
  }
  // A property takes the reference itself, which may be none.
  const bool is_property =
      object.type->is(TypeKind::box) && std::ranges::count(object.type->element->members, word, &ir::Member::name) == 0;
  const Value target = is_property ? object : through_pointer(object.form == Form::record ? load(object) : object);
  if (target.failed()) return {};
  const std::span<const ir::Member> members = (is_property ? target.type->element : target.type)->members;
  if (const auto found = std::ranges::find(members, word, &ir::Member::name); found != members.end()) {
    return part(target, found - members.begin(), span);
  }
  if (const std::span<const uint32_t> picked = components(target.type, name.symbol); !picked.empty()) {
    return picked.size() == 1 ? part(target, picked[0], span) : swizzle(load(target), picked, span);
  }

  if (!object.type->is(TypeKind::box)) object = target;
  if (!strict() && object.type->is_constructible()) {
    const Argument receiver{load(object), Symbol::none, &object};
    if (receiver.value.failed()) return {};
    if (std::optional<Value> got = call_method(name, {word, span, {&receiver, 1}}, true)) return *got;
  }

  std::vector<std::string_view> known;
  for (const ir::Member& each : members) known.push_back(each.name);
  const bool in_fragment = body_->site != nullptr && body_->stage == ShaderStage::fragment;
  for (size_t i = 0; in_fragment && i < body_->site->varyings.size(); ++i)
    known.push_back(text(body_->site->varyings[i]));
  return error(at(name.span), "unknown-member", "{} has no member '{}'{}", to_string(object.type), word,
               suggest(word, known));
}

Value Checker::part(const Value& object, uint32_t index, Span span) {
  if (object.is_constant()) return constant(object.constant().part(index), span);
  if (object.form == Form::place) return place(build(span).part_pointer(object.id, index), object.access, span);
  Value result = computed(build(span).part(object.id, index), span);
  result.access = object.access;
  return result;
}

/// Those that a swizzle names; none if `name` is not a swizzle of this type.
std::span<const uint32_t> Checker::components(TypeRef vector, Symbol name) {
  const std::string_view letters = text(name);
  if (!vector->is(TypeKind::vector) || letters.size() > 4) return {};
  const std::string_view set = std::string_view(letters[0] >= 'w' ? "xyzw" : "rgba").substr(0, vector->count);
  if (letters.find_first_not_of(set) != std::string_view::npos) return {};
  const std::span<uint32_t> picked = arena_.make_array<uint32_t>(letters.size());
  for (size_t i = 0; i < letters.size(); ++i) picked[i] = set.find(letters[i]);
  return picked;
}

Value Checker::swizzle(const Value& vector, std::span<const uint32_t> components, Span span) {
  const TypeRef result = ir::vector_type(vector.type->scalar, components.size());
  if (vector.is_constant()) {
    return fold_each(result, span, [&](uint32_t i) { return ir::Folded{vector.scalars[components[i]]}; });
  }
  uint32_t pattern = 0;
  for (size_t i = 0; i < components.size(); ++i) pattern |= components[i] << (2 * i);
  return computed(build(span).emit(Op::swizzle, result, {vector.id}, pattern), span);
}

Value Checker::index_of(Value object, const Value& index, Span span) {
  if (object.type->is(TypeKind::pointer)) object = through_pointer(object);
  if (object.failed() || index.failed()) return {};
  if (object.type->is(TypeKind::texture)) {
    return call_standard(home_of(object.type), "element", {load(object), convert(index, position_type(object.type))},
                         span);
  }
  const bool is_buffer = object.type->is(TypeKind::buffer);
  if (!object.type->is_indexable() && !object.type->is(TypeKind::list) && !is_buffer) {
    return error(object.span, "type-mismatch", "{} cannot be indexed", to_string(object.type));
  }
  if (!index.type->is(TypeKind::scalar) || !ir::is_integer(index.type->scalar)) return convert(index, ir::i32_type());

  if (object.type->is(TypeKind::list) || is_buffer) {
    const std::array operands{emit(load(object)), emit(index)};
    const ValueId pointer = build(span).emit(Op::list_pointer, module_.types.pointer(object.type->element), operands);
    return place(pointer, object.access == Access::captured && !is_buffer ? Access::captured : Access::write, span);
  }
  if (index.is_constant() && ((!object.type->unsized && !object.type->overridden) || index.scalars->integer < 0)) {
    const int64_t which = index.scalars->integer;
    if (which >= 0 && which < object.type->count) return part(object, which, span);
    return error(index.span, "out-of-range", "index {} is outside {}", which, to_string(object.type));
  }
  const ValueId which = emit(index);
  if (object.form == Form::place) return place(build(span).element_pointer(object.id, which), object.access, span);
  const ValueId whole = emit(object);
  return computed(build(span).emit(Op::element, concrete(object.type)->element, {whole, which}), span);
}

}  // namespace limn::front
