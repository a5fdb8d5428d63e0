#include <algorithm>

#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::Op;
using ir::to_string;

namespace {

ScalarOp binary_op(Tok token) {
  using enum ScalarOp;
  switch (token) {
    case Tok::plus: return add;
    case Tok::minus: return subtract;
    case Tok::star: return multiply;
    case Tok::slash: return divide;
    case Tok::percent: return remainder;
    case Tok::equal_equal: return equal;
    case Tok::bang_equal: return not_equal;
    case Tok::less: return less;
    case Tok::less_equal: return less_equal;
    case Tok::greater: return greater;
    case Tok::greater_equal: return greater_equal;
    case Tok::ampersand: return bit_and;
    case Tok::bar: return bit_or;
    case Tok::caret: return bit_xor;
    case Tok::shift_left: return shift_left;
    case Tok::shift_right: return shift_right;
    default: LIMN_UNREACHABLE();
  }
}

/// Whether operand `index` may be a scalar among vectors.
bool may_be_scalar(ScalarOp op, size_t index) {
  return op <= ScalarOp::remainder || (op == ScalarOp::mix && index == 2);
}

}  // namespace

std::string list_types(std::span<const Value> values) {
  std::string text;
  for (size_t i = 0; i < values.size(); ++i) {
    text += (i == 0 ? "" : i + 1 < values.size() ? ", " : " and ") + to_string(values[i].type);
  }
  return text;
}

Value Checker::unary(const ast::Unary& node) {
  const Span span = at(node.span);
  if (node.op == Tok::ampersand) return address_of(operand(*node.operand), span);
  const Value given = value(*node.operand);
  if (given.failed()) return {};
  if (node.op == Tok::star) {
    if (given.type->is(TypeKind::pointer)) return through_pointer(given);
    return error(span, "type-mismatch", "'*' needs a pointer, but this is {}", to_string(given.type));
  }
  const ScalarOp op = node.op == Tok::minus  ? ScalarOp::negate
                      : node.op == Tok::bang ? ScalarOp::logical_not
                                             : ScalarOp::complement;
  return scalar_op(op, {&given, 1}, span);
}

Value Checker::address_of(const Value& target, Span span) {
  const bool is_place = target.form == Value::Form::place;
  const bool in_buffer = is_place && is_laid_out(body_->build.type_of(target.id)->space);
  if (!in_buffer && !require_addressable(target)) return {};
  const ir::Function& function = body_->build.function();
  const ir::Instruction& made = function.code[target.id];
  if (strict() && (made.op == Op::part_pointer || made.op == Op::element_pointer) &&
      function.code[function.operands_of(made)[0]].type->element->is(TypeKind::vector)) {
    return error(span, "not-wgsl", "WGSL cannot point to a component of a vector");
  }
  return computed(target.id, span);
}

Value Checker::binary(const ast::Binary& node) {
  if (node.op == Tok::and_and || node.op == Tok::or_or) return short_circuit(node);
  const Value left = value(*node.left);
  return combine(node.op, left, value(*node.right), at(node.span));
}

Value Checker::combine(Tok op, const Value& left, const Value& right, Span span) {
  if (left.failed() || right.failed()) return {};
  if (!left.type->is_scalar_or_vector() || !right.type->is_scalar_or_vector()) {
    return combine_composites(binary_op(op), left, right, span);
  }
  return scalar_op(binary_op(op), std::array{left, right}, span);
}

/// Enums and references compare as words. `std::operators` has the rest.
Value Checker::combine_composites(ScalarOp op, const Value& left, const Value& right, Span span) {
  const bool compares = op == ScalarOp::equal || op == ScalarOp::not_equal;
  const TypeRef common = common_type(left.type, right.type);
  if (compares && common != nullptr && common->is(TypeKind::string)) {
    const Value same = call_standard("operators", "equal", {left, right}, span);
    return op == ScalarOp::equal ? same : scalar_op(ScalarOp::logical_not, {&same, 1}, span);
  }
  if (compares && common != nullptr && (common->is(TypeKind::enumeration) || common->is_reference())) {
    const std::array both{convert(left, common), convert(right, common)};
    if (both[0].failed() || both[1].failed()) return {};
    if (all_constant(both)) {
      return integer(ir::bool_type(), (both[0].scalars->integer == both[1].scalars->integer) == (op == ScalarOp::equal),
                     span);
    }
    const std::span<ValueId> ids = emit_all(both);
    return computed(build(span).scalar(op, ids), span);
  }
  const std::array operands{left, right};
  const bool orders = op >= ScalarOp::equal && op <= ScalarOp::greater_equal;
  if (const std::optional<Value> result =
          orders ? compare_structs(op, left, right, span) : call_operator(ir::info(op).name, operands, span)) {
    return *result;
  }
  if (op <= ScalarOp::multiply) {
    const std::array<Argument, 2> both{{{left}, {right}}};
    const std::string_view name = ir::info(op).name;
    if (const std::optional<Match> found = choose(*standard("operators", name), {name, span, both}))
      return invoke(*found, span);
  }
  return error(span, "type-mismatch", "'{}' does not take {}", ir::info(op).spelling, list_types(operands));
}

