// Proves that barriers, derivatives and subgroup operations are reached by all invocations together, by the analysis
// that WGSL specifies.

#include <algorithm>
#include <map>

#include "compiler/passes/gpu_rules.hpp"
#include "compiler/passes/uniformity_graph.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using namespace uniformity;
using ir::Instruction;

std::optional<Native> native_of(const Module& module, const Instruction& instruction) {
  if (instruction.op == Op::call) return module.functions[instruction.immediate].native;
  return instruction.op == Op::native ? std::optional(static_cast<Native>(instruction.immediate)) : std::nullopt;
}

std::optional<UniformityRule> rule_of(Native native) {
  if (needs_derivatives(native)) return UniformityRule::derivatives;
  if (is_subgroup(native)) return UniformityRule::subgroups;
  return is_barrier(native) ? std::optional(UniformityRule::barriers) : std::nullopt;
}

/// That of the innermost filter.
Verdict verdict_at(const Module& module, UniformityRule rule, Span call) {
  RuleFilter found{{0, UINT32_MAX}, rule, Verdict::error};
  for (const RuleFilter& each : module.filters) {
    const bool covers = each.rule == rule && call.start - each.range.start < each.range.length;
    if (covers && each.range.length <= found.range.length) found = each;
  }
  return found.verdict;
}

/// Nothing if all invocations get the same.
std::optional<Node> source_of(Port port, ShaderStage stage) {
  if (port == Port::workgroup_id || port == Port::num_workgroups || port == Port::num_subgroups) return std::nullopt;
  if (port == Port::subgroup_size && stage == ShaderStage::compute) return std::nullopt;
  return port == Port::subgroup_id || port == Port::subgroup_size ? varies_between_subgroups : varies;
}

/// Makes the graph of one function, in one walk.
class Analysis {
 public:
  Analysis(const Module& module, FunctionId id, std::span<const std::optional<Summary>> summaries)
      : module_(module),
        function_(module.functions[id]),
        summaries_(summaries),
        graph_(function_.parameters.size()),
        values_(function_.code.size(), start),
        slots_(function_.code.size()),
        result_(graph_.add({})) {
    const auto entry = std::ranges::find(module.entries, id, &Entry::function);
    if (entry != module.entries.end()) stage_ = entry->stage;
    for (size_t i = 0; i < function_.parameters.size(); ++i) state_.push_back(contents(i));
  }

  Summary run(Diagnostics& diagnostics) {
    for (ValueId id = 0; id < function_.code.size(); ++id) visit(id);
    leave();
    Summary summary{graph_.inputs_of(result_)};
    for (size_t i = 0; i < function_.parameters.size(); ++i) {
      const bool written = returned_ && (*returned_)[i] != contents(i);
      summary.written.push_back(written ? std::optional(graph_.inputs_of((*returned_)[i])) : std::nullopt);
    }
    for (const auto& [kind, demands] : demands_) {
      for (const Graph::Finding& each : graph_.follow(demands)) {
        if (each.demand.node >= start) {
          summary.demands.push_back(each.demand);
        } else if (each.demand.node == varies || each.demand.rule != UniformityRule::subgroups) {
          report(diagnostics, each);
        }
      }
    }
    return summary;
  }

 private:
  /// What each variable holds. The first are those that the parameters point to.
  using State = std::vector<Node>;

  struct Block {
    Op opener;
    Node outer;  ///< The control flow around it.
    Node inner;  ///< At the start of an arm, or of a round.
    State before;
    Node ends = 0;  ///< The control flow at the ends of its arms.
    std::optional<State> after;
    std::optional<State> continued;
    bool has_else = false;
    bool escaped = false;  ///< By a jump that goes past its end.
  };

  static void report(Diagnostics& diagnostics, const Graph::Finding& finding) {
    const Demand& demand = finding.demand;
    const bool derivative = demand.rule == UniformityRule::derivatives;
    std::string message =
        fmt::format("'{}' must be reached by {} together{}", spelling(demand.native),
                    derivative                                ? "neighbouring pixels"
                    : demand.rule == UniformityRule::barriers ? "a whole workgroup"
                                                              : "a whole subgroup",
                    demand.branch.start != 0 ? ", but a branch can part them" : ", with one argument for all");
    if (demand.verdict == Verdict::error) {
      diagnostics.add(demand.call, "not-uniform", std::move(message));
    } else {
      diagnostics.warn(demand.call, "not-uniform", std::move(message));
    }
    if (demand.branch.start != 0) diagnostics.note(demand.branch, "this is the branch");
    if (finding.source.start != 0)
      diagnostics.note(finding.source, "it depends on this, which differs between invocations");
  }

