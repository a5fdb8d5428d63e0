#include "compiler/back/bytecode_lifetimes.hpp"

#include <algorithm>

namespace limn::back {
namespace {

using ir::Op;
using ir::ValueId;

bool has_effect(const ir::Instruction& instruction) {
  switch (instruction.op) {
    case Op::call:
    case Op::element:
    case Op::element_pointer:
    case Op::list_length:
    case Op::list_resize:
    case Op::list_pointer:
    case Op::box_pointer: return true;
    default: return instruction.type->is(ir::TypeKind::none);
  }
}

/// Whether the value may be held in the registers of its operands.
bool shares_registers(const ir::Instruction& instruction) {
  switch (instruction.op) {
    case Op::part_pointer:
    case Op::element_pointer:
    case Op::list_pointer:
    case Op::box_pointer:
    case Op::part:
    case Op::element:
    case Op::swizzle:
    case Op::convert:
    case Op::bitcast: return true;
    case Op::construct: return instruction.type->words <= max_lanes;
    case Op::load: return instruction.type->words > max_lanes;
    default: return false;
  }
}

}  // namespace

void Lifetimes::analyze(const ir::Function& function) {
  const auto size = static_cast<ValueId>(function.code.size());
  values_.assign(size + 1, {.variable = size});
  constant_words_ = 1;  // For zero.
  trace_pointers_and_loops(function);
  for (ValueId id = size; id-- > 0;) {
    const ir::Instruction& instruction = function.code[id];
    Value& value = values_[id];
    value.needed = is_used(id) || has_effect(instruction);
    if (!value.needed) continue;
    if (value.ends_loop) blocks_.push_back(id);
    if (instruction.op == Op::loop_block) blocks_.pop_back();
    if (instruction.op == Op::constant) constant_words_ += std::min(instruction.type->words, max_lanes);
    if (instruction.op == Op::list_resize) ++constant_words_;
    if (instruction.op == Op::load) {
      value.stable = values_[values_[function.operands_of(instruction)[0]].variable].next_write >= value.last_use;
    }
    note_uses(function, id);
    note_writes(function, id);
  }
}

void Lifetimes::trace_pointers_and_loops(const ir::Function& function) {
  uint32_t loop_depth = 0;
  for (ValueId id = 0; id < function.code.size(); ++id) {
    const ir::Instruction& instruction = function.code[id];
    Value& value = values_[id];
    value.loop_depth = loop_depth;
    switch (instruction.op) {
      case Op::variable: value.variable = id; break;
      case Op::part_pointer:
      case Op::element_pointer: value.variable = values_[function.operands_of(instruction)[0]].variable; break;
      case Op::loop_block: ++loop_depth; [[fallthrough]];
      case Op::if_block:
      case Op::switch_block: blocks_.push_back(id); break;
      case Op::else_block: blocks_.back() = id; break;
      case Op::end:
        values_[blocks_.back()].end = id;
        value.ends_loop = function.code[blocks_.back()].op == Op::loop_block;
        loop_depth -= value.ends_loop ? 1 : 0;
        blocks_.pop_back();
        break;
      default: break;
    }
  }
}

void Lifetimes::note_uses(const ir::Function& function, ValueId user) {
  const ir::Instruction& instruction = function.code[user];
  const ValueId until = shares_registers(instruction) ? std::max(user, last_use(user)) : user;
  for (const ValueId operand : function.operands_of(instruction)) {
    Value& used = values_[operand];
    ++used.use_count;
    // A value from outside a loop is needed again on the next round.
    const ValueId loop_end = used.loop_depth < blocks_.size() ? blocks_[used.loop_depth] : 0;
    used.last_use = std::max({used.last_use, until, loop_end});
  }
}

void Lifetimes::note_writes(const ir::Function& function, ValueId writer) {
  const ir::Instruction& instruction = function.code[writer];
  if (instruction.op != Op::store && instruction.op != Op::call && instruction.op != Op::list_resize) return;
  if (instruction.op != Op::store) values_.back().next_write = writer;
  for (const ValueId operand : function.operands_of(instruction)) {
    if (function.code[operand].type->is(ir::TypeKind::pointer)) values_[values_[operand].variable].next_write = writer;
  }
}

}  // namespace limn::back
