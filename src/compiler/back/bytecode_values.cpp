#include "base/check.hpp"
#include "compiler/back/bytecode_writer.hpp"

namespace limn::back {
namespace {

using ir::Op;
using ir::ValueId;

constexpr Location zeros{.space = Space::zeros};

Location in_memory(uint32_t address) { return {.space = Space::memory, .offset = address}; }

}  // namespace

void FunctionWriter::define(const Lanes& lanes) {
  values_[now_].first_lane = static_cast<uint32_t>(lanes_.size());
  for (const Register lane : lanes) lanes_.push_back(lane);
}

/// For a location that does not change while the value is needed.
void FunctionWriter::define_contents(const Location& location) {
  const uint32_t words = type_of(now_)->words;
  if (words > max_lanes) return define(location);
  define(frame_.read(location, words));
}

void FunctionWriter::define_pointer(const Location& location) {
  if (!lifetimes_.is_used(now_)) frame_.check(location);
  define(location);
}

Lanes FunctionWriter::lanes_of(ValueId value) {
  const Value& held = values_[value];
  const uint32_t words = type_of(value)->words;
  if (held.first_lane == no_lanes) return frame_.read(held.location, words);
  Lanes lanes;
  for (uint32_t i = 0; i < words; ++i) lanes.push_back(lanes_[held.first_lane + i]);
  return lanes;
}

Index FunctionWriter::index_of(ValueId value) {
  return {register_of(value), type_of(value)->scalar == ScalarKind::i32 ? IndexKind::i32 : IndexKind::u32};
}

/// The first of a row of registers that holds the value.
Register FunctionWriter::row_of(ValueId value, Register kept) {
  const uint32_t words = type_of(value)->words;
  if (words <= max_lanes) return frame_.gather(lanes_of(value), std::span(&kept, 1));
  if (values_[value].location.is_registers()) return values_[value].location.offset;
  const Register first = frame_.allocate(words);
  store(Location::of_register(first), value);
  return first;
}

void FunctionWriter::store(const Location& to, ValueId value) {
  const uint32_t words = type_of(value)->words;
  if (words > max_lanes) return frame_.copy(to, values_[value].location, words);
  frame_.write(to, lanes_of(value));
}

/// Puts values end to end in registers that hold none of them.
void FunctionWriter::lay_out(Register first, Operands values) {
  moves_.clear();
  for (const ValueId value : values) {
    const ir::TypeRef type = type_of(value);
    if (type->is(ir::TypeKind::pointer)) {
      frame_.point(first, values_[value].location);
    } else if (type->words > max_lanes) {
      store(Location::of_register(first), value);
    } else {
      Register to = first;
      for (const Register lane : lanes_of(value)) moves_.push_back({to++, lane});
    }
    first += type->words;
  }
  assembler_.move(moves_);
}

void FunctionWriter::write_constant(ir::Constant constant) {
  const uint32_t words = constant.type->words;
  // An array is there to be indexed, which needs its words in a row.
  if (words > max_lanes || constant.type->is(ir::TypeKind::array)) {
    return define(in_memory(linker_.table(constant, assembler_.span)));
  }
  std::array<Word, max_lanes> contents;
  constant.write(contents.data());
  // Arithmetic on a vector wants it in a row, or else as one number. So does that on an f64.
  if (const std::span all = std::span(contents).first(words);
      constant.type->holds(ScalarKind::f64) ||
      (constant.type->is(ir::TypeKind::vector) && std::ranges::count(all, all[0]) != words)) {
    return define(Lanes::row(frame_.constant_row(all), words));
  }
  Lanes lanes;
  for (const Word word : std::span(contents).first(words)) lanes.push_back(frame_.constant(word));
  define(lanes);
}

void FunctionWriter::write_variable(ir::TypeRef type, Operands operands) {
  const Location location = Location::of_register(frame_.allocate(type->words));
  define(location);
  if (!operands.empty()) return store(location, operands[0]);
  if (type->words > max_lanes) return frame_.copy(location, zeros, type->words);
  frame_.write(location, frame_.read(zeros, type->words));
}

void FunctionWriter::write_load(const Location& from, uint32_t words) {
  if (lifetimes_.is_stable(now_)) return define_contents(from);
  if (words <= max_lanes) {
    const Lanes lanes = frame_.read(from, words);
    return define(from.is_registers() ? frame_.copy_of(lanes) : lanes);
  }
  const Location copy = Location::of_register(frame_.allocate(words));
  frame_.copy(copy, from, words);
  define(copy);
}

void FunctionWriter::write_part(ValueId whole, uint32_t index) {
  const Value& held = values_[whole];
  const uint32_t word = type_of(whole)->part_word(index);
  if (held.first_lane == no_lanes) return define_contents(held.location + word);
  values_[now_].first_lane = held.first_lane + word;
}

void FunctionWriter::write_element(ValueId whole, Index index) {
  const ir::TypeRef type = type_of(whole);
  if (const std::optional<Word> known = frame_.constant_in(index.value); known && *known < type->count) {
    return write_part(whole, *known);
  }
  if (!lifetimes_.is_used(now_)) return frame_.check(frame_.element(zeros, type, index));
  const Value& held = values_[whole];
  const Location array =
      held.first_lane == no_lanes ? held.location : Location::of_register(row_of(whole, index.value));
  define_contents(frame_.element(array, type, index));
}

void FunctionWriter::write_swizzle(ValueId vector, uint32_t pattern) {
  const Lanes all = lanes_of(vector);
  const uint32_t words = type_of(vector)->element->words;
  Lanes picked;
  for (; picked.size() < type_of(now_)->words; pattern >>= 2U) {
    for (uint32_t word = 0; word < words; ++word) picked.push_back(all[(pattern & 3U) * words + word]);
  }
  define(picked);
}

void FunctionWriter::write_construct(Operands parts) {
  const uint32_t words = type_of(now_)->words;
  if (words > max_lanes) {
    const Register first = frame_.allocate(words);
    lay_out(first, parts);
    return define(Location::of_register(first));
  }
  Lanes lanes;
  for (const ValueId part : parts) {
    for (const Register lane : lanes_of(part)) lanes.push_back(lane);
  }
  define(lanes);
}

void FunctionWriter::write_new_list(ir::TypeRef element, Register first, uint32_t words) {
  const Opcode op = element->holds_references ? Opcode::list_of_references_new : Opcode::list_new;
  const Register list = frame_.allocate(1);
  assembler_.act({.op = op, .a = list, .b = first, .c = words, .d = list});
  define(Lanes::row(list, 1));
}

void FunctionWriter::write_value(const ir::Instruction& instruction, Operands operands) {
  const ir::TypeRef type = instruction.type;
  const uint32_t immediate = instruction.immediate;
  const auto target = [&] { return values_[operands[0]].location; };
  const auto element = [&] { return type_of(operands[0])->element; };
  switch (instruction.op) {
    case Op::parameter: {
      const Register first = parameters_[immediate];
      if (!type->is(ir::TypeKind::pointer)) return define_contents(Location::of_register(first));
      return define(Location{.space = Space::pointer, .index = first + 1, .bound = first});
    }
    case Op::constant: return write_constant(module_.constants[immediate]);
    case Op::string: return define_contents(in_memory(linker_.string(immediate, instruction.span)));
    case Op::zero: return define_contents(zeros);
    case Op::variable: return write_variable(type->element, operands);
    case Op::global: return define(in_memory(linker_.global(immediate)));
    case Op::load: return write_load(target(), type->words);
    case Op::store: return store(target(), operands[1]);
    case Op::part_pointer: return define(target() + element()->part_word(immediate));
    case Op::element_pointer: return define_pointer(frame_.element(target(), element(), index_of(operands[1])));
    case Op::part: return write_part(operands[0], immediate);
    case Op::element: return write_element(operands[0], index_of(operands[1]));
    case Op::swizzle: return write_swizzle(operands[0], immediate);
    case Op::construct: return write_construct(operands);
    case Op::scalar: return write_operation(static_cast<ScalarOp>(immediate), operands);
    case Op::select: return write_select(operands);
    case Op::convert: return write_conversion(operands[0], type->scalar);
    case Op::bitcast: return define(lanes_of(operands[0]));
    case Op::list_new: return write_new_list(type->element, 0, 0);
    case Op::box_new: return write_new_list(type->element, row_of(operands[0], no_register), type->element->words);
    case Op::box_pointer: return define_pointer(frame_.box_contents(register_of(operands[0])));
    case Op::list_pointer:
      return define_pointer(frame_.list_element(register_of(operands[0]), element(), index_of(operands[1])));
    case Op::list_length: {
      const Register length = frame_.allocate(1);
      assembler_.compute(
          {.op = Opcode::list_length, .a = length, .b = element()->words, .d = register_of(operands[0])});
      return define(Lanes::row(length, 1));
    }
    case Op::list_push: {
      const Register list = register_of(operands[0]);
      const Register first = row_of(operands[1], list);
      return assembler_.act({.op = Opcode::list_push, .a = list, .b = first, .c = element()->words, .d = frame_.top()});
    }
    case Op::list_resize: {
      const auto [length, kind] = index_of(operands[1]);
      assembler_.act({Opcode::list_resize, 1, kind, register_of(operands[0]), length, element()->words, frame_.top()});
      return define(Lanes::row(frame_.constant(element()->holds_lists ? 0 : 1), 1));
    }
    default: LIMN_UNREACHABLE();
  }
}

}  // namespace limn::back