  /// Adds the state at hand to those that reach a point, for the first `count` variables.
  void join(std::optional<State>& into, size_t count) {
    if (!alive_) return;
    // A `continue` can skip the declarations of variables, which are then never read.
    if (!into) into.emplace();
    for (size_t i = 0; i < count; ++i) {
      if (i == into->size()) into->push_back(state_[i]);
      if ((*into)[i] != state_[i]) (*into)[i] = graph_.add({(*into)[i], state_[i]});
    }
  }

  void resume(std::optional<State> state, const State& otherwise) {
    alive_ = state.has_value();
    state_ = std::move(state).value_or(otherwise);
  }

  void leave() { join(returned_, function_.parameters.size()); }

  /// The variable that a pointer leads into, if it is one that this function follows.
  std::optional<uint32_t> slot_of(ValueId pointer) const {
    const ValueId id = function_.root_of(pointer);
    const Instruction& root = function_.code[id];
    if (root.op == Op::variable && slots_[id] < state_.size()) return slots_[id];
    const bool followed = root.op == Op::parameter && root.type->space == AddressSpace::function;
    return followed ? std::optional(root.immediate) : std::nullopt;
  }

  Node read(ValueId pointer, Span span) {
    const TypeRef type = function_.code[pointer].type;
    if (const std::optional<uint32_t> slot = slot_of(pointer)) return graph_.add({values_[pointer], state_[*slot]});
    const bool fixed = type->access == BindingAccess::read || type->space == AddressSpace::function;
    return fixed ? values_[pointer] : graph_.add({varies}, span);
  }

  void write(ValueId pointer, Node value) {
    const std::optional<uint32_t> slot = slot_of(pointer);
    if (!slot) return;
    const bool whole = function_.root_of(pointer) == pointer;
    state_[*slot] = whole ? graph_.add({value, flow_}) : graph_.add({value, flow_, values_[pointer], state_[*slot]});
  }

  Node combine(std::span<const ValueId> operands) {
    if (operands.size() <= 1) return operands.empty() ? start : values_[operands[0]];
    const Node node = graph_.add({});
    for (const ValueId each : operands) graph_.link(node, values_[each]);
    return node;
  }

  void visit(ValueId id) {
    const Instruction& instruction = function_.code[id];
    const std::span<const ValueId> operands = function_.operands_of(instruction);
    switch (instruction.op) {
      case Op::parameter: values_[id] = parameter(instruction.immediate); break;
      case Op::variable:
        slots_[id] = static_cast<uint32_t>(state_.size());
        state_.push_back(graph_.add({flow_, combine(operands)}));
        break;
      case Op::load: values_[id] = read(operands[0], instruction.span); break;
      case Op::store: write(operands[0], values_[operands[1]]); break;
      case Op::input:
        if (const std::optional<Node> source = source_of(static_cast<Port>(instruction.immediate), stage_)) {
          values_[id] = graph_.add({*source}, instruction.span);
        }
        break;
      case Op::call:
      case Op::native: values_[id] = call(instruction, operands); break;
      case Op::return_from: graph_.link(result_, graph_.add({flow_, combine(operands)})); [[fallthrough]];
      case Op::break_out:
      case Op::continue_loop: jump(instruction.op); break;
      default:
        if (instruction.op >= Op::if_block && instruction.op <= Op::end) return control(instruction, combine(operands));
        values_[id] = combine(operands);
    }
  }

  void jump(Op op) {
    for (size_t depth = blocks_.size(); depth-- > 0;) {
      Block& block = blocks_[depth];
      if (op == Op::continue_loop && block.opener == Op::loop_block) {
        join(block.continued, state_.size());
        break;
      }
      if (op == Op::break_out && block.opener != Op::if_block) {
        join(block.after, block.before.size());
        break;
      }
      block.escaped = true;
    }
    if (op == Op::return_from) leave();
    alive_ = false;
  }

  void control(const Instruction& instruction, Node condition) {
    const Op op = instruction.op;
    if (op == Op::if_block || op == Op::switch_block || op == Op::loop_block) {
      const Node inner =
          op == Op::loop_block ? graph_.add({flow_}) : graph_.add({flow_, condition}, instruction.span, true);
      if (op == Op::loop_block) {
        for (Node& each : state_) each = graph_.add({each});
      }
      blocks_.push_back({op, std::exchange(flow_, inner), inner, state_, graph_.add({})});
      if (op == Op::switch_block) alive_ = false;  // Until its first case.
      return;
    }
    Block& block = blocks_.back();
    if (op == Op::continuing) {
      join(block.continued, state_.size());
      return resume(std::move(block.continued), State(state_));
    }
    if (block.opener == Op::loop_block) {
      end_round(block, instruction, condition);
    } else {
      end_arm(block);
      block.has_else |= op == Op::else_block;
      if (op != Op::end) return;
      if (block.opener == Op::if_block && !block.has_else) end_arm(block);
    }
    // Invocations are taken to meet again at the end of a block, unless some have jumped past it.
    flow_ = block.escaped ? block.ends : block.outer;
    resume(std::move(block.after), block.before);
    blocks_.pop_back();
  }

