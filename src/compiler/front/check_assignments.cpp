#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::Op;

bool Checker::require_writable(const Value& target) {
  if (target.failed()) return false;
  if (target.access == Value::Access::captured) {
    error(target.span, "assigns-capture",
          "GPU code cannot change a value that it captures; copy it into a 'var' first");
  } else if (target.form == Value::Form::place && body_->build.type_of(target.id)->access == BindingAccess::read) {
    error(target.span, "not-assignable",
          "this is in a buffer that can only be read; var<storage, read_write> can be written");
  } else if (target.form != Value::Form::place || target.access != Value::Access::write) {
    error(target.span, "not-assignable", "this cannot be changed; only what is declared with 'var' can");
  } else {
    return true;
  }
  return false;
}

bool Checker::require_addressable(const Value& target) {
  if (!require_writable(target)) return false;
  const std::optional<Watched> owner = watched(target);
  if (!owner) return true;
  error(target.span, "not-addressable", "no pointer can lead into a {}; change a copy in a 'var', and assign that",
        text(owner->structure->decl->name.symbol));
  return false;
}

std::optional<Checker::Watched> Checker::watched(const Value& target) {
  const ir::Function& function = body_->build.function();
  const auto base_of = [&](ValueId pointer) { return function.operands_of(function.code[pointer])[0]; };
  const ValueId root = function.root_of(target.id);
  if (function.code[root].op != Op::box_pointer) return std::nullopt;
  const Entity* structure = type_entities_.at(function.code[base_of(root)].type);
  if (attribute(*structure->decl, "watched") == nullptr) return std::nullopt;
  ValueId member = target.id;
  while (base_of(member) != root) member = base_of(member);
  return Watched{structure, base_of(root), function.code[member].immediate};
}

Checker::Target Checker::target_of(const ast::Expr& expr) {
  const Span span = at(expr.span);
  if (const auto* access = expr.as_if<ast::Index>()) {
    const Target object = target_of(*access->object);
    if (object.place.type->is(TypeKind::texture))
      return {error(span, "not-assignable", "a texel is written whole; change a copy in a 'var', and assign that")};
    return {element_of(object, value(*access->index), span)};
  }
  const auto* field = expr.as_if<ast::Member>();
  if (field == nullptr || names_type(*field->object)) return {operand(expr)};
  const Target outer = target_of(*field->object);
  if (outer.place.type->is(TypeKind::box)) return {member_of(outer.place, field->name, span)};
  const Value object = through_pointer(outer.place);
  const TypeRef seen = outer.lanes.empty() ? object.type : ir::vector_type(object.type->scalar, outer.lanes.size());
  const std::span<uint32_t> lanes = arena_.copy(components(seen, field->name.symbol));
  if (lanes.empty() || object.form != Value::Form::place) {
    return {member_of(outer.lanes.empty() ? object : swizzle(load(object), outer.lanes, span), field->name, span)};
  }
  for (uint32_t& each : lanes) each = outer.lanes.empty() ? each : outer.lanes[each];
  if (lanes.size() == 1) return {part(object, lanes[0], span)};
  if (std::ranges::any_of(lanes, [&](uint32_t each) { return std::ranges::count(lanes, each) > 1; })) {
    return {error(at(field->name.span), "not-assignable", "this names a component twice")};
  }
  return {object, lanes};
}

Value Checker::element_of(const Target& object, const Value& index, Span span) {
  if (object.lanes.empty()) return index_of(object.place, index, span);
  const Value lanes = fold_each(ir::vector_type(ScalarKind::u32, object.lanes.size()), span,
                                [&](uint32_t i) { return ir::Folded{{object.lanes[i]}}; });
  return index_of(object.place, index_of(lanes, index, span), span);
}

void Checker::assignment(const ast::Assignment& node) {
  const Span span = at(node.span);
  if (node.target == nullptr) {
    value(*node.value);
    return;
  }
  // The value to store, given a way to read the old one.
  const auto new_value = [&](TypeRef type, FunctionRef<Value()> old) {
    if (node.op == Tok::equal) return type != nullptr ? value(*node.value, type) : value(*node.value);
    const Value before = old();
    const bool counts = before.failed() || (before.type->is(TypeKind::scalar) && ir::is_integer(before.type->scalar));
    if (node.value == nullptr && strict() && !counts)
      return error(span, "not-wgsl", "WGSL has '++' and '--' only for an integer");
    const Tok op = node.op == Tok::plus_plus ? Tok::plus : node.op == Tok::minus_minus ? Tok::minus : node.op;
    const Value change =
        node.value != nullptr ? value(*node.value) : integer(ir::scalar_type(ScalarKind::abstract_int), 1, span);
    return convert(combine(op, before, change, span), before.type);
  };
  const auto store = [&](ValueId pointer, const Value& stored) {
    const ValueId id = emit(stored);
    build(span).statement(Op::store, {pointer, id});
  };

  Value target;
  std::span<const uint32_t> lanes;
  if (const auto* access = node.target->as_if<ast::Index>()) {
    const Target object = target_of(*access->object);
    const Value index = value(*access->index);
    if (object.place.type->is(TypeKind::texture)) {
      const Value texture = load(object.place);
      const Value color = new_value(nullptr, [&] { return index_of(texture, index, span); });
      call_standard(home_of(object.place.type), node.op == Tok::equal ? "set_element" : "update_element",
                    {texture, convert(index, position_type(object.place.type)), color}, span);
      return;
    }
    target = element_of(object, index, at(node.target->span));
  } else {
    const Target found = target_of(*node.target);
    target = found.place;
    lanes = found.lanes;
  }
  if (!require_writable(target) || storable(target.type, target.span)->is(TypeKind::error)) target = {};
  if (lanes.empty() || target.failed()) {
    store(target.id, new_value(target.type, [&] { return load(target); }));
  } else {
    const Value stored = new_value(ir::vector_type(target.type->scalar, lanes.size()),
                                   [&] { return swizzle(load(target), lanes, span); });
    for (uint32_t i = 0; i < lanes.size() && !stored.failed(); ++i)
      store(part(target, lanes[i], span).id, part(stored, i, span));
  }
  if (const std::optional<Watched> owner = target.failed() ? std::nullopt : watched(target)) {
    call_standard(owner->structure->module->path.back(), attribute_word(*attribute(*owner->structure->decl, "watched")),
                  {computed(owner->box, span), integer(ir::u32_type(), owner->member, span)}, span);
  }
}

}  // namespace limn::front
