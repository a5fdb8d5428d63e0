#include "compiler/passes/hoist_invariants.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace limn::passes {
namespace {

using ir::Op;
using ir::ValueId;

constexpr uint64_t all_globals = 0xFFFFFFFF;
constexpr uint64_t list_lengths = uint64_t{1} << 63U;
constexpr uint64_t global_bit(uint32_t index) { return uint64_t{1} << (index % 32); }
constexpr uint64_t local_bit(ValueId variable) { return uint64_t{1} << (32 + variable % 31); }

/// Calls that are nested deeper are taken to write everything.
constexpr uint32_t max_call_depth = 16;
/// A larger value is better read in place than copied.
constexpr uint32_t max_hoisted_words = 16;

enum class Motion : uint8_t {
  stays,
  follows,  ///< It costs nothing, and moves only for the sake of what uses it.
  pays,
};

/// Whether the pointer is to a fixed part of a variable, so that reading through it cannot fail.
bool is_direct(const ir::Function& function, ValueId pointer) {
  while (function.code[pointer].op == Op::part_pointer) pointer = function.operands_of(function.code[pointer])[0];
  return function.code[pointer].op == Op::variable || function.code[pointer].op == Op::global;
}

/// Decides where each instruction goes, in one walk.
class Placer {
 public:
  Placer(const ir::Function& function, std::span<const uint64_t> targets, std::span<const uint64_t> loop_writes)
      : function_(function), targets_(targets), loop_writes_(loop_writes), depths_(function.code.size()) {}

  /// For each instruction, the one that it goes before, which may be itself. Empty if no move would pay.
  std::vector<ValueId> anchors() && {
    std::vector<ValueId> anchors(function_.code.size());
    std::iota(anchors.begin(), anchors.end(), 0);
    bool pays = false;
    for (ValueId id = 0; id < anchors.size(); ++id) {
      const ir::Instruction& instruction = function_.code[id];
      if (loops_.empty() && instruction.op != Op::loop_block) continue;
      const Motion motion = floor_ < depth() ? motion_of(instruction) : Motion::stays;
      depths_[id] = motion == Motion::stays ? depth() : least_depth(instruction);
      const bool moves = depths_[id] < depth();
      if (moves) anchors[id] = loops_[depths_[id]].start;
      pays |= moves && motion == Motion::pays;
      if (motion == Motion::stays) pass(id);
    }
    if (!pays) anchors.clear();
    return anchors;
  }

 private:
  struct Loop {
    ValueId start;
    uint64_t writes;
  };
  struct Block {
    bool is_loop;
    uint32_t outer_floor;
  };

  uint32_t depth() const { return static_cast<uint32_t>(loops_.size()); }

  Motion motion_of(const ir::Instruction& instruction) const {
    const bool small = instruction.type->words <= max_hoisted_words;
    switch (instruction.op) {
      case Op::constant:
      case Op::zero:
      case Op::string:
      case Op::global:
      case Op::part_pointer:
      case Op::swizzle:
      case Op::bitcast: return Motion::follows;
      case Op::part:
      case Op::construct: return small ? Motion::follows : Motion::stays;
      case Op::scalar:
      case Op::select:
      case Op::convert: return Motion::pays;
      case Op::load: {
        const ValueId pointer = function_.operands_of(instruction)[0];
        if (!small || !is_direct(function_, pointer)) return Motion::stays;
        return (targets_[pointer] & all_globals) != 0 ? Motion::pays : Motion::follows;
      }
      case Op::list_length: return at_loop_start_ ? Motion::pays : Motion::stays;
      default: return Motion::stays;
    }
  }

  /// How few loops may lie around an instruction that can move.
  uint32_t least_depth(const ir::Instruction& instruction) const {
    uint32_t least = floor_;
    for (const ValueId operand : function_.operands_of(instruction)) least = std::max(least, depths_[operand]);
    uint64_t reads = 0;
    if (instruction.op == Op::load) reads = targets_[function_.operands_of(instruction)[0]];
    if (instruction.op == Op::list_length) {
      // It fails for a missing list, so it may only go where it would have run next anyway.
      reads = list_lengths;
      least = std::max(least, depth() - 1);
    }
    while (least < depth() && (loops_[least].writes & reads) != 0) ++least;
    return least;
  }

  void pass(ValueId id) {
    const Op op = function_.code[id].op;
    at_loop_start_ = op == Op::loop_block;
    if (op == Op::loop_block) {
      blocks_.push_back({true, floor_});
      loops_.push_back({id, loop_writes_[loops_seen_++]});
    } else if (op == Op::if_block || op == Op::switch_block) {
      blocks_.push_back({false, floor_});
      floor_ = depth();
    } else if (op == Op::end) {
      if (blocks_.back().is_loop) loops_.pop_back();
      floor_ = blocks_.back().outer_floor;
      blocks_.pop_back();
    }
  }

