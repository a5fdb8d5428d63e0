#include "compiler/front/checker.hpp"

namespace limn::front {
namespace {

using ir::Op;
using ir::to_string;

bool takes_floats(TypeRef type) {
  return type->is_scalar_or_vector() && type->scalar != ScalarKind::f64 &&
         (ir::is_float(type->scalar) || type->is_abstract());
}

}  // namespace

Value Checker::call_builtin(const Builtin& builtin, const ast::Name& name, const Call& call) {
  using Kind = Builtin::Kind;
  if (builtin.names_type()) {
    const bool inferable = builtin.rows != 0 || builtin.kind == Kind::array;
    return inferable && name.templates.empty() ? construct_inferred(builtin, call)
                                               : construct(builtin_type(builtin, name), call);
  }
  const std::optional<std::span<const Value>> given = positional(call);
  if (!given) return {};
  const std::span<const Value> values = *given;
  if (name.templates.size() != (builtin.kind == Kind::bitcast ? 1 : 0)) {
    return error(call.span, "no-overload", "'{}' takes {} type argument", call.name,
                 builtin.kind == Kind::bitcast ? "one" : "no");
  }
  if (builtin.kind == Kind::print) return print(values, call.span);
  if (builtin.kind == Kind::dispatch)
    return error(call.span, "no-overload", "this is written 'dispatch(entry, groups: ...)'");
  if (builtin.kind == Kind::native) return call_native(static_cast<ir::Native>(builtin.index), values, call.span);
  const auto op = static_cast<ScalarOp>(builtin.index);
  const size_t count = builtin.kind == Kind::op       ? ir::info(op).operands
                       : builtin.kind == Kind::select ? 3
                       : builtin.kind == Kind::ldexp  ? 2
                                                      : 1;
  if (values.size() != count) {
    return error(call.span, "argument-count", "'{}' takes {} argument{}, but got {}", call.name, count,
                 count == 1 ? "" : "s", values.size());
  }
  switch (builtin.kind) {
    case Kind::op: return scalar_op(op, values, call.span);
    case Kind::select: return select(values, call.span);
    case Kind::bitcast: return bitcast(type(*name.templates[0]), values[0], call.span);
    case Kind::ldexp: return ldexp(values[0], values[1], call.span);
    default:
      return split_float(builtin.kind == Kind::modf ? ir::ResultStruct::modf : ir::ResultStruct::frexp, values[0],
                         call.span);
  }
}

Value Checker::select(std::span<const Value> operands, Span span) {
  TypeRef type = common_type(operands[0].type, operands[1].type);
  const TypeRef test = operands[2].type;
  if (type == nullptr || !type->is_scalar_or_vector() ||
      (test != ir::bool_type() && test != ir::vector_type(ScalarKind::boolean, type->count))) {
    return error(span, "type-mismatch", "'select' does not take {}", list_types(operands));
  }
  if (!all_constant(operands)) type = concrete(type);
  const std::array ready{convert(operands[0], type), convert(operands[1], type), splat(operands[2], type->count)};
  if (std::ranges::any_of(ready, &Value::failed)) return {};
  if (all_constant(ready)) {
    return fold_each(type, span, [&](uint32_t i) { return ir::Folded{ready[ready[2].scalars[i].integer].scalars[i]}; });
  }
  const std::span<ValueId> ids = emit_all(ready);
  return computed(build(span).emit(Op::select, type, ids), span);
}

Value Checker::bitcast(TypeRef to, const Value& value, Span span) {
  // A plain number takes the first type that has the right size.
  const bool halves = value.type->is_abstract() && value.type->is_scalar_or_vector() && value.type->size != to->size;
  const bool unsigned_literal = value.type->scalar == ScalarKind::abstract_int && to->scalar == ScalarKind::u32;
  const Value from =
      halves || unsigned_literal ? cast(value, halves ? ScalarKind::f16 : ScalarKind::u32, span) : concretize(value);
  if (from.failed() || to->is(TypeKind::error)) return {};
  const auto numeric = [](TypeRef type) { return type->is_scalar_or_vector() && type->scalar != ScalarKind::boolean; };
  if (!numeric(to) || !numeric(from.type) || to->size != from.type->size) {
    return error(span, "type-mismatch", "{} cannot be bitcast to {}", to_string(from.type), to_string(to));
  }
  if (to == from.type) return from;
  if (from.type->scalar == ScalarKind::f16)
    return bitcast(to, call_standard("bits", "words_of_halves", {from}, span), span);
  if (to->scalar == ScalarKind::f16) {
    const Value words = bitcast(ir::vector_type(ScalarKind::u32, to->count / 2), from, span);
    return call_standard("bits", "halves_of_words", {words}, span);
  }
  if (!from.is_constant()) return computed(build(span).emit(Op::bitcast, to, {from.id}), span);
  return fold_each(to, span, [&](uint32_t i) { return ir::fold_bitcast(from.constant(), to->scalar, i); });
}

/// `modf` and `frexp`.
Value Checker::split_float(ir::ResultStruct which, const Value& value, Span span) {
  const bool is_modf = which == ir::ResultStruct::modf;
  if (!takes_floats(value.type)) {
    return error(span, "type-mismatch", "'{}' does not take {}", is_modf ? "modf" : "frexp", to_string(value.type));
  }
  const Value given = value.is_constant() ? value : concretize(value);
  const Value second = scalar_op(is_modf ? ScalarOp::trunc : ScalarOp::exponent, {&given, 1}, span);
  const Value first = is_modf ? scalar_op(ScalarOp::subtract, std::array{given, second}, span)
                              : scalar_op(ScalarOp::significand, {&given, 1}, span);
  if (first.failed() || second.failed()) return {};
  const TypeRef result = module_.types.result(which, first.type);
  return assemble(result, std::array{first, cast(second, result->part(1)->scalar, span)}, span);
}

Value Checker::ldexp(const Value& value, const Value& exponent, Span span) {
  if (!takes_floats(value.type)) return error(span, "type-mismatch", "'ldexp' does not take {}", to_string(value.type));
  const uint32_t width = value.type->count;
  const bool stays_abstract =
      value.type->is_abstract() && exponent.type->is_abstract() && all_constant(std::array{value, exponent});
  const ScalarKind kind = stays_abstract              ? ScalarKind::abstract_float
                          : value.type->is_abstract() ? ScalarKind::f32
                                                      : value.type->scalar;
  Value power = convert(exponent, ir::vector_type(stays_abstract ? ScalarKind::abstract_int : ScalarKind::i32, width));
  if (power.is_constant())
    power = within(power, INT64_MIN, kind == ScalarKind::f16 ? 16 : kind == ScalarKind::f32 ? 128 : 1024);
  // An f16 cannot hold every exponent.
  const ScalarKind wide = kind == ScalarKind::f16 ? ScalarKind::f32 : kind;
  return cast(scalar_op(ScalarOp::times_power, std::array{cast(value, wide, span), cast(power, wide, span)}, span),
              kind, span);
}

/// What WGSL refuses when it can see it, though Limn gives it a meaning.
void Checker::check_constant_arguments(ScalarOp op, std::span<const Value> operands, Span span) {
  if (op != ScalarOp::clamp && op != ScalarOp::smoothstep) return;
  const std::span<const Value> edges = operands.subspan(op == ScalarOp::clamp ? 1 : 0, 2);
  const ScalarOp wrong = op == ScalarOp::clamp ? ScalarOp::greater : ScalarOp::equal;
  for (uint32_t i = 0; all_constant(edges) && i < edges[0].type->count; ++i) {
    if (ir::fold(wrong, edges[0].type->scalar, edges[0].scalars[i], edges[1].scalars[i], {}).value.integer == 0)
      continue;
    error(span, "bad-argument", "the low end is {} the high one", op == ScalarOp::clamp ? "above" : "the same as");
  }
}

}  // namespace limn::front
