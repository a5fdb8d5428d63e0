#include "compiler/back/bytecode_frame.hpp"

#include <utility>

namespace limn::back {
namespace {

/// No machine has a stack this large, so such a frame is never entered; stopping here keeps sums from wrapping.
constexpr uint32_t max_frame_words = 1U << 30U;
/// How many of the latest constants are searched for an equal one.
constexpr size_t max_constant_search = 32;

/// Gives the instructions made during its life the span of a location, if that has one.
class ShownAt {
 public:
  ShownAt(Assembler& assembler, const Location& location) : assembler_(assembler), outer_(assembler.span) {
    if (location.span.start != 0) assembler.span = location.span;
  }
  ~ShownAt() { assembler_.span = outer_; }

 private:
  Assembler& assembler_;
  Span outer_;
};

Opcode first_access_opcode(const Location& location) {
  switch (location.space) {
    case Space::frame: return Opcode::load_frame_1;
    case Space::list: return Opcode::load_list_1;
    case Space::pointer: return Opcode::load_pointer_1;
    default: return location.index == no_register ? Opcode::load_static_1 : Opcode::load_memory_1;
  }
}

}  // namespace

void Frame::reset(uint32_t interface_words, uint32_t constant_words) {
  constants_.clear();
  zero_ = no_register;
  top_ = size_ = 0;
  allocate(interface_words);
  first_constant_ = allocate(constant_words);
}

Register Frame::allocate(uint32_t words) {
  const Register first = std::exchange(top_, std::min(top_ + words, max_frame_words));
  size_ = std::max(size_, top_);
  return first;
}

Register Frame::constant(Word value) {
  if (value == 0 && zero_ != no_register) return zero_;
  const auto recent = constants_.end() - std::min(constants_.size(), max_constant_search);
  const auto position = static_cast<uint32_t>(std::find(recent, constants_.end(), value) - constants_.begin());
  if (position == constants_.size()) constants_.push_back(value);
  if (value == 0) zero_ = first_constant_ + position;
  return first_constant_ + position;
}

Register Frame::constant_row(std::span<const Word> words) {
  const auto recent = constants_.end() - std::min(constants_.size(), max_constant_search);
  const auto position =
      static_cast<uint32_t>(std::search(recent, constants_.end(), words.begin(), words.end()) - constants_.begin());
  if (position == constants_.size()) constants_.insert(constants_.end(), words.begin(), words.end());
  return first_constant_ + position;
}

std::optional<Word> Frame::constant_in(Register lane) const {
  if (lane - first_constant_ >= constants_.size()) return std::nullopt;
  return constants_[lane - first_constant_];
}

Register Frame::compute(Instruction instruction) {
  instruction.a = allocate(instruction.words);
  assembler_.compute(instruction);
  return instruction.a;
}

Location Frame::element(Location array, ir::TypeRef type, Index index) {
  const uint32_t stride = type->element->words;
  if (const std::optional<Word> known = constant_in(index.value); known && *known < type->count) {
    return array + *known * stride;
  }
  if (array.index == no_register && array.space != Space::zeros) {
    return {array.space, index.kind, array.offset, index.value, stride, type->count, assembler_.span};
  }
  array = settled(array);
  const Register offset =
      compute({.op = Opcode::index, .index = index.kind, .c = index.value, .d = type->count, .stride = stride});
  const bool adds = array.index != no_register && constant_in(array.index) != 0;
  array.index = adds ? compute({.op = Opcode::add_u32, .b = array.index, .c = offset}) : offset;
  return array;
}

Location Frame::list_element(Register list, ir::TypeRef type, Index index) {
  return {Space::list, index.kind, 0, index.value, type->words, list, assembler_.span};
}

Location Frame::box_contents(Register box) {
  return {Space::list, IndexKind::offset, 0, constant(0), 1, box, assembler_.span};
}

/// Checks the program's index, if the location has one, and turns it into a count of words.
Location Frame::settled(Location location) {
  if (location.unchecked == IndexKind::offset) return location;
  const ShownAt shown(assembler_, location);
  location.index = compute({.op = location.space == Space::list ? Opcode::list_index : Opcode::index,
                            .index = std::exchange(location.unchecked, IndexKind::offset),
                            .c = location.index,
                            .d = location.bound,
                            .stride = std::exchange(location.stride, 1)});
  if (location.space != Space::list) location.bound = UINT32_MAX;
  return location;
}

void Frame::check(const Location& location) {
  if (location.unchecked != IndexKind::offset) {
    settled(location);
  } else if (location.space == Space::list) {
    const ShownAt shown(assembler_, location);
    assembler_.emit({.op = Opcode::check_reference, .d = location.bound});
  }
}

Instruction Frame::access(const Location& location, bool stores, Register first, uint32_t words) {
  // An index into the frame can reach registers that the instruction does not name.
  if (location.space == Space::frame) assembler_.forget();
  const bool indexed = location.index != no_register;
  return {.op = first_access_opcode(location) + ((stores ? access_sizes : 0) + std::min(words, access_sizes) - 1),
          .words = static_cast<uint8_t>(words),
          .index = location.unchecked,
          .a = first,
          .b = location.offset,
          .c = indexed ? location.index : 0,
          .d = indexed ? location.bound : 0,
          .stride = location.stride};
}

Lanes Frame::read(const Location& from, uint32_t words) {
  if (from.is_registers() || words == 0) return Lanes::row(from.offset, words);
  if (from.space == Space::zeros) {
    Lanes zeros;
    while (zeros.size() < words) zeros.push_back(constant(0));
    return zeros;
  }
  const ShownAt shown(assembler_, from);
  return Lanes::row(compute(access(from, false, 0, words)), words);
}

Lanes Frame::copy_of(const Lanes& row) {
  const auto words = static_cast<uint8_t>(row.size());
  if (words == 0) return row;
  return Lanes::row(compute({.op = words > 1 ? Opcode::move_many : Opcode::move, .words = words, .b = row[0]}), words);
}

void Frame::assign(Register first, const Lanes& lanes, std::span<const Register> kept) {
  std::array<Move, max_lanes> moves;
  for (uint32_t i = 0; i < lanes.size(); ++i) {
    // As in `v = v.yx`, a source may be overwritten before it is read.
    const bool at_risk = lanes[i] - first < lanes.size() && lanes[i] != first + i;
    moves[i] = {first + i, at_risk ? compute({.op = Opcode::move, .b = lanes[i]}) : lanes[i]};
  }
  assembler_.move(std::span(moves).first(lanes.size()), kept);
}

Register Frame::gather(const Lanes& lanes, std::span<const Register> kept) {
  if (lanes.size() > 0 && lanes.steps_by(1)) return lanes[0];
  const Register first = allocate(lanes.size());
  assign(first, lanes, kept);
  return first;
}

void Frame::write(const Location& to, const Lanes& lanes) {
  if (lanes.size() == 0) return;
  if (to.is_registers()) return assign(to.offset, lanes, {});
  const Register first = gather(lanes, std::array{to.index, to.bound});
  const ShownAt shown(assembler_, to);
  assembler_.emit(access(to, true, first, lanes.size()));
  if (to.space == Space::frame) assembler_.forget();
}

void Frame::point(Register to, const Location& location) {
  if (location.unchecked == IndexKind::offset) check(location);
  const Location target = settled(location);
  assembler_.emit(target.may_be_in_list() ? Instruction{.op = Opcode::move, .a = to, .b = target.bound}
                                          : Instruction{.op = Opcode::set, .a = to, .b = 0});
  assembler_.emit({.op = target.space == Space::frame ? Opcode::frame_address : Opcode::offset,
                   .a = to + 1,
                   .b = target.offset,
                   .c = target.index == no_register ? constant(0) : target.index});
}

Register Frame::pointer_to(const Location& target) {
  const Register pointer = allocate(2);
  point(pointer, target);
  return pointer;
}

void Frame::copy(const Location& to, const Location& from, uint32_t words) {
  const Register target = pointer_to(to);
  if (from.space == Space::zeros) return assembler_.act({.op = Opcode::clear, .a = target, .c = words});
  assembler_.act({.op = Opcode::copy, .a = target, .b = pointer_to(from), .c = words});
}

}  // namespace limn::back
