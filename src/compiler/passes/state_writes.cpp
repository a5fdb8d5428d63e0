#include "compiler/passes/state_writes.hpp"

#include <algorithm>
#include <utility>

namespace limn::passes {
namespace {

using ir::FunctionId;
using ir::Op;
using ir::TypeKind;
using ir::ValueId;

/// The variable, global, parameter, list or box that a pointer leads into. Any other value is its own.
ValueId owner_of(const ir::Function& function, ValueId value) {
  for (;;) {
    const ir::Instruction& instruction = function.code[value];
    const Op op = instruction.op;
    if (op != Op::part_pointer && op != Op::element_pointer && op != Op::list_pointer && op != Op::box_pointer) {
      return value;
    }
    value = function.operands_of(instruction)[0];
  }
}

}  // namespace

WriteAnalysis::WriteAnalysis(const ir::Module& module, std::span<const Blueprint> blueprints,
                             std::span<const FunctionId> functions)
    : module_(module), functions_(module.functions.size()) {
  for (const FunctionId id : functions) find_changes(id, blueprints);
  follow_stores();
  const auto changes_objects = [&](FunctionId id) { return !functions_[id].changed_objects.empty(); };
  if (std::ranges::any_of(functions, changes_objects)) build_graph(functions);
}

void WriteAnalysis::find_changes(FunctionId id, std::span<const Blueprint> blueprints) {
  const ir::Function& function = module_.functions[id];
  std::vector<ValueId>& changed = functions_[id].changed_objects;
  for (ValueId value = 0; value < function.code.size(); ++value) {
    const ir::Instruction& instruction = function.code[value];
    const std::span<const ValueId> operands = function.operands_of(instruction);
    switch (instruction.op) {
      case Op::store: stores_.push_back({id, operands[0]}); break;
      case Op::list_push:
      case Op::list_resize: changed.push_back(operands[0]); break;
      case Op::site:
        if (const std::optional<DrawState>& draw = blueprints[instruction.immediate].draw) {
          const std::span<const ValueId> targets = operands.subspan(SiteArguments::first_target, draw->targets);
          changed.insert(changed.end(), targets.begin(), targets.end());
        }
        for (const Binding& binding : blueprints[instruction.immediate].bindings) {
          if (binding.is_written()) changed.push_back(operands[binding.argument]);
        }
        break;
      case Op::call:
        if (const std::optional<Primitive> primitive = module_.functions[instruction.immediate].primitive) {
          if (primitive_info(*primitive).effect == PrimitiveEffect::writes) changed.push_back(operands[0]);
        } else {
          functions_[instruction.immediate].calls.push_back({id, value});
        }
        break;
      default: break;
    }
  }
}

void WriteAnalysis::follow_stores() {
  while (!stores_.empty()) {
    const auto [id, pointer] = stores_.back();
    stores_.pop_back();
    const ir::Function& function = module_.functions[id];
    FunctionState& state = functions_[id];
    const ValueId owner = owner_of(function, pointer);
    const ir::Instruction& instruction = function.code[owner];
    if (instruction.type->is_reference()) {
      state.changed_objects.push_back(owner);
    } else if (instruction.op == Op::global) {
      state.assigned_globals.push_back(instruction.immediate);
    } else if (instruction.op == Op::parameter) {
      state.assigned_parameters.resize(function.parameters.size());
      if (state.assigned_parameters[instruction.immediate]) continue;
      state.assigned_parameters[instruction.immediate] = true;
      for (const Use call : state.calls) {
        const ir::Function& caller = module_.functions[call.function];
        stores_.push_back({call.function, caller.operands_of(caller.code[call.value])[instruction.immediate]});
      }
    }
  }
}

WriteAnalysis::Contents WriteAnalysis::contents(ir::TypeRef type) {
  if (type->is(TypeKind::pointer)) {
    const TypeSet all = contents(type->element).all;
    return {.all = all, .shared = all};
  }
  if (!type->holds_references || type->is(TypeKind::string)) return {};
  if (contents_[type->id].known) return contents_[type->id];
  Contents result{.known = true};
  if (type->is_reference()) {
    result.self = TypeSet{1} << (object_types_++ % 64);
    result.shared = type->is(TypeKind::list) || type->is(TypeKind::box) ? contents(type->element).all : 0;
    result.all = result.self | result.shared;
  } else {
    for (uint32_t i = 0; i < (type->is(TypeKind::structure) ? type->count : 1); ++i) {
      const Contents part = contents(type->part(i));
      result.all |= part.all;
      result.shared |= part.shared;
    }
  }
  return contents_[type->id] = result;
}

WriteAnalysis::Node WriteAnalysis::node_of(FunctionId id, ValueId value) const {
  const ir::Function& function = module_.functions[id];
  const ValueId owner = owner_of(function, value);
  const ir::Instruction& instruction = function.code[owner];
  if (instruction.op == Op::global) return instruction.immediate;
  if (instruction.op == Op::parameter) return functions_[id].first_node + instruction.immediate;
  return functions_[id].first_node + static_cast<Node>(function.parameters.size()) + 1 + owner;
}

void WriteAnalysis::add_edge(Node from, Node to, TypeSet types, Step step, FunctionId caller) {
  if (types == 0 || (from == to && step == Step::local)) return;
  const uint32_t next = std::exchange(nodes_[from].first_edge, static_cast<uint32_t>(edges_.size()));
  edges_.push_back({types, to, next, caller, step});
}

void WriteAnalysis::add_flows(FunctionId id) {
  const ir::Function& function = module_.functions[id];
  // What is later put into a shared part of the copy is in the original too, hence the edge back.
  const auto flow = [&](Node to, Contents into, ValueId from) {
    const Contents source = contents(function.code[from].type);
    if ((into.all & source.all) == 0) return;
    const Node node = node_of(id, from);
    add_edge(to, node, into.all & source.all, Step::local);
    add_edge(node, to, into.shared & source.shared, Step::local);
  };
  for (ValueId value = 0; value < function.code.size(); ++value) {
    const ir::Instruction& instruction = function.code[value];
    const std::span<const ValueId> operands = function.operands_of(instruction);
    if (operands.empty() && instruction.op != Op::call) continue;
    if (instruction.op == Op::call && !module_.functions[instruction.immediate].primitive) {
      add_call(id, value);
    } else if (instruction.op == Op::store || instruction.op == Op::list_push) {
      flow(node_of(id, operands[0]), contents(function.code[operands[0]].type), operands[1]);
    } else if (instruction.op == Op::return_from) {
      const Node result = functions_[id].first_node + static_cast<Node>(function.parameters.size());
      flow(result, contents(function.result), operands[0]);
    } else if (const Contents made = contents(instruction.type); made.all != 0) {
      for (const ValueId operand : operands) flow(node_of(id, value), made, operand);
    }
  }
}

void WriteAnalysis::add_call(FunctionId caller, ValueId call) {
  const ir::Function& function = module_.functions[caller];
  const ir::Instruction& instruction = function.code[call];
  Node inner = functions_[instruction.immediate].first_node;
  for (const ValueId argument : function.operands_of(instruction)) {
    const Contents passed = contents(function.code[argument].type);
    add_edge(inner, node_of(caller, argument), passed.all, Step::to_argument, caller);
    add_edge(node_of(caller, argument), inner, passed.shared, Step::into_call);
    ++inner;
  }
  const Contents result = contents(instruction.type);
  add_edge(node_of(caller, call), inner, result.all, Step::into_call);
  add_edge(inner, node_of(caller, call), result.shared, Step::to_caller, caller);
}

/// Gives each call of the function an edge for every path between its parameters and its result.
/// Returns whether it found a new one.
bool WriteAnalysis::summarize(FunctionId id) {
  const ir::Function& function = module_.functions[id];
  FunctionState& state = functions_[id];
  const auto result = static_cast<uint32_t>(function.parameters.size());
  const auto outer_node = [&](Use call, uint32_t port) {
    const ir::Function& caller = module_.functions[call.function];
    return node_of(call.function, port == result ? call.value : caller.operands_of(caller.code[call.value])[port]);
  };
  bool grew = false;
  for (uint32_t from = 0; from <= result && !state.calls.empty(); ++from) {
    const TypeSet start = from == result ? contents(function.result).all : contents(function.parameters[from]).shared;
    visit({state.first_node + from, start, Exit::no_caller});
    run_traces(true);
    for (const Node node : traced_) {
      const uint32_t to = node - state.first_node;
      if (to > result || to == from) continue;
      const TypeSet types = nodes_[node].traced[static_cast<size_t>(Exit::no_caller)];
      if (std::exchange(summaries_[uint64_t{state.first_node + from} << 32U | node], types) == types) continue;
      for (const Use call : state.calls) add_edge(outer_node(call, from), outer_node(call, to), types, Step::local);
      grew = true;
    }
    clear_traces();
  }
  return grew;
}

void WriteAnalysis::build_graph(std::span<const FunctionId> functions) {
  contents_.resize(module_.types.size());
  size_t nodes = module_.globals.size();
  for (const FunctionId id : functions) {
    functions_[id].first_node = static_cast<Node>(nodes);
    nodes += module_.functions[id].parameters.size() + 1 + module_.functions[id].code.size();
  }
  nodes_.resize(nodes);
  edges_.reserve(nodes);
  for (const FunctionId id : functions) add_flows(id);

  // Without recursion, each function is summarised once.
  std::vector<FunctionId> queue(functions.begin(), functions.end());
  for (size_t next = 0; next < queue.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
    const FunctionId id = queue[next];
    functions_[id].queued = false;
    if (!summarize(id)) continue;
    for (const Use call : functions_[id].calls) {
      if (!std::exchange(functions_[call.function].queued, true)) queue.push_back(call.function);
    }
  }
}

void WriteAnalysis::visit(Trace trace) {
  std::array<TypeSet, 3>& traced = nodes_[trace.node].traced;
  TypeSet& seen = traced[static_cast<size_t>(trace.exit)];
  trace.types &= ~seen;
  if (trace.types == 0) return;
  if ((traced[0] | traced[1] | traced[2]) == 0) traced_.push_back(trace.node);
  seen |= trace.types;
  pending_.push_back(trace);
}

void WriteAnalysis::run_traces(bool within_function) {
  while (!pending_.empty()) {
    auto [node, types, exit] = pending_.back();
    pending_.pop_back();
    if (node < module_.globals.size()) {
      if (within_function) continue;
      exit = Exit::any_caller;  // Any code may have filled a global.
    }
    for (uint32_t index = nodes_[node].first_edge; index != none; index = edges_[index].next) {
      const Edge& edge = edges_[index];
      const bool open =
          edge.step == Step::local || exit == Exit::any_caller || (edge.step == Step::into_call && !within_function) ||
          (edge.step == Step::to_argument && exit == Exit::reached_callers && functions_[edge.caller].reached);
      if (open) visit({edge.to, types & edge.types, edge.step == Step::into_call ? Exit::no_caller : exit});
    }
  }
}

void WriteAnalysis::clear_traces() {
  for (const Node node : traced_) nodes_[node].traced = {};
  traced_.clear();
}

std::span<const uint32_t> WriteAnalysis::written_by(std::span<const FunctionId> reached) {
  written_.clear();
  for (const FunctionId id : reached) {
    FunctionState& state = functions_[id];
    state.reached = true;
    written_.insert(written_.end(), state.assigned_globals.begin(), state.assigned_globals.end());
    for (const ValueId object : state.changed_objects) {
      visit({node_of(id, object), contents(module_.functions[id].code[object].type).self, Exit::reached_callers});
    }
  }
  run_traces(false);
  for (const Node node : traced_) {
    if (node < module_.globals.size()) written_.push_back(node);
  }
  clear_traces();
  for (const FunctionId id : reached) functions_[id].reached = false;
  return written_;
}

}  // namespace limn::passes