  void end_arm(Block& block) {
    join(block.after, block.before.size());
    graph_.link(block.ends, std::exchange(flow_, block.inner));
    resume(block.before, {});
  }

  void end_round(Block& loop, const Instruction& end, Node condition) {
    if (end.operand_count != 0) {
      flow_ = graph_.add({flow_, condition}, end.span, true);
      join(loop.after, loop.before.size());
    }
    graph_.link(loop.ends, flow_);
    if (!alive_) return;
    graph_.link(loop.inner, flow_);
    for (size_t i = 0; i < loop.before.size(); ++i) graph_.link(loop.before[i], state_[i]);
  }

  void demand(const Demand& made) {
    if (made.verdict != Verdict::off && alive_) demands_[{made.verdict, made.rule}].push_back(made);
  }

  Node native(Native which, const Instruction& instruction, std::span<const ValueId> operands) {
    const Span span = instruction.span;
    if (const std::optional<UniformityRule> rule = rule_of(which)) {
      Demand made{flow_, which, *rule, verdict_at(module_, *rule, span), span};
      demand(made);
      if (which == Native::workgroup_uniform_load ||
          is_between(which, Native::subgroup_shuffle_up, Native::subgroup_shuffle_xor)) {
        made.node = values_[operands.back()];
        demand(made);
      }
      if (*rule == UniformityRule::barriers) return flow_;
      const bool agrees = is_between(which, Native::subgroup_add, Native::subgroup_broadcast_first);
      return graph_.add({flow_, agrees ? varies_between_subgroups : varies}, span);
    }
    const TypeRef first = operands.empty() ? none_type() : function_.code[operands[0]].type;
    const bool changes = is_atomic(which) ||
                         (which == Native::texture_load && first->access == BindingAccess::read_write) ||
                         first->is(BufferKind::workspace) || first->is(BufferKind::atomics);
    return changes ? graph_.add({varies}, span) : combine(operands);
  }

  Node call(const Instruction& instruction, std::span<const ValueId> arguments) {
    if (const std::optional<Native> which = native_of(module_, instruction))
      return native(*which, instruction, arguments);
    const std::optional<Summary>& callee = summaries_[instruction.immediate];
    if (!callee) return combine(arguments);
    const auto supplied = [&](Node input) {
      if (input <= start) return input == start ? flow_ : graph_.add({input}, instruction.span);
      const size_t index = (input - parameter(0)) / 2;
      return input == parameter(index) ? values_[arguments[index]] : read(arguments[index], instruction.span);
    };
    const auto joined = [&](std::span<const Node> inputs) {
      const Node node = graph_.add({flow_});
      for (const Node each : inputs) graph_.link(node, supplied(each));
      return node;
    };
    for (Demand each : callee->demands) {
      each.node = supplied(each.node);
      demand(each);
    }
    const Node result = joined(callee->result);
    std::vector<std::pair<ValueId, Node>> writes;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (callee->written[i]) writes.emplace_back(arguments[i], joined(*callee->written[i]));
    }
    for (const auto& [pointer, value] : writes) write(pointer, value);
    return result;
  }

  const Module& module_;
  const Function& function_;
  std::span<const std::optional<Summary>> summaries_;
  ShaderStage stage_ = ShaderStage::compute;
  Graph graph_;
  std::vector<Node> values_;
  std::vector<uint32_t> slots_;  ///< By `variable` instruction.
  Node result_;
  Node flow_ = start;
  bool alive_ = true;
  State state_;
  std::optional<State> returned_;
  std::vector<Block> blocks_;
  std::map<std::pair<Verdict, UniformityRule>, std::vector<Demand>> demands_;
};

}  // namespace

void check_uniformity(const Module& module, std::span<const FunctionId> order, Diagnostics& diagnostics) {
  // Only a function that comes to such a built-in needs proving, and those that it calls need summaries.
  std::vector<bool> needed(module.functions.size());
  for (const FunctionId id : order) {
    needed[id] = std::ranges::any_of(module.functions[id].code, [&](const Instruction& each) {
      const std::optional<Native> native = native_of(module, each);
      return native ? rule_of(*native).has_value() : each.op == Op::call && needed[each.immediate];
    });
  }
  for (size_t i = order.size(); i-- > 0;) {
    if (!needed[order[i]]) continue;
    for (const Instruction& each : module.functions[order[i]].code) {
      if (each.op == Op::call && !native_of(module, each)) needed[each.immediate] = true;
    }
  }
  std::vector<std::optional<Summary>> summaries(module.functions.size());
  for (const FunctionId id : order) {
    if (needed[id]) summaries[id] = Analysis(module, id, summaries).run(diagnostics);
  }
}

}  // namespace limn::passes