/// Looks for an `@operator` of that name beside the first struct among the operands. If none takes them and the struct
/// is `@numeric`, plain numbers are made into it.
std::optional<Value> Checker::call_operator(std::string_view name, std::span<const Value> operands, Span span) {
  const auto owner =
      std::ranges::find_if(operands, [&](const Value& each) { return type_entities_.contains(each.type); });
  if (owner == operands.end() || strict()) return std::nullopt;
  const Entity& declared = *type_entities_.at(owner->type);
  Entity* overloads = nullptr;
  for (const auto& [symbol, entity] : declared.module->home->names) {
    const ast::Attribute* mark = attribute(*entity->decl, "operator");
    if (mark != nullptr && (mark->arguments.empty() ? text(symbol) : attribute_word(*mark)) == name) overloads = entity;
  }
  if (overloads == nullptr) return std::nullopt;
  const std::span<Argument> arguments = arena_.make_array<Argument>(operands.size());
  std::ranges::transform(operands, arguments.begin(), [](const Value& each) { return Argument{each}; });
  std::optional<Match> found = choose(*overloads, {name, span, arguments});
  if (!found && attribute(*declared.decl, "numeric") != nullptr) {
    for (Argument& each : arguments) {
      if (each.value.type->is_scalar_or_vector())
        each = {construct(owner->type, {owner->type->name, span, {&each, 1}})};
      if (each.value.failed()) return Value();
    }
    found = choose(*overloads, {name, span, arguments});
  }
  return found ? std::optional(invoke(*found, span)) : std::nullopt;
}

/// All comparisons follow from `equal` and `less`.
std::optional<Value> Checker::compare_structs(ScalarOp op, const Value& left, const Value& right, Span span) {
  using enum ScalarOp;
  const bool swaps = op == greater || op == less_equal;
  const std::optional<Value> result = call_operator(op <= not_equal ? "equal" : "less",
                                                    swaps ? std::array{right, left} : std::array{left, right}, span);
  if (!result || result->failed() || op == equal || op == less || op == greater) return result;
  return scalar_op(logical_not, {&*result, 1}, span);
}

Value Checker::scalar_op(ScalarOp op, std::span<const Value> operands, Span span) {
  const ir::ScalarOpInfo& info = ir::info(op);
  const bool shifts = op == ScalarOp::shift_left || op == ScalarOp::shift_right;
  const auto mismatch = [&](std::string_view advice) {
    return error(span, "type-mismatch", "'{}' does not take {}{}", info.spelling, list_types(operands), advice);
  };
  // Most operations are on values of one type that are known only at run time, and need nothing done to them.
  const auto is_plain = [&](const Value& each) {
    return each.type == operands[0].type && each.form == Value::Form::computed;
  };
  if (std::ranges::all_of(operands, is_plain) && operands[0].type->is_scalar_or_vector() && !shifts &&
      (info.kinds & operands[0].type->kinds) != 0) {
    const std::array ids{operands[0].id, operands[operands.size() / 2].id, operands.back().id};
    return computed(build(span).scalar(op, std::span(ids).first(operands.size())), span);
  }

  TypeRef element = nullptr;
  uint32_t width = 1;
  for (const Value& each : operands) {
    if (each.failed()) return {};
    if (!each.type->is_scalar_or_vector()) {
      const std::optional<Value> result =
          call_operator(op == ScalarOp::negate ? info.name : info.spelling, operands, span);
      return result ? *result : mismatch("");
    }
    const TypeRef own = ir::scalar_type(each.type->scalar);
    element = element == nullptr ? own : shifts ? element : common_type(element, own);
    if (element == nullptr) return mismatch("; convert one with f32(...), i32(...) or the like");
    width = std::max(width, each.type->count);
  }
  const bool folds = all_constant(operands);
  ScalarKind kind = element->scalar;
  if (kind == ScalarKind::abstract_int && (info.kinds & ir::kind_bit(kind)) == 0) {
    kind = (info.kinds & ir::kind_bit(ScalarKind::f32)) != 0 ? ScalarKind::abstract_float : ScalarKind::i32;
  }
  if (op == ScalarOp::quantize && ir::scalar_type(kind)->is_abstract()) kind = ScalarKind::f32;
  if (!folds) kind = concrete(ir::scalar_type(kind))->scalar;
  if ((info.kinds & ir::kind_bit(kind)) == 0) return mismatch("");

  std::array<Value, 3> ready;
  for (size_t i = 0; i < operands.size(); ++i) {
    const uint32_t own_width = operands[i].type->count;
    if (own_width != width && (own_width != 1 || !may_be_scalar(op, i))) {
      return mismatch(own_width == 1 ? fmt::format("; widen the scalar with vec{}(...)", width) : "");
    }
    ready[i] =
        splat(convert(operands[i], ir::vector_type(shifts && i == 1 ? ScalarKind::u32 : kind, own_width)), width);
    if (ready[i].failed()) return {};
  }
  if (strict()) check_constant_arguments(op, ready, span);
  const auto component = [&](size_t operand, uint32_t i) {
    return ready[operand].is_constant() ? ready[operand].scalars[i] : ir::Scalar{};
  };
  // A constant divisor or shift count is held to the same rules as when both operands are constant.
  const bool risky = ir::is_integer(kind) && (shifts || op == ScalarOp::divide || op == ScalarOp::remainder);
  if (folds || (risky && ready[1].is_constant())) {
    const Value folded =
        fold_each(ir::vector_type(info.gives_bool ? ScalarKind::boolean : kind, width), span,
                  [&](uint32_t i) { return ir::fold(op, kind, component(0, i), component(1, i), component(2, i)); });
    if (folds || folded.failed()) return folded;
  }
  std::array<ValueId, 3> ids{};
  for (size_t i = 0; i < operands.size(); ++i) ids[i] = emit(ready[i]);
  return computed(build(span).scalar(op, std::span(ids).first(operands.size())), span);
}

