#include <fmt/format.h>

#include <algorithm>

#include "base/check.hpp"
#include "compiler/back/js/function.hpp"
#include "compiler/back/js/operations.hpp"

namespace limn::back::js {
namespace {

using ir::Op;
using ir::TypeRef;
using ir::ValueId;

/// Operand 1 is the start, if there is one.
std::string sum_pattern(bool has_start, const std::string& members, uint32_t fixed) {
  std::string sum = (has_start ? " + #1" : "") + members;
  if (fixed != 0 || sum.empty()) sum += fmt::format(" + {}", fixed);
  return sum.substr(3);
}

}  // namespace

auto FunctionWriter::write_value(const ir::Instruction& instruction, Operands operands) -> Held {
  const TypeRef type = instruction.type;
  const uint32_t immediate = instruction.immediate;
  Held held;
  switch (instruction.op) {
    case Op::parameter: return arguments_[immediate];
    case Op::constant: return write_constant(unit_.module.constants[immediate]);
    case Op::string: return {{listing_.word(quoted(unit_.module.strings[immediate]))}};
    case Op::zero: return write_zero(type);
    case Op::variable: return write_variable(type->element, operands);
    case Op::global:
      for (const std::string& name : unit_.global(immediate).names) held.lanes.push_back(listing_.word(name));
      return unit_.global(immediate).in_array ? Held{.location = {{held.lanes[0]}}} : held;
    case Op::load: return write_load(values_[operands[0]], type);
    case Op::part_pointer: return part_of(values_[operands[0]], type_of(operands[0])->element, immediate);
    case Op::part: return contents(part_of(values_[operands[0]], type_of(operands[0]), immediate), type);
    case Op::element_pointer: return write_element(instruction, operands);
    case Op::element: return contents(write_element(instruction, operands), type);
    case Op::swizzle:
      for (uint32_t i = 0; i < type->count; ++i)
        held.lanes.push_back(values_[operands[0]].lanes[immediate >> 2 * i & 3U]);
      return held;
    case Op::construct: return write_construct(type, operands);
    case Op::scalar:
      return each_lane(operation_pattern(static_cast<ScalarOp>(immediate), type_of(operands[0])->scalar), operands);
    case Op::select: return each_lane("$2 ? #1 : #0", operands);
    case Op::convert: return each_lane(conversion_pattern(type_of(operands[0])->scalar, type->scalar), operands);
    case Op::bitcast: return write_bitcast(operands[0], type);
    case Op::call: return write_call(instruction, operands);
    default: return write_heap(instruction, operands);
  }
}

auto FunctionWriter::write_constant(ir::Constant constant) -> Held {
  if (!is_small(constant.type)) return {.location = {{listing_.word(unit_.table(filled_array(constant)))}}};
  Held held;
  for (const Lane& each : lanes_of(constant.type))
    held.lanes.push_back(listing_.word(literal(each.kind, constant.scalars[held.lanes.size()])));
  return held;
}

auto FunctionWriter::write_zero(TypeRef type) -> Held {
  if (!is_small(type)) return {.location = {{listing_.word(unit_.table(zeroed_array(type)))}}};
  Held held;
  for (const Lane& each : lanes_of(type)) held.lanes.push_back(listing_.word(zero_literal(each.kind)));
  return held;
}

auto FunctionWriter::write_variable(TypeRef type, Operands first) -> Held {
  if (first.empty() && !is_small(type)) {
    const Location location = scratch(type);
    statement(fmt::format("zeroLanes(#0, 0, {}, \"{}\")", type->numbers, letters_of(type)), {location.array},
              cell::arrays);
    return {.location = location};
  }
  Held held = first.empty() ? write_zero(type) : values_[first[0]];
  if (held.location || reached_.addressed.contains(now_)) {
    Held variable{.location = scratch(type)};
    store(variable, type, held);
    return variable;
  }
  for (Term& each : held.lanes) each = listing_.add({Role::variable, "#0", {each}});
  return held;
}

auto FunctionWriter::write_load(const Held& pointer, TypeRef type) -> Held {
  if (!pointer.location) {
    Held held;
    for (const Term variable : pointer.lanes) held.lanes.push_back(value("$0", {variable}, variable));
    return held;
  }
  if (is_small(type) || is_stable(now_)) return contents(pointer, type);
  Held copy{.location = scratch(type)};
  store(copy, type, pointer);
  return copy;
}

/// Whether no array is written while a large value that is loaded, or any large part of it, is needed.
bool FunctionWriter::is_stable(ValueId load) const {
  std::set<ValueId> views{load};
  std::vector<ValueId> loops;  // Those that have opened since, and not closed.
  ValueId last_use = load;
  for (ValueId id = load + 1; id < function_.code.size(); ++id) {
    const Op op = function_.code[id].op;
    if (op == Op::loop_block) loops.push_back(next_marker(next_marker(id)));
    if (!loops.empty() && loops.back() == id) loops.pop_back();
    if (std::ranges::none_of(operands_of(id), [&](ValueId used) { return views.contains(used); })) continue;
    last_use = loops.empty() ? id : loops.front();
    if ((op == Op::part || op == Op::element) && !is_small(type_of(id))) views.insert(id);
  }
  const auto writes_array = [&](const ir::Instruction& each) {
    if (each.op == Op::call) {
      const auto callee = unit_.reach.functions.find(each.immediate);
      return callee == unit_.reach.functions.end() ? reached_.suspends : callee->second.writes;
    }
    if (each.op != Op::store) return each.op == Op::list_push || each.op == Op::list_resize;
    if (&each == &function_.code[last_use]) return false;
    const ValueId root = function_.root_of(function_.operands_of(each)[0]);
    return function_.code[root].op != Op::variable || root == function_.root_of(operands_of(load)[0]);
  };
  return std::ranges::none_of(std::span(function_.code).subspan(load, last_use + 1 - load), writes_array);
}

auto FunctionWriter::part_of(const Held& whole, TypeRef type, uint32_t index) -> Held {
  if (!whole.location) {
    const auto first = whole.lanes.begin() + type->part_number(index);
    return {Terms(first, first + type->part(index)->numbers)};
  }
  Location part = *whole.location;
  if (type->is(ir::TypeKind::structure)) {
    part.members += " + " + unit_.member(type, index);
  } else {
    part.fixed += type->part_number(index);
  }
  return {.location = part};
}

/// Reads a small value out of its array.
auto FunctionWriter::contents(const Held& held, TypeRef type) -> Held {
  if (!held.location || !is_small(type)) return held;
  if (!type->is_composite()) {
    const auto& [array, start, members, fixed] = *held.location;
    const std::string pattern = fmt::format("$0[{}]{}", sum_pattern(start.has_value(), members, fixed),
                                            kind_of(type) == LaneKind::boolean ? " !== 0" : "");
    return {{value(pattern, {array, start.value_or(array)}, cell::arrays)}};
  }
  Held all;
  for (uint32_t i = 0; i < type->count; ++i)
    std::ranges::copy(contents(part_of(held, type, i), type->part(i)).lanes, std::back_inserter(all.lanes));
  return all;
}

void FunctionWriter::store(const Held& to, TypeRef type, const Held& value) {
  if (!to.location) {
    for (size_t i = 0; i < to.lanes.size(); ++i) statement("$0 = #1", {to.lanes[i], value.lanes[i]}, to.lanes[i]);
  } else if (value.location) {
    statement(fmt::format("copyLanes(#0, #1, #2, #3, {})", type->numbers),
              {to.location->array, start_of(*to.location), value.location->array, start_of(*value.location)},
              cell::arrays);
  } else if (type->is_composite()) {
    for (uint32_t i = 0; i < type->count; ++i) store(part_of(to, type, i), type->part(i), part_of(value, type, i));
  } else {
    const auto& [array, start, members, fixed] = *to.location;
    statement(fmt::format("$0[{}] = {}2", sum_pattern(start.has_value(), members, fixed),
                          kind_of(type) == LaneKind::boolean ? "+$" : "#"),
              {array, start.value_or(array), value.lanes[0]}, cell::arrays);
  }
}

Term FunctionWriter::start_of(const Location& location) {
  const auto& [array, start, members, fixed] = location;
  if (members.empty() && (fixed == 0 || !start)) return start ? *start : number(fixed);
  return value(sum_pattern(start.has_value(), members, fixed), {array, start.value_or(array)});
}

/// A start is a sum of products, so it needs no brackets in a longer sum.
auto FunctionWriter::advanced(Location from, Term index, uint32_t stride) -> Location {
  if (listing_[index].role == Role::word && listing_[index].pattern == "0") return from;
  const std::string step = stride == 1 ? "$0" : fmt::format("$0 * {}", stride);
  from.start = from.start ? value("#1 + " + step, {index, *from.start}) : value(step, {index});
  return from;
}

/// Only a function that calls itself needs a new one each time.
auto FunctionWriter::scratch(TypeRef type) -> Location {
  const std::string_view own = now_ < function_.code.size() ? unit_.local_name(current()) : "";
  if (reached_.recurses) return {listing_.add({.role = Role::constant, .pattern = zeroed_array(type)})};
  return {listing_.word(unit_.scratch(own.empty() ? fmt::format("{}_scratch", function_.name) : own, type))};
}

auto FunctionWriter::in_array(const Held& value, TypeRef type) -> Location {
  if (value.location) return *value.location;
  const Location copy = scratch(type);
  store({.location = copy}, type, value);
  return copy;
}

auto FunctionWriter::write_element(const ir::Instruction& access, Operands operands) -> Held {
  const Held& whole = values_[operands[0]];
  const TypeRef type = access.op == Op::element ? type_of(operands[0]) : type_of(operands[0])->element;
  if (const std::optional<uint32_t> index = fixed_index(unit_.module, function_, access))
    return part_of(whole, type, *index);
  if (access.immediate == 0) check("checkIndex", {lane(operands[1]), number(type->count)});
  const ir::Instruction& made = function_.code[operands[0]];
  const Location all = made.op == Op::constant
                           ? Location{listing_.word(unit_.table(filled_array(unit_.module.constants[made.immediate])))}
                           : in_array(whole, type);
  return {.location = advanced(all, lane(operands[1]), type->element->numbers)};
}

auto FunctionWriter::write_construct(TypeRef type, Operands parts) -> Held {
  Held whole;
  if (!is_small(type)) whole.location = scratch(type);
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (whole.location) {
      store(part_of(whole, type, i), type->part(i), values_[parts[i]]);
    } else {
      std::ranges::copy(values_[parts[i]].lanes, std::back_inserter(whole.lanes));
    }
  }
  return whole;
}

