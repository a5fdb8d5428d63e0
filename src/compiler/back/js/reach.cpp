#include "compiler/back/js/reach.hpp"

#include <algorithm>
#include <tuple>

#include "blueprint/primitive_table.hpp"
#include "compiler/back/js/lanes.hpp"
#include "compiler/passes/fold_branches.hpp"
#include "compiler/passes/lower_for_text.hpp"

namespace limn::back::js {
namespace {

using ir::FunctionId;
using ir::Op;

ir::Function prepared(ir::Module& module, FunctionId id) {
  const auto without_cpu_kernels = [&](FunctionId callee) -> passes::Callee {
    const std::optional<Primitive> primitive = module.functions[callee].primitive;
    if (primitive == Primitive::kernel_fork || primitive == Primitive::kernels_on_cpu) return {callee, false};
    return {callee};
  };
  ir::Function function = passes::fold_branches(module, module.functions[id], without_cpu_kernels);
  // On the host an index can fail, so one that is skipped must stay so.
  const auto can_fail = [&](const ir::Instruction& each) {
    return (each.op == Op::element || each.op == Op::element_pointer) && !fixed_index(module, function, each);
  };
  if (std::ranges::none_of(function.code, can_fail)) passes::merge_short_circuits(module, function);
  return function;
}

std::vector<FunctionId> callees_of(const ir::Module& module, const ir::Function& function) {
  std::vector<FunctionId> callees;
  for (const ir::Instruction& each : function.code) {
    if (each.op == Op::call && !module.functions[each.immediate].primitive) callees.push_back(each.immediate);
  }
  return callees;
}

/// Notes what one instruction does by itself.
void survey(const ir::Module& module, const ir::Instruction& each, Reached& reached, Reach& reach) {
  const ir::Function& function = reached.function;
  const std::span<const ir::ValueId> operands = function.operands_of(each);
  const auto address = [&](ir::ValueId pointer) {
    const ir::ValueId root = function.root_of(pointer);
    if (function.code[root].op == Op::global) reach.globals[function.code[root].immediate] = true;
    reached.addressed.insert(root);
  };
  const auto is_own = [&] { return function.code[function.root_of(operands[0])].op == Op::variable; };
  bool fails = false;
  bool acts = !is_small(each.type) || each.type->holds_references;
  switch (each.op) {
    case Op::global: reach.globals.try_emplace(each.immediate); break;
    case Op::load: acts |= !is_own(); break;
    case Op::store: reached.writes |= !is_own(); break;
    case Op::element:
    case Op::element_pointer:
      fails = !fixed_index(module, function, each);
      if (fails && each.op == Op::element_pointer) address(operands[0]);
      break;
    case Op::list_push:
    case Op::list_resize: reached.writes = fails = true; break;
    case Op::list_pointer:
    case Op::box_pointer: fails = true; break;
    case Op::loop_block: acts = true; break;
    case Op::site:
      reach.sites.insert(each.immediate);
      fails = true;
      break;
    case Op::call:
      for (const ir::ValueId argument : operands) {
        if (function.code[argument].type->is(ir::TypeKind::pointer)) address(argument);
      }
      if (const std::optional<Primitive> primitive = module.functions[each.immediate].primitive) {
        reach.primitives.insert(*primitive);
        reached.suspends |= primitive == Primitive::suspend;
        fails = can_fail(*primitive);
        acts = true;
      }
      break;
    default: break;
  }
  reached.writes |= reached.suspends;
  reached.can_fail |= fails;
  reached.is_pure &= !acts && !fails && !reached.writes;
}

bool recurses(const ir::Module& module, const Reach& reach, FunctionId id) {
  std::set<FunctionId> seen;
  for (std::vector<FunctionId> next{id}; !next.empty();) {
    const FunctionId caller = next.back();
    next.pop_back();
    for (const FunctionId callee : callees_of(module, reach.functions.at(caller).function)) {
      if (seen.insert(callee).second) next.push_back(callee);
    }
  }
  return seen.contains(id);
}

/// Returns whether that told anything new.
bool inherit(Reached& caller, const Reached& callee) {
  const auto facts = [&] { return std::tuple(caller.suspends, caller.writes, caller.can_fail, caller.is_pure); };
  const auto before = facts();
  caller.suspends |= callee.suspends;
  caller.writes |= callee.writes;
  caller.can_fail |= callee.can_fail || callee.recurses;
  caller.is_pure &= callee.is_pure && !callee.recurses;
  return facts() != before;
}

}  // namespace

void Reach::add(ir::Module& module, FunctionId root) {
  std::vector<FunctionId> added;
  for (std::vector<FunctionId> next{root}; !next.empty();) {
    const FunctionId id = next.back();
    next.pop_back();
    if (functions.contains(id)) continue;
    Reached& reached = functions[id] = {prepared(module, id)};
    for (const ir::Instruction& each : reached.function.code) survey(module, each, reached, *this);
    std::ranges::copy(callees_of(module, reached.function), std::back_inserter(next));
    added.push_back(id);
  }
  for (const FunctionId id : added) functions[id].recurses = recurses(module, *this, id);
  for (bool changed = true; std::exchange(changed, false);) {
    for (const FunctionId id : added) {
      for (const FunctionId callee : callees_of(module, functions[id].function))
        changed |= inherit(functions[id], functions[callee]);
    }
  }
}

bool can_fail(Primitive primitive) {
  using enum Primitive;
  const bool is_input = primitive >= key_down && primitive <= ui_plot;
  return primitive >= stop && !is_input && (primitive < print || primitive > profile_end || primitive == gpu_sync);
}

std::optional<uint32_t> fixed_index(const ir::Module& module, const ir::Function& function,
                                    const ir::Instruction& access) {
  const std::span<const ir::ValueId> operands = function.operands_of(access);
  const ir::Instruction& index = function.code[operands[1]];
  if (index.op != Op::constant) return std::nullopt;
  const ir::TypeRef whole = function.code[operands[0]].type;
  const int64_t value = module.constants[index.immediate].integer();
  if (value < 0 || value >= (access.op == Op::element ? whole : whole->element)->count) return std::nullopt;
  return static_cast<uint32_t>(value);
}

}  // namespace limn::back::js
