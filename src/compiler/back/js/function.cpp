#include "compiler/back/js/function.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace limn::back::js {
namespace {

using ir::Op;
using ir::ValueId;

bool opens(Op op) { return op == Op::if_block || op == Op::loop_block || op == Op::switch_block; }
bool is_jump(Op op) { return op == Op::break_out || op == Op::continue_loop || op == Op::return_from; }

bool has_ops(const ir::Function& function, ValueId first, std::initializer_list<Op> ops) {
  return first + ops.size() <= function.code.size() &&
         std::ranges::equal(std::span(function.code).subspan(first, ops.size()), ops, {}, &ir::Instruction::op);
}

}  // namespace

FunctionWriter::FunctionWriter(Unit& unit, ir::FunctionId id)
    : unit_(unit),
      id_(id),
      reached_(unit.reach.functions.at(id)),
      function_(reached_.function),
      values_(function_.code.size()) {}

std::string FunctionWriter::write() && {
  declare_parameters();
  if (reached_.recurses) check("checkTime", {});
  for (; now_ < function_.code.size(); ++now_) write_instruction(current(), operands_of(now_));
  return fmt::format("  function{} {}{}", reached_.suspends ? "*" : "", unit_.function_name(id_),
                     listing_.print(parameters_, unit_.names()));
}

void FunctionWriter::declare_parameters() {
  if (unit_.formats_report(id_)) return arguments_.push_back(take_words(function_.parameters[0]));
  const auto declare = [&](std::string name) {
    return parameters_.emplace_back(listing_.add({.role = Role::declared, .name = std::move(name)}));
  };
  if (!is_small(function_.result)) result_.location = {declare("into")};
  for (const ir::TypeRef type : function_.parameters) {
    const auto declared = std::ranges::find_if(function_.code, [&](const ir::Instruction& each) {
      return each.op == Op::parameter && each.immediate == arguments_.size();
    });
    std::string name(declared == function_.code.end() ? "" : unit_.local_name(*declared));
    if (name.empty()) name = "given";
    Held& argument = arguments_.emplace_back();
    if (type->is(ir::TypeKind::pointer) || !is_small(type)) {
      argument.location = {declare(name), declare(name + "_at")};
      continue;
    }
    for (const Lane& each : lanes_of(type)) argument.lanes.push_back(declare(name + each.suffix));
  }
}

void FunctionWriter::write_instruction(const ir::Instruction& instruction, Operands operands) {
  switch (instruction.op) {
    case Op::if_block:
    case Op::switch_block:
      blocks_.push_back({now_});
      return mark(Role::open, instruction.op == Op::if_block ? "if (#0) {" : "switch (#0) {", {lane(operands[0])});
    case Op::else_block: return mark(Role::divide, "} else {");
    case Op::loop_block: return open_loop();
    case Op::continuing: return end_body();
    case Op::case_block: return open_case(instruction, operands);
    case Op::end: return close_block(operands);
    case Op::break_out: return statement("break");
    case Op::continue_loop: return write_continue();
    case Op::return_from: return write_return(operands);
    case Op::site: return write_site(instruction.immediate, operands);
    case Op::store: return store(values_[operands[0]], type_of(operands[1]), values_[operands[1]]);
    default: break;
  }
  if (instruction.op == Op::variable && open_counted_loop()) return;
  const Held& held = values_[now_] = write_value(instruction, operands);
  const std::string name(unit_.local_name(instruction));
  if (name.empty() || held.location) return;
  const std::vector<Lane> lanes =
      lanes_of(instruction.op == Op::variable ? instruction.type->element : instruction.type);
  for (size_t i = 0; i < lanes.size(); ++i) listing_.name(held.lanes[i], name + lanes[i].suffix);
}

ValueId FunctionWriter::next_marker(ValueId id) const {
  for (uint32_t depth = 0;;) {
    const Op op = function_.code[++id].op;
    if (opens(op)) {
      ++depth;
    } else if (op >= Op::if_block && op <= Op::end) {
      if (depth == 0) return id;
      depth -= op == Op::end ? 1 : 0;
    }
  }
}

void FunctionWriter::mark(Role role, std::string pattern, Terms operands) {
  listing_.add({role, std::move(pattern), std::move(operands)});
  place_.reset();
}

