#include <fmt/format.h>

#include "blueprint/primitive_table.hpp"
#include "compiler/back/js/function.hpp"

namespace limn::back::js {
namespace {

using ir::TypeRef;
using ir::ValueId;

/// How many of a primitive's last arguments are bound for the device. Those pass as words, which need no boxing.
size_t word_arguments(Primitive primitive) {
  using enum Primitive;
  if (primitive == atomics_apply) return 2;
  return primitive == buffer_write || primitive == append_push || primitive == paint_shape ? 1 : 0;
}

bool has_one_word_a_lane(TypeRef type) { return is_small(type) && type->words == type->numbers; }

std::string word_slot(LaneKind kind, size_t word) {
  const bool is_reference = kind == LaneKind::reference || kind == LaneKind::string;
  return fmt::format("{}[{}]", is_reference ? "resources" : kind == LaneKind::f32 ? "floats" : "words", word);
}

std::string_view from_number(LaneKind kind) {
  return kind == LaneKind::boolean ? " !== 0" : kind == LaneKind::i32 ? " | 0" : "";
}

Term place_word(Listing& listing, const Place& place) {
  return listing.word(quoted(fmt::format("{}:{}:{}", place.file, place.line, place.column)));
}

}  // namespace

std::string FunctionWriter::call_pattern(std::string_view callee, size_t arguments) {
  std::string pattern = std::string(callee) + '(';
  for (size_t i = 0; i < arguments; ++i) pattern += fmt::format("{}#{}", i == 0 ? "" : ", ", i);
  return pattern + ')';
}

std::string FunctionWriter::result_slot(LaneKind kind, size_t index) {
  const bool is_reference = kind == LaneKind::reference || kind == LaneKind::string;
  return fmt::format("{}[{}]", is_reference ? "resources" : "results", index);
}

Term FunctionWriter::check(std::string_view name, Terms operands, Cell writes) {
  const Span span = current().span;
  if (unit_.sources.in_user_code(span)) operands.push_back(place_word(listing_, unit_.sources.place(span)));
  return listing_.add({Role::call, call_pattern(name, operands.size()), operands, cell::none, writes});
}

/// What goes wrong in `std/` or in the core is shown at the author's call.
void FunctionWriter::note_place() {
  if (!unit_.sources.in_user_code(current().span)) return;
  const Term place = place_word(listing_, unit_.sources.place(current().span));
  if (std::exchange(place_, place) != place) statement("place = #0", {place});
}

auto FunctionWriter::write_call(const ir::Instruction& call, Operands arguments) -> Held {
  if (const std::optional<Primitive> primitive = unit_.module.functions[call.immediate].primitive)
    return write_primitive(*primitive, call.type, arguments);
  const Reached& callee = unit_.reach.functions.at(call.immediate);
  const bool is_authors = !callee.function.code.empty() && unit_.sources.in_user_code(callee.function.code.back().span);
  if (callee.recurses || (callee.can_fail && !is_authors)) note_place();
  if (callee.can_fail) place_.reset();

  Held large;
  Terms given;
  if (!is_small(call.type)) given.push_back(large.location.emplace(scratch(call.type)).array);
  for (const ValueId argument : arguments) {
    const Held& held = values_[argument];
    given.insert(given.end(), held.lanes.begin(), held.lanes.end());
    if (held.location) given.insert(given.end(), {held.location->array, start_of(*held.location)});
  }
  const std::string pattern =
      call_pattern((callee.suspends ? "yield* " : "") + unit_.function_name(call.immediate), given.size());
  // It may use what is in transit for its own calls, so it must not move in among the writes to that.
  if (callee.is_pure && call.type->numbers == 1 && !call.type->is(ir::TypeKind::none))
    return {{value(pattern, given, cell::transit)}};
  Line line{Role::call, pattern, given, cell::none, callee.writes || large.location ? cell::shared : cell::transit};
  if (!large.location) return finish_call(std::move(line), call.type);
  listing_.add(std::move(line));
  return large;
}

auto FunctionWriter::finish_call(Line line, TypeRef result) -> Held {
  const Term call = listing_.add(std::move(line));
  const std::vector<Lane> lanes = lanes_of(result);
  if (lanes.size() == 1) return {{call}};
  Held held;
  for (const Lane& each : lanes) {
    const std::string slot = result_slot(each.kind, held.lanes.size());
    held.lanes.push_back(
        listing_.add({.role = Role::constant, .pattern = slot + std::string(from_number(each.kind)), .joins = true}));
  }
  return held;
}

auto FunctionWriter::write_primitive(Primitive primitive, TypeRef result, Operands arguments) -> Held {
  if (can_fail(primitive)) note_place();
  if (primitive <= Primitive::stop) return write_text(primitive, arguments);
  if (primitive == Primitive::suspend) {
    statement("yield", {}, cell::shared);
    return {};
  }
  put_words(arguments.last(word_arguments(primitive)));
  Terms given;
  std::string letters;
  for (const ValueId argument : arguments.first(arguments.size() - word_arguments(primitive))) {
    const std::vector<Lane> lanes = lanes_of(type_of(argument));
    for (size_t i = 0; i < lanes.size(); ++i) {
      const Term each = values_[argument].lanes[i];
      const bool may_be_built = lanes[i].kind == LaneKind::string && listing_[each].role != Role::word;
      given.push_back(may_be_built ? value("String(#0)", {each}) : each);
      letters += static_cast<char>(lanes[i].kind);
    }
  }
  const std::string_view name = primitive_info(primitive).name;
  unit_.signatures[name] = letters;
  Line line{Role::call, call_pattern(fmt::format("host.{}", name), given.size()), given, cell::none, cell::transit};
  if (primitive != Primitive::buffer_read && primitive != Primitive::atomics_apply)
    return finish_call(std::move(line), result);
  listing_.add(std::move(line));
  return take_words(result);
}

auto FunctionWriter::write_text(Primitive primitive, Operands arguments) -> Held {
  Terms given;
  for (const ValueId argument : arguments) given.push_back(lane(argument));
  const auto call = [&](const char* pattern) -> Held { return {{listing_.add({Role::call, pattern, given})}}; };
  switch (primitive) {
    case Primitive::text_new: return call("newText()");
    case Primitive::text_equal: return call("String(#0) === String(#1)");
    case Primitive::text_length: return call("[...String(#0)].length");
    case Primitive::text_append_f32: return call("appendText(#0, showFloat(#1))");
    case Primitive::text_append_f16: return call("appendText(#0, showHalf(#1))");
    case Primitive::text_append_f64: return call("appendText(#0, showDouble(#1))");
    case Primitive::stop: return call("stopWith(#0, #1)");
    default: return call("appendText(#0, #1)");
  }
}

void FunctionWriter::write_site(uint32_t blueprint, Operands arguments) {
  note_place();
  put_words(arguments);
  statement(unit_.site_name(blueprint) + "()", {}, cell::transit);
}

void FunctionWriter::put_words(Operands values) {
  uint32_t word = 0;
  for (const ValueId each : values) {
    const TypeRef type = type_of(each);
    if (has_one_word_a_lane(type)) {
      const std::vector<Lane> lanes = lanes_of(type);
      for (uint32_t i = 0; i < lanes.size(); ++i)
        statement(word_slot(lanes[i].kind, word + i) + " = #0", {values_[each].lanes[i]}, cell::transit, word + i > 0);
    } else {
      const Location from = in_array(values_[each], type);
      statement(fmt::format("packLanes(runtime, {}, #0, #1, {}, \"{}\")", word, type->numbers, letters_of(type)),
                {from.array, start_of(from)}, cell::transit);
    }
    word += type->words;
  }
}

auto FunctionWriter::take_words(TypeRef type) -> Held {
  if (!has_one_word_a_lane(type)) {
    const Location to = scratch(type);
    statement(fmt::format("unpackLanes(runtime, #0, {}, \"{}\")", type->numbers, letters_of(type)), {to.array},
              cell::arrays);
    return contents({.location = to}, type);
  }
  Held held;
  for (const Lane& each : lanes_of(type)) {
    const std::string slot = word_slot(each.kind, held.lanes.size());
    held.lanes.push_back(value(slot + std::string(from_number(each.kind)), {}, cell::transit));
  }
  return held;
}

}  // namespace limn::back::js
