#include "base/check.hpp"
#include "compiler/back/text_function.hpp"

namespace limn::back {

using namespace ir;
using ir::Instruction;

namespace {

constexpr std::string_view component_names = "xyzw";

}  // namespace

void TextFunction::add(Term term) {
  if (schedule_.form(term.value) == Form::statement) return add(Local{term.value});
  operation(at(term.value), term.limit);
}

void TextFunction::add(Local local) {
  if (!has_name(local.value)) numbers_[local.value] = ++locals_;
  put(at(local.value).op == Op::variable ? 'v' : 't', numbers_[local.value]);
}

void TextFunction::add(Arguments arguments) {
  put('(');
  for (size_t i = 0; i < arguments.values.size(); ++i) {
    if (i > 0) put(", ");
    argument(arguments.values[i], i + 1 == arguments.values.size());
  }
  put(')');
}

void TextFunction::argument(ValueId value, bool /*is_last*/) { put(Term{value}); }

void TextFunction::operation(const Instruction& instruction, Level limit) {
  const Operands in = function_.operands_of(instruction);
  const uint32_t immediate = instruction.immediate;
  switch (instruction.op) {
    case Op::parameter: return put('p', immediate);
    case Op::constant:
    case Op::constant_pointer: return constant(text_.module().constants[immediate], limit);
    case Op::zero: return text_.write_zero(out_, instruction.type);
    case Op::variable: return in.empty() ? text_.write_zero(out_, instruction.type->element) : put(Term{in[0], limit});
    case Op::global: return put(text_.variable(immediate));
    case Op::filters_itself: return put(text_.flag(immediate));
    case Op::load: return put(Term{in[0], limit});
    case Op::part:
    case Op::part_pointer:
    case Op::element:
    case Op::element_pointer: return access(instruction);
    case Op::swizzle:
      put(Term{in[0], Level::postfix}, '.');
      for (uint32_t i = 0; i < instruction.type->count; ++i) put(component_names[immediate >> (2 * i) & 3U]);
      return;
    case Op::construct: return construct(instruction);
    // A bitcast comes here only between integers, where converting keeps the bits.
    case Op::bitcast:
    case Op::convert:
      return at(in[0]).type->scalar == instruction.type->scalar ? put(Term{in[0], limit})
                                                                : put(instruction.type, Arguments{in});
    case Op::scalar: return scalar_operation(instruction, limit);
    case Op::native: return native_operation(instruction, limit);
    case Op::call: return put(text_.function(immediate), Arguments{in});
    default: LIMN_UNREACHABLE();
  }
}

void TextFunction::constant(Constant value, Level limit) {
  const bool negative = !value.type->is_composite() && std::bit_cast<int64_t>(*value.scalars) < 0;
  const Group group(*this, negative ? Level::unary : Level::postfix, limit);
  text_.write_constant(out_, value);
}

void TextFunction::access(const Instruction& instruction) {
  const Operands in = function_.operands_of(instruction);
  const TypeRef base = at(in[0]).type;
  const TypeRef whole = base->is(TypeKind::pointer) ? base->element : base;
  put(Term{in[0], Level::postfix});
  if (in.size() == 2) {
    put('[', Term{in[1]}, ']');
  } else if (whole->is(TypeKind::structure)) {
    put('.', text_.member(whole, instruction.immediate));
  } else if (whole->is(TypeKind::vector)) {
    put('.', component_names[instruction.immediate]);
  } else {
    put('[', instruction.immediate, ']');
  }
  if (whole->is(TypeKind::array) && text_.wraps_elements(whole)) put('.', TextModule::wrapped_member);
}

void TextFunction::construct(const Instruction& instruction) {
  const Operands parts = function_.operands_of(instruction);
  const TypeRef type = instruction.type;
  if (!type->is(TypeKind::array) || !text_.wraps_elements(type)) {
    return put(type, Arguments{is_splat(function_, instruction) ? parts.first(1) : parts});
  }
  put(type, '(');
  for (size_t i = 0; i < parts.size(); ++i) put(i > 0 ? ", " : "", text_.wrapper(type), Arguments{parts.subspan(i, 1)});
  put(')');
}

std::optional<ValueId> TextFunction::splatted(ValueId value) const {
  if (!is_inlined(value, Op::construct) || !is_splat(function_, at(value))) return std::nullopt;
  return operands_of(value)[0];
}

std::optional<Constant> TextFunction::splatted_constant(ValueId value) const {
  if (at(value).op != Op::constant) return std::nullopt;
  const Constant whole = text_.module().constants[at(value).immediate];
  return TextModule::is_splat(whole) ? std::optional(whole.part(0)) : std::nullopt;
}

void TextFunction::narrowed(Term term) {
  if (const std::optional<Constant> number = splatted_constant(term.value)) return constant(*number, term.limit);
  put(Term{splatted(term.value).value_or(term.value), term.limit});
}

void TextFunction::logical_operation(ScalarOp op, Operands in, Level limit) {
  const bool chains = is_inlined(in[0], Op::scalar) && static_cast<ScalarOp>(at(in[0]).immediate) == op;
  const Group group(*this, Level::loose, limit);
  put(Term{in[0], chains ? Level::loose : Level::comparison}, op == ScalarOp::bit_and ? " && " : " || ",
      Term{in[1], Level::comparison});
}

void TextFunction::scalar_operation(const Instruction& instruction, Level limit) {
  const Operands in = function_.operands_of(instruction);
  const auto op = static_cast<ScalarOp>(instruction.immediate);
  const std::string_view symbol = info(op).spelling;
  if (op >= ScalarOp::abs) return put(symbol, Arguments{in});
  if (in.size() == 1) {
    const Group group(*this, Level::unary, limit);
    return put(symbol, Term{in[0], Level::postfix});
  }
  if (instruction.type == bool_type() && !info(op).gives_bool) return logical_operation(op, in, limit);
  if (op > ScalarOp::remainder) {
    const Group group(*this, info(op).gives_bool ? Level::comparison : Level::loose, limit);
    const Level operands = info(op).gives_bool ? Level::sum : Level::unary;
    return put(Term{in[0], operands}, ' ', symbol, ' ', Term{in[1], operands});
  }
  const bool is_sum = op <= ScalarOp::subtract;
  const Term left{in[0], is_sum ? Level::sum : Level::product};
  const Group group(*this, left.limit, limit);
  if (splatted(in[1]) || splatted_constant(in[1])) {
    put(left);
  } else {
    narrowed(left);
  }
  put(' ', symbol, ' ');
  narrowed({in[1], is_sum ? Level::product : Level::unary});
}

void TextFunction::native_operation(const Instruction& instruction, Level limit) {
  const Operands in = function_.operands_of(instruction);
  const auto native = static_cast<Native>(instruction.immediate);
  if (!is_between(native, Native::matrix_times_scalar, Native::matrix_times_matrix)) {
    return put(spelling(native), Arguments{in});
  }
  const Group group(*this, Level::product, limit);
  put(Term{in[0], Level::product}, " * ", Term{in[1], Level::unary});
}

}  // namespace limn::back