/// Takes what `Builder::count` emits, all of which has the span of the loop, from its counter to its test.
bool FunctionWriter::open_counted_loop() {
  if (!has_ops(function_, now_, {Op::variable, Op::loop_block, Op::load})) return false;
  const ValueId loop = now_ + 1;
  const ValueId index = now_ + 2;
  const bool over_list = function_.code[index + 1].op == Op::list_length;
  const ValueId test = index + (over_list ? 2 : 1);
  const ValueId continuing = next_marker(loop);
  const auto is_generated = [&](ValueId id) { return function_.code[id].span.start == current().span.start; };
  if (!has_ops(function_, test, {Op::scalar, Op::scalar, Op::if_block, Op::break_out, Op::end}) ||
      !has_ops(function_, continuing, {Op::continuing, Op::constant, Op::scalar, Op::store, Op::end}) ||
      !is_generated(loop) || !is_generated(continuing + 3) || !ir::is_integer(type_of(index)->scalar)) {
    return false;
  }
  const std::string_view name = unit_.local_name(function_.code[index]);
  const Term counter = listing_.add({.role = Role::declared, .name = std::string(name.empty() ? "i" : name)});
  values_[index].lanes = {counter};
  mark(Role::loop, fmt::format("for (let $0 = #1; $0 < {}; $0++) {{", over_list ? "lengthOf(#2)" : "$2"),
       {counter, lane(operands_of(now_)[0]), lane(over_list ? operands_of(index + 1)[0] : operands_of(test)[1])});
  blocks_.push_back({.opener = loop, .is_counted = true});
  const std::span body = std::span(function_.code).first(continuing).subspan(test);
  if (std::ranges::count(body, Op::loop_block, &ir::Instruction::op) != 0) check("checkTime", {});
  now_ = test + 4;
  return true;
}

void FunctionWriter::open_loop() {
  mark(Role::loop, "for (;;) {");
  check("checkTime", {});
  const ValueId continuing = next_marker(now_);
  const bool has_tail = function_.code[continuing + 1].op != Op::end || !operands_of(continuing + 1).empty();
  bool continues = false;
  for (ValueId id = now_ + 1; id < continuing; ++id) {
    if (function_.code[id].op == Op::loop_block) id = next_marker(next_marker(id));
    continues |= function_.code[id].op == Op::continue_loop;
  }
  blocks_.push_back({now_, has_tail && continues ? fmt::format("body_{}", blocks_.size()) : ""});
  if (!blocks_.back().label.empty()) mark(Role::open, blocks_.back().label + ": {");
}

void FunctionWriter::end_body() {
  if (blocks_.back().is_counted) now_ = next_marker(now_) - 1;
  if (!blocks_.back().label.empty()) mark(Role::close, "}");
}

void FunctionWriter::write_continue() {
  const auto loop = std::find_if(blocks_.rbegin(), blocks_.rend(),
                                 [&](const Block& each) { return function_.code[each.opener].op == Op::loop_block; });
  statement(loop->label.empty() ? "continue" : "break " + loop->label);
}

void FunctionWriter::open_case(const ir::Instruction& instruction, Operands labels) {
  end_case();
  std::string text;
  for (const ValueId label : labels) text += fmt::format("case {}: ", listing_[lane(label)].pattern);
  mark(Role::open, text + (instruction.immediate != 0 ? "default: {" : "{"));
}

void FunctionWriter::end_case() {
  if (now_ == blocks_.back().opener + 1) return;
  if (!is_jump(function_.code[now_ - 1].op)) statement("break");
  mark(Role::close, "}");
}

void FunctionWriter::close_block(Operands condition) {
  if (function_.code[blocks_.back().opener].op == Op::switch_block) end_case();
  if (!condition.empty()) statement("if (#0) break", {lane(condition[0])});
  mark(Role::close, "}");
  blocks_.pop_back();
}

void FunctionWriter::write_return(Operands result) {
  if (!result.empty()) {
    const Held& held = values_[result[0]];
    if (held.lanes.size() == 1) return statement("return #0", held.lanes);
    if (held.location) store(result_, function_.result, held);
    const std::vector<Lane> lanes = held.location ? std::vector<Lane>() : lanes_of(function_.result);
    for (size_t i = 0; i < lanes.size(); ++i)
      statement(result_slot(lanes[i].kind, i) + " = #0", {held.lanes[i]}, cell::transit, i > 0);
  }
  if (now_ + 1 < function_.code.size()) statement("return");
}

}  // namespace limn::back::js
