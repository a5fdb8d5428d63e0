#include "compiler/back/bytecode_assembler.hpp"

#include <algorithm>
#include <optional>

#include "compiler/back/bytecode_lifetimes.hpp"

namespace limn::back {
namespace {

/// How far back a result can be redirected. It keeps the work linear.
constexpr size_t max_lookback = 32;
/// How much of the start of a loop is repeated at its end, to save a jump on each round.
constexpr uint32_t max_loop_test = 6;

/// An operand that may be either a register or a number is taken for a register, which errs on the safe side.
bool may_touch(const Instruction& instruction, uint32_t operand_words, Register first, uint32_t count) {
  const auto overlaps = [&](uint32_t operand, uint32_t words) {
    return operand < first + count && first < operand + words;
  };
  if (overlaps(instruction.a, instruction.words)) return true;
  if (is_access(instruction.op)) return overlaps(instruction.c, 1) || overlaps(instruction.d, 1);
  return overlaps(instruction.b, operand_words) || overlaps(instruction.c, operand_words) ||
         overlaps(instruction.d, operand_words);
}

/// How a product and the sum or difference that uses it become one instruction. `halt` says that they cannot.
struct Fusion {
  Opcode product;
  Opcode product_first;
  Opcode product_second;
};

std::optional<Fusion> fusion_of(const Instruction& sum) {
  using enum Opcode;
  const uint32_t width = sum.words - 2;
  switch (sum.op) {
    // This `fma` rounds the product too, so the result is the same.
    case add_f32: return Fusion{multiply_f32, fma_f32, fma_f32};
    case subtract_f32: return Fusion{multiply_f32, product_minus_f32, minus_product_f32};
    case add_i32: return Fusion{multiply_i32, plus_product_word, plus_product_word};
    case add_u32: return Fusion{multiply_u32, plus_product_word, plus_product_word};
    case add_vec2:
    case add_vec3:
    case add_vec4: return Fusion{multiply_number_vec2 + width, plus_scaled_vec2 + width, plus_scaled_vec2 + width};
    case subtract_vec2:
    case subtract_vec3:
    case subtract_vec4: return Fusion{multiply_number_vec2 + width, halt, minus_scaled_vec2 + width};
    default: return std::nullopt;
  }
}

/// How many of the moves carry one run of registers to another.
uint32_t run_length(std::span<const Move> moves, uint32_t limit) {
  uint32_t length = 1;
  while (length < std::min<size_t>(moves.size(), limit) && moves[length].to == moves[0].to + length &&
         moves[length].from == moves[0].from + length) {
    ++length;
  }
  return length;
}

/// The branch that is taken when a comparison holds.
std::optional<Instruction> as_branch(const Instruction& comparison) {
  const auto straight = [&](Opcode op) { return Instruction{.op = op, .a = comparison.b, .b = comparison.c}; };
  const auto swapped = [&](Opcode op) { return Instruction{.op = op, .a = comparison.c, .b = comparison.b}; };
  using enum Opcode;
  switch (comparison.op) {
    case equal_i32:
    case equal_u32:
    case equal_boolean: return straight(jump_equal);
    case not_equal_i32:
    case not_equal_u32:
    case not_equal_boolean: return straight(jump_not_equal);
    case equal_f32: return straight(jump_equal_f32);
    case not_equal_f32: return straight(jump_not_equal_f32);
    case less_i32: return straight(jump_less_i32);
    case less_u32: return straight(jump_less_u32);
    case less_f32: return straight(jump_less_f32);
    case greater_i32: return swapped(jump_less_i32);
    case greater_u32: return swapped(jump_less_u32);
    case greater_f32: return swapped(jump_less_f32);
    case less_equal_i32: return swapped(jump_not_less_i32);
    case less_equal_u32: return swapped(jump_not_less_u32);
    case less_equal_f32: return straight(jump_less_equal_f32);
    case greater_equal_i32: return straight(jump_not_less_i32);
    case greater_equal_u32: return straight(jump_not_less_u32);
    case greater_equal_f32: return swapped(jump_less_equal_f32);
    case less_f64: return straight(jump_less_f64);
    case greater_f64: return swapped(jump_less_f64);
    case less_equal_f64: return straight(jump_less_equal_f64);
    case greater_equal_f64: return swapped(jump_less_equal_f64);
    default: return std::nullopt;
  }
}

}  // namespace

Assembler::Assembler(Bytecode& bytecode) : code_(bytecode.code), spans_(bytecode.spans) {
  code_.reserve(256);
  spans_.reserve(256);
  recent_.reserve(64);
}

Instruction Assembler::take_last() {
  const Instruction last = code_.back();
  code_.pop_back();
  spans_.pop_back();
  recent_.pop_back();
  return last;
}

bool Assembler::last_computes(Register result, ir::ValueId user) const {
  return !recent_.empty() && recent_.back().last_use == user && code_.back().a == result;
}

void Assembler::compute_fused(const Instruction& instruction) {
  if (recent_.empty() || !(fuse_product(instruction) || fuse_dot(instruction))) compute(instruction);
}

bool Assembler::fuse_product(const Instruction& sum) {
  const bool first = last_computes(sum.b, now_);
  if (!first && !last_computes(sum.c, now_)) return false;
  const std::optional<Fusion> fusion = fusion_of(sum);
  const bool overlap = sum.b < sum.c + sum.words && sum.c < sum.b + sum.words;
  if (!fusion || code_.back().op != fusion->product || overlap) return false;
  const Opcode op = first ? fusion->product_first : fusion->product_second;
  if (op == Opcode::halt) return false;
  const Instruction product = take_last();
  compute({.op = op, .words = sum.words, .a = sum.a, .b = product.b, .c = product.c, .d = first ? sum.c : sum.b});
  return true;
}

/// Looks for a product of vectors whose lanes are added in order, with `sum` as the last addition.
bool Assembler::fuse_dot(const Instruction& sum) {
  constexpr uint32_t max_width = 4;
  const Instruction* addition = &sum;
  ir::ValueId adder = now_;
  for (uint32_t age = 1; age < max_width && age <= recent_.size() && addition->op == Opcode::add_f32; ++age) {
    const Instruction& before = code_[code_.size() - age];
    const Origin& origin = recent_[recent_.size() - age];
    if (before.a != addition->b || addition->c != sum.c - (age - 1)) return false;
    if (before.op == Opcode::multiply_vec2 + (age - 1) && origin.last_use == now_ && sum.c == before.a + age) {
      const Instruction product = before;
      for (uint32_t i = 0; i < age; ++i) take_last();
      compute({.op = Opcode::dot_vec2 + (age - 1), .a = sum.a, .b = product.b, .c = product.c, .d = product.c},
              product.words);
      return true;
    }
    if (origin.last_use != adder) return false;
    addition = &before;
    adder = origin.id;
  }
  return false;
}

/// Has the instruction that computes the source of `moves[first]` write to the destination instead, if that is safe.
void Assembler::redirect(std::span<Move> moves, size_t first, std::span<const Register> kept) {
  const auto [to, from] = moves[first];
  const size_t reach = std::min(recent_.size(), max_lookback);
  size_t age = 1;
  while (age <= reach && code_[code_.size() - age].a != from) ++age;
  if (age > reach || recent_[recent_.size() - age].last_use != now_) return;

  Instruction& producer = code_[code_.size() - age];
  const uint32_t words = producer.words;
  const auto is_produced = [&, from = from](Register each) { return each - from < words; };
  if (run_length(moves.subspan(first), words) != words || std::ranges::any_of(kept, is_produced)) return;
  for (size_t newer = 1; newer < age; ++newer) {
    const Instruction& later = code_[code_.size() - newer];
    const uint32_t operand_words = recent_[recent_.size() - newer].operand_words;
    if (may_touch(later, operand_words, from, words) || may_touch(later, operand_words, to, words)) return;
  }
  producer.a = to;
  recent_[recent_.size() - age].last_use = never;
  for (Move& each : moves) {
    if (is_produced(each.from)) each.from += to - from;
  }
}

void Assembler::move(std::span<Move> moves, std::span<const Register> kept) {
  for (size_t i = 0; i < moves.size(); ++i) {
    if (moves[i].to != moves[i].from) redirect(moves, i, kept);
  }
  while (!moves.empty()) {
    const auto [to, from] = moves.front();
    const uint32_t words = run_length(moves, max_lanes);
    moves = moves.subspan(words);
    if (to == from) continue;
    if (words > 2) {
      emit({.op = Opcode::move_many, .words = static_cast<uint8_t>(words), .a = to, .b = from});
    } else if (words == 2) {
      emit({.op = Opcode::move_pair, .a = to, .b = from, .c = to + 1, .d = from + 1});
    } else if (!recent_.empty() && code_.back().op == Opcode::move) {
      const Instruction last = take_last();
      emit({.op = Opcode::move_pair, .a = last.a, .b = last.b, .c = to, .d = from});
    } else {
      emit({.op = Opcode::move, .a = to, .b = from});
    }
  }
}

void Assembler::leave() {
  if (recent_.empty() || code_.back().op != Opcode::move) return act({.op = Opcode::leave});
  code_.back().op = Opcode::move_and_leave;
  forget();
}

Label Assembler::make_label() {
  labels_.push_back(0);
  return static_cast<Label>(labels_.size() - 1);
}

void Assembler::bind(Label label) {
  labels_[static_cast<uint32_t>(label)] = position();
  forget();
}

void Assembler::jump_if_equal(Register left, Register right, Label target) {
  act({.op = Opcode::jump_equal, .a = left, .b = right, .c = static_cast<uint32_t>(target)});
}

uint32_t Assembler::branch(Register condition, bool sense) {
  ir::ValueId user = now_;
  while (last_computes(condition, user) && code_.back().op == Opcode::logical_not_boolean) {
    user = recent_.back().id;
    condition = take_last().b;
    sense = !sense;
  }
  Instruction test{.op = Opcode::jump_if, .a = condition};
  if (const std::optional<Instruction> fused =
          last_computes(condition, user) ? as_branch(code_.back()) : std::nullopt) {
    take_last();
    test = *fused;
  }
  if (!sense) test.op = opposite(test.op);
  act(test);
  return position() - 1;
}

void Assembler::fuse_count(Instruction& test) {
  if (recent_.empty() || code_.back().a != code_.back().b) return;
  const auto fuses = [&](Opcode add, Opcode branch, Register counter) {
    return code_.back().op == add && test.op == branch && code_.back().a == counter;
  };
  if (fuses(Opcode::add_i32, Opcode::jump_less_i32, test.a)) {
    test = {.op = Opcode::count_i32, .a = test.a, .b = test.b, .c = test.c, .d = take_last().c};
  } else if (fuses(Opcode::add_u32, Opcode::jump_less_u32, test.a)) {
    test = {.op = Opcode::count_u32, .a = test.a, .b = test.b, .c = test.c, .d = take_last().c};
  } else if (fuses(Opcode::add_i32, Opcode::jump_not_less_i32, test.b)) {
    test = {.op = Opcode::count_through_i32, .a = test.b, .b = test.a, .c = test.c, .d = take_last().c};
  }
}

void Assembler::repeat(Label top, Label exit) {
  const uint32_t start = labels_[static_cast<uint32_t>(top)];
  const uint32_t limit = std::min(position(), start + max_loop_test);
  uint32_t at = start;
  while (at < limit && !has_target(code_[at].op)) ++at;
  if (at == limit || !is_branch(code_[at].op) || code_[at].c != static_cast<uint32_t>(exit)) return jump(top);

  const Span loop = span;
  for (uint32_t i = start; i < at; ++i) {
    span = spans_[i];
    act(Instruction(code_[i]));
  }
  span = loop;
  Instruction test = code_[at];
  test.op = opposite(test.op);
  test.c = static_cast<uint32_t>(make_label());
  labels_.back() = at + 1;
  fuse_count(test);
  act(test);
}

void Assembler::finish(uint32_t entry) {
  for (uint32_t at = entry; at < position(); ++at) {
    if (has_target(code_[at].op)) code_[at].c = labels_[code_[at].c] - at;
  }
  labels_.clear();
  forget();
}

}  // namespace limn::back