/// With no pattern, it is the first operand.
auto FunctionWriter::each_lane(const std::string& pattern, Operands operands) -> Held {
  Held held = values_[operands[0]];
  std::map<Terms, Term> made;
  for (size_t i = 0; i < held.lanes.size() && !pattern.empty(); ++i) {
    Terms given;
    for (const ValueId operand : operands) given.push_back(values_[operand].lanes[i]);
    const auto [known, is_new] = made.try_emplace(given);
    if (is_new) known->second = value(pattern, given);
    held.lanes[i] = known->second;
  }
  return held;
}

auto FunctionWriter::write_bitcast(ValueId from, TypeRef to) -> Held {
  using enum ScalarKind;
  const ScalarKind kind = type_of(from)->scalar;
  if (kind == to->scalar) return values_[from];
  Terms words;
  for (const Term each : values_[from].lanes) {
    words.push_back(kind == f64   ? value("doubleBits(#0, 0)", {each})
                    : kind == f32 ? value("floatBits(#0)", {each})
                                  : each);
    if (kind == f64) words.push_back(value("doubleBits(#0, 1)", {each}));
  }
  Held held;
  const std::string pattern =
      to->scalar == f32 ? "bitsFloat(#0)" : conversion_pattern(kind == i32 ? i32 : u32, to->scalar);
  for (size_t i = 0; i < to->count; ++i) {
    held.lanes.push_back(to->scalar == f64 ? value("bitsDouble(#0, #1)", {words[2 * i], words[2 * i + 1]})
                         : pattern.empty() ? words[i]
                                           : value(pattern, {words[i]}));
  }
  return held;
}

