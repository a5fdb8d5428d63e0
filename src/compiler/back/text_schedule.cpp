#include "compiler/back/text_schedule.hpp"

#include <algorithm>

namespace limn::back {
namespace {

using namespace ir;
using ir::Instruction;

/// Keeps lines short enough to read, and far within what parsers allow.
constexpr uint8_t max_depth = 6;

bool never_changes(const Instruction& root) {
  return root.op == Op::constant_pointer || (is_laid_out(root.type->space) && root.type->access == BindingAccess::read);
}

Effect effect_of(const Function& function, const Instruction& instruction, std::span<const Effect> callees) {
  const std::span<const ValueId> operands = function.operands_of(instruction);
  switch (instruction.op) {
    case Op::load: return never_changes(function.code[function.root_of(operands[0])]) ? Effect::none : Effect::reads;
    case Op::store:
    case Op::output:
    case Op::discard: return Effect::writes;
    case Op::call: return callees[instruction.immediate];
    case Op::native: break;
    default: return Effect::none;
  }
  const auto native = static_cast<Native>(instruction.immediate);
  if (is_atomic(native) || is_barrier(native) || native == Native::texture_store) return Effect::writes;
  if (needs_derivatives(native) || is_subgroup(native)) return Effect::converges;
  const bool from_storage =
      native == Native::texture_load && function.code[operands[0]].type->image.kind == ImageClass::storage;
  return from_storage ? Effect::reads : Effect::none;
}

/// A name, a literal, or a path from one: it costs nothing to write again.
bool is_free(Op op) {
  switch (op) {
    case Op::parameter:
    case Op::constant:
    case Op::constant_pointer:
    case Op::zero:
    case Op::global:
    case Op::input:
    case Op::filters_itself:
    case Op::part:
    case Op::part_pointer:
    case Op::element_pointer: return true;
    default: return false;
  }
}

bool opens(Op op) { return op == Op::if_block || op == Op::loop_block || op == Op::switch_block; }
bool is_marker(Op op) { return op >= Op::if_block && op <= Op::end; }

}  // namespace

std::vector<Effect> effects_of(const Shader& shader) {
  std::vector<Effect> effects;
  effects.reserve(shader.functions.size());
  for (const Function& function : shader.functions) {
    Effect strongest = Effect::none;
    for (const Instruction& each : function.code) {
      const bool is_local = (each.op == Op::load || each.op == Op::store) &&
                            function.code[function.root_of(function.operands_of(each)[0])].op == Op::variable;
      if (!is_local) strongest = std::max(strongest, effect_of(function, each, effects));
    }
    effects.push_back(strongest);
  }
  return effects;
}

bool is_splat(const Function& function, const Instruction& instruction) {
  if (instruction.op != Op::construct || !instruction.type->is(TypeKind::vector)) return false;
  const std::span<const ValueId> parts = function.operands_of(instruction);
  return std::ranges::count(parts, parts[0]) == instruction.type->count;
}

Schedule::Schedule(const Function& function, std::span<const Effect> callees)
    : function_(function), slots_(function.code.size()) {
  find_blocks();
  // Backwards, so that all is known of a value's users when its turn comes.
  for (auto id = static_cast<ValueId>(slots_.size()); id-- > 0;) {
    const Effect effect = effect_of(function, function.code[id], callees);
    slots_[id].form = choose(id, effect);
    if (effect == Effect::writes) note_writes(id);
    if (slots_[id].form != Form::dropped) note_uses(id);
  }
}

ValueId Schedule::next_statement(ValueId id) const {
  while (id < slots_.size() && slots_[id].form != Form::statement) ++id;
  return id;
}

void Schedule::find_blocks() {
  std::vector<ValueId> open;
  ValueId loop = nowhere;
  uint32_t run = 0;
  for (ValueId id = 0; id < slots_.size(); ++id) {
    slots_[id].loop = loop;
    slots_[id].run = run;
    const Op op = function_.code[id].op;
    if (!is_marker(op)) continue;
    ++run;
    if (op == Op::loop_block) loop = id;
    if (!opens(op)) {
      slots_[open.back()].next_marker = id;
      if (function_.code[open.back()].op == Op::continuing) loop = slots_[loop].loop;
      open.pop_back();
    }
    if (op != Op::end) open.push_back(id);
  }
}

Form Schedule::choose(ValueId id, Effect effect) const {
  const Instruction& instruction = function_.code[id];
  const Slot& slot = slots_[id];
  if (effect == Effect::writes || instruction.type->is(TypeKind::none)) return Form::statement;
  if (slot.uses == 0) return Form::dropped;
  if (is_free(instruction.op)) return Form::inlined;
  if (instruction.op == Op::variable || effect == Effect::converges) return Form::statement;
  if (instruction.op == Op::load) {
    const ValueId pointer = function_.operands_of(instruction)[0];
    if (effect == Effect::reads && next_write_to(pointer) < slot.last_use) return Form::statement;
    if (can_repeat(pointer)) return Form::inlined;
  } else if (effect == Effect::reads && next_write_ < slot.last_use) {
    return Form::statement;
  }
  const bool fits = slot.uses == 1 && slot.run == slots_[slot.last_use].run && slot.depth < max_depth;
  return fits ? Form::inlined : Form::statement;
}

/// Whether reading through it again is cheap, and no other invocation can change what it gives.
bool Schedule::can_repeat(ValueId pointer) const {
  const Instruction* at = &function_.code[pointer];
  while (at->op == Op::part_pointer) at = &function_.code[function_.operands_of(*at)[0]];
  return at->op != Op::element_pointer && (at->type->space < AddressSpace::workgroup || never_changes(*at));
}

ValueId Schedule::next_write_to(ValueId pointer) const {
  const ValueId root = function_.root_of(pointer);
  return function_.code[root].op == Op::variable ? slots_[root].next_write : next_outer_write_;
}

void Schedule::note_writes(ValueId id) {
  const Instruction& instruction = function_.code[id];
  if (instruction.op == Op::output) return;
  next_write_ = id;
  if (instruction.op != Op::store) next_outer_write_ = id;
  for (const ValueId operand : function_.operands_of(instruction)) {
    if (!function_.code[operand].type->is(TypeKind::pointer)) continue;
    const ValueId root = function_.root_of(operand);
    (function_.code[root].op == Op::variable ? slots_[root].next_write : next_outer_write_) = id;
  }
}

void Schedule::note_uses(ValueId id) {
  const Instruction& instruction = function_.code[id];
  const Slot& user = slots_[id];
  const bool inlined = user.form == Form::inlined;
  const bool nests = instruction.op != Op::load && instruction.op != Op::part && instruction.op != Op::part_pointer;
  const std::span<const ValueId> operands = function_.operands_of(instruction);
  for (const ValueId operand : is_splat(function_, instruction) ? operands.first(1) : operands) {
    ValueId at = inlined ? user.last_use : id;
    for (ValueId loop = slots_[at].loop; loop != nowhere && loop > operand; loop = slots_[loop].loop) {
      at = next_marker(next_marker(loop));
    }
    Slot& used = slots_[operand];
    used.last_use = std::max(used.last_use, at);
    used.uses = std::min(used.uses + (inlined ? user.uses : 1), 2);
    used.depth = inlined ? user.depth + (nests ? 1 : 0) : 0;
  }
}

}  // namespace limn::back