  const ir::Function& function_;
  std::span<const uint64_t> targets_;
  std::span<const uint64_t> loop_writes_;
  std::vector<uint32_t> depths_;  ///< How many loops lie around each instruction, where it goes.
  std::vector<Loop> loops_;
  std::vector<Block> blocks_;
  size_t loops_seen_ = 0;
  uint32_t floor_ = 0;  ///< The depth of the innermost `if` or `switch`.
  bool at_loop_start_ = false;
};

/// Sorts the code by anchor, keeping the order among equals. An anchor is the last of those that name it.
void reorder(ir::Function& function, std::span<const ValueId> anchors) {
  std::vector<ValueId> positions(anchors.size());
  for (const ValueId anchor : anchors) ++positions[anchor];
  std::exclusive_scan(positions.begin(), positions.end(), positions.begin(), ValueId{0});
  std::vector<ValueId> moved_to(anchors.size());
  for (const bool hoisted : {true, false}) {
    for (ValueId id = 0; id < anchors.size(); ++id) {
      if ((anchors[id] != id) == hoisted) moved_to[id] = positions[anchors[id]]++;
    }
  }
  std::vector<ir::Instruction> code(anchors.size());
  for (ValueId id = 0; id < anchors.size(); ++id) {
    const ir::Instruction& instruction = code[moved_to[id]] = function.code[id];
    for (ValueId& operand :
         std::span(function.operands).subspan(instruction.first_operand, instruction.operand_count)) {
      operand = moved_to[operand];
    }
  }
  function.code = std::move(code);
}

}  // namespace

void InvariantHoister::hoist(ir::Function& function) {
  if (std::ranges::find(function.code, Op::loop_block, &ir::Instruction::op) == function.code.end()) return;
  const Flow flow = trace(function, 0);
  const std::vector<ValueId> anchors = Placer(function, flow.targets, flow.loops).anchors();
  if (!anchors.empty()) reorder(function, anchors);
}

InvariantHoister::Flow InvariantHoister::trace(const ir::Function& function, uint32_t call_depth) {
  constexpr size_t no_loop = SIZE_MAX;
  Flow flow{.targets = std::vector<Places>(function.code.size())};
  std::vector<std::pair<size_t, Places>> blocks;  // Which loop each is, and what had been written before it.
  for (ValueId id = 0; id < function.code.size(); ++id) {
    const ir::Instruction& instruction = function.code[id];
    const std::span<const ValueId> operands = function.operands_of(instruction);
    switch (instruction.op) {
      case Op::variable: flow.targets[id] = local_bit(id); break;
      case Op::global: flow.targets[id] = global_bit(instruction.immediate); break;
      case Op::parameter: flow.targets[id] = instruction.type->is(ir::TypeKind::pointer) ? all_globals : 0; break;
      case Op::part_pointer:
      case Op::element_pointer: flow.targets[id] = flow.targets[operands[0]]; break;
      case Op::store: flow.writes |= flow.targets[operands[0]]; break;
      case Op::list_push:
      case Op::list_resize: flow.writes |= list_lengths; break;
      case Op::call:
        for (const ValueId argument : operands) flow.writes |= flow.targets[argument];
        if (!blocks.empty() || call_depth > 0) flow.writes |= written_by(instruction.immediate, call_depth + 1);
        break;
      case Op::loop_block:
        blocks.emplace_back(flow.loops.size(), std::exchange(flow.writes, 0));
        flow.loops.push_back(0);
        break;
      case Op::if_block:
      case Op::switch_block: blocks.emplace_back(no_loop, 0); break;
      case Op::end:
        if (blocks.back().first != no_loop) flow.loops[blocks.back().first] = flow.writes;
        flow.writes |= blocks.back().second;
        blocks.pop_back();
        break;
      default: break;
    }
  }
  return flow;
}

InvariantHoister::Places InvariantHoister::written_by(ir::FunctionId callee, uint32_t call_depth) {
  constexpr Places shared = all_globals | list_lengths;
  // While a program waits, `env` moves on and typed statements may run. A view runs features.
  if (const auto primitive = module_.functions[callee].primitive) {
    const std::string_view name = primitive_info(*primitive).name;
    return name == "suspend" || name.starts_with("view_") ? shared : 0;
  }
  if (call_depth > max_call_depth) return shared;
  written_.resize(module_.functions.size());
  if (!written_[callee]) {
    written_[callee] = shared;  // What a recursive call finds.
    written_[callee] = trace(module_.functions[callee], call_depth).writes & shared;
  }
  return *written_[callee];
}

}  // namespace limn::passes
