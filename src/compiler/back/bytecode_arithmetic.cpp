#include "compiler/back/bytecode_writer.hpp"

namespace limn::back {
namespace {

using ir::ValueId;

/// The kind whose instructions serve this one.
constexpr ScalarKind computed_as(ScalarKind kind) { return kind == ScalarKind::f16 ? ScalarKind::f32 : kind; }

constexpr uint8_t words_in(ScalarKind kind) { return kind == ScalarKind::f64 ? 2 : 1; }

Opcode scalar_opcode(ScalarOp op, ScalarKind kind) {
  static constexpr auto opcodes = [] {
    std::array<std::array<Opcode, static_cast<size_t>(ScalarKind::f64) + 1>, 96> table{};
#define LIMN_ENTRY(kind, name) \
  table.at(static_cast<size_t>(ScalarOp::name)).at(static_cast<size_t>(ScalarKind::kind)) = Opcode::name##_##kind;
#define LIMN_ROW(name, spelling, operands, kinds, ...) LIMN_FOR_##kinds(LIMN_ENTRY, name)
    LIMN_SCALAR_OPS(LIMN_ROW)
#undef LIMN_ROW
#undef LIMN_ENTRY
    return table;
  }();
  return opcodes[static_cast<size_t>(op)][static_cast<size_t>(computed_as(kind))];
}

/// Between kinds that have instructions of their own, and to anything but a bool. None if the bits stay as they are.
std::optional<Opcode> conversion_opcode(ScalarKind from, ScalarKind to) {
  using enum ScalarKind;
  using enum Opcode;
  if (from == to) return std::nullopt;
  if (to == f64) return from == f32 ? f32_to_f64 : from == i32 ? i32_to_f64 : u32_to_f64;
  if (to == f32) return from == f64 ? f64_to_f32 : from == i32 ? i32_to_f32 : u32_to_f32;
  if (from == f64) return to == i32 ? f64_to_i32 : f64_to_u32;
  if (from == f32) return to == i32 ? f32_to_i32 : f32_to_u32;
  return std::nullopt;
}

}  // namespace

/// The first of two registers in a row that hold these two.
Register FunctionWriter::pair_of(Register low, Register high) {
  if (high == low + 1) return low;
  const Register pair = frame_.allocate(2);
  assembler_.emit({.op = Opcode::move_pair, .a = pair, .b = low, .c = pair + 1, .d = high});
  return pair;
}

/// One instruction for each number, which takes `from_words` in the operands and `to_words` in the result.
Lanes FunctionWriter::compute_each(Opcode op, std::span<const Lanes> operands, uint8_t from_words, uint8_t to_words) {
  const uint32_t count = operands[0].size() / from_words;
  const Register first = frame_.allocate(count * to_words);
  for (uint32_t i = 0; i < count; ++i) {
    const auto operand = [&](size_t which) {
      return from_words == 1 ? operands[which][i] : pair_of(operands[which][2 * i], operands[which][2 * i + 1]);
    };
    const Register b = operand(0);
    const Register c = operands.size() > 1 ? operand(1) : b;
    const Register d = operands.size() > 2 ? operand(2) : c;
    assembler_.compute({.op = op, .words = to_words, .a = first + i * to_words, .b = b, .c = c, .d = d}, from_words);
  }
  return Lanes::row(first, count * to_words);
}

void FunctionWriter::define_rounded(const Lanes& lanes) {
  define(type_of(now_)->scalar == ScalarKind::f16 ? compute_each(Opcode::quantize_f32, {&lanes, 1}) : lanes);
}

/// Uses one instruction for all lanes, if there is one for the operation and the operands lie as it needs.
bool FunctionWriter::write_vector_arithmetic(ScalarOp op, const Lanes& left, const Lanes& right) {
  // Each operator has three opcodes for two vectors, then three for a vector and a number.
  const auto write_as = [&](bool by_number, Register b, Register c) {
    const auto words = static_cast<uint8_t>(left.size());
    const Opcode opcode = Opcode::add_vec2 + (6 * static_cast<uint32_t>(op) + (by_number ? 3 : 0) + words - 2);
    const Register first = frame_.allocate(words);
    assembler_.compute_fused({.op = opcode, .words = words, .a = first, .b = b, .c = c, .d = c});
    define(Lanes::row(first, words));
    return true;
  };
  static_assert(Opcode::add_vec2 + 6 * static_cast<uint32_t>(ScalarOp::divide) == Opcode::divide_vec2);
  if (op > ScalarOp::divide) return false;
  if (left.steps_by(1) && right.steps_by(1)) return write_as(false, left[0], right[0]);
  if (left.steps_by(1) && right.steps_by(0)) return write_as(true, left[0], right[0]);
  const bool commutes = op == ScalarOp::add || op == ScalarOp::multiply;
  return commutes && left.steps_by(0) && right.steps_by(1) && write_as(true, right[0], left[0]);
}

void FunctionWriter::write_operation(ScalarOp op, Operands operands) {
  std::array<Lanes, 3> all;
  const std::span<Lanes> lanes = std::span(all).first(operands.size());
  for (size_t i = 0; i < lanes.size(); ++i) lanes[i] = lanes_of(operands[i]);
  const ScalarKind kind = type_of(operands[0])->scalar;
  if (lanes[0].size() == 1 && kind != ScalarKind::f16 && (op == ScalarOp::add || op == ScalarOp::subtract)) {
    const Register sum = frame_.allocate(1);
    assembler_.compute_fused(
        {.op = scalar_opcode(op, kind), .a = sum, .b = lanes[0][0], .c = lanes[1][0], .d = lanes[1][0]});
    return define(Lanes::row(sum, 1));
  }
  const bool on_float_vectors = kind == ScalarKind::f32 && lanes[0].size() > 1 && lanes.size() == 2;
  if (on_float_vectors && write_vector_arithmetic(op, lanes[0], lanes[1])) return;
  define_rounded(compute_each(scalar_opcode(op, kind), lanes, words_in(kind), words_in(type_of(now_)->scalar)));
}

void FunctionWriter::write_select(Operands operands) {
  std::array lanes{lanes_of(operands[0]), lanes_of(operands[1]), Lanes()};
  for (const Register condition : lanes_of(operands[2])) {
    for (uint32_t word = 0; word < words_in(type_of(now_)->scalar); ++word) lanes[2].push_back(condition);
  }
  define(compute_each(Opcode::select, lanes));
}

void FunctionWriter::write_conversion(ValueId value, ScalarKind to) {
  using enum ScalarKind;
  const ScalarKind from = type_of(value)->scalar;
  const std::array lanes{lanes_of(value)};
  if (from == to) return define(lanes[0]);
  if (to == boolean) {
    const std::array both{lanes[0], frame_.read({.space = Space::zeros}, lanes[0].size())};
    return define(compute_each(scalar_opcode(ScalarOp::not_equal, from), both, words_in(from)));
  }
  // By way of f32, this would round twice.
  if (from == f64 && to == f16) return define(compute_each(Opcode::f64_to_f16, lanes, words_in(from)));
  const std::optional<Opcode> op = conversion_opcode(computed_as(from), computed_as(to));
  define_rounded(op ? compute_each(*op, lanes, words_in(from), words_in(to)) : lanes[0]);
}

}  // namespace limn::back