Value Checker::splat(const Value& value, uint32_t width) {
  if (value.failed() || value.type->count == width) return value;
  if (!value.is_constant()) return computed(build(value.span).splat(value.id, width), value.span);
  return fold_each(ir::vector_type(value.type->scalar, width), value.span,
                   [&](uint32_t) { return ir::Folded{*value.scalars}; });
}

Value Checker::short_circuit(const ast::Binary& node) {
  const Span span = at(node.span);
  const bool is_and = node.op == Tok::and_and;
  const Value left = value(*node.left, ir::bool_type());
  if (left.is_constant() || left.failed()) {
    if (left.failed() || (left.scalars->integer != 0) == is_and) return value(*node.right, ir::bool_type());
    const Override skipping(never_evaluated_, true);
    const Value skipped = convert(detached(*node.right), ir::bool_type());
    return skipped.is_constant() ? left : computed(emit(left), span);
  }
  ir::Builder& b = build(span);
  const ValueId result = b.variable(left.id);
  b.statement(Op::if_block, {is_and ? left.id : b.scalar(ScalarOp::logical_not, {left.id})});
  const ValueId right = emit(value(*node.right, ir::bool_type()));
  build(span).statement(Op::store, {result, right});
  b.statement(Op::end);
  return computed(b.load(result), span);
}

Value Checker::choice(const ast::Choice& node) {
  const Span span = at(node.span);
  const Value condition = value(*node.condition, ir::bool_type());
  ir::Builder& b = body_->build;
  const ValueId start = b.size();
  const ValueId test = emit(condition);
  // The variable gets its type once both arms are known.
  const ValueId result = build(span).emit(Op::variable, ir::none_type());
  b.statement(Op::if_block, {test});
  const ValueId first_arm = b.size();
  std::array<Value, 2> arms{value(*node.yes)};
  const bool first_is_free = b.size() == first_arm;
  if (!arms[0].is_constant()) {
    arms[0] = concretize(arms[0]);
    build(span).statement(Op::store, {result, emit(arms[0])});
  }
  b.statement(Op::else_block);
  const ValueId second_arm = b.size();
  arms[1] = value(*node.no);
  if (condition.failed() || arms[0].failed() || arms[1].failed()) return {};

  TypeRef type = common_type(arms[0].type, arms[1].type);
  if (type == nullptr) return error(span, "type-mismatch", "the two results are {}", list_types(arms));
  if (condition.is_constant() && all_constant(arms)) {
    b.truncate(start);
    return convert(arms[condition.scalars->integer != 0 ? 0 : 1], type);
  }
  if (all_constant(arms) && type->is_abstract() && type->is(TypeKind::scalar)) {
    b.truncate(start);
    const std::array both{*convert(arms[1], type).scalars, *convert(arms[0], type).scalars};
    return {type, arena_.copy<ir::Scalar>(both).data(), span, test, Value::Form::either};
  }
  type = storable(concrete(type), span);
  for (Value& arm : arms) arm = concretize(convert(arm, type));
  if (arms[0].failed() || arms[1].failed()) return {};
  if (first_is_free && b.size() == second_arm && type->is_scalar_or_vector()) {
    b.truncate(start);
    return select(std::array{arms[1], arms[0], condition}, span);
  }
  b.function().code[result].type = b.pointer_to(type);
  const auto finish = [&](const Value& arm) {
    const ValueId chosen = emit(arm);
    build(span).statement(Op::store, {result, chosen});
    b.statement(Op::end);
  };
  finish(arms[1]);
  if (arms[0].is_constant()) {
    b.statement(Op::if_block, {test});
    finish(arms[0]);
  }
  return computed(b.load(result), span);
}

}  // namespace limn::front