auto FunctionWriter::write_heap(const ir::Instruction& instruction, Operands operands) -> Held {
  const TypeRef element =
      (instruction.op == Op::list_new || instruction.op == Op::box_new ? instruction.type : type_of(operands[0]))
          ->element;
  switch (instruction.op) {
    case Op::list_new: return {{value(fmt::format("newList({}, \"{}\")", element->numbers, letters_of(element)), {})}};
    case Op::list_length: return {{value("lengthOf(#0)", {lane(operands[0])}, cell::arrays)}};
    case Op::list_resize:
      check("resizeList", {lane(operands[0]), lane(operands[1])}, cell::arrays);
      return {{listing_.word(element->holds_lists ? "false" : "true")}};
    case Op::list_push: {
      const Term start = check("growList", {lane(operands[0])}, cell::arrays);
      store({.location = {{lane(operands[0]), start}}}, element, values_[operands[1]]);
      return {};
    }
    case Op::list_pointer:
      check("checkItem", {lane(operands[0]), lane(operands[1])});
      return {.location = advanced({lane(operands[0])}, lane(operands[1]), element->numbers)};
    case Op::box_new: {
      const Location from = in_array(values_[operands[0]], element);
      return {{value(fmt::format("newBox(#0, #1, {})", element->numbers), {from.array, start_of(from)}, cell::arrays)}};
    }
    case Op::box_pointer: check("checkBox", {lane(operands[0])}); return {.location = {{lane(operands[0])}}};
    default: LIMN_UNREACHABLE();
  }
}

}  // namespace limn::back::js
