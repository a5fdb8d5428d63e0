#include "compiler/passes/guard_loops.hpp"

#include <algorithm>
#include <numeric>

#include "compiler/passes/counted_loops.hpp"
#include "compiler/passes/gpu_rules.hpp"
#include "compiler/passes/specialize.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

/// After so many turns an invocation looks whether another has given up. So only the first few spend a whole budget.
constexpr uint32_t turns_between_looks = 1024;
/// A constant loop of no more turns is likely to be unrolled, and counts as straight code.
constexpr uint64_t max_free_turns = 32;
/// Sums of two amounts must fit in a word.
constexpr uint32_t max_budget = 1U << 30U;

/// Where invocations cannot look, all of them spend the whole of it.
uint32_t blind_budget(uint32_t budget) { return std::max(budget / 16, std::min(budget, 1U << 16U)); }

LoopOrigin origin_of(const Function& function, const Loop& loop) {
  return static_cast<LoopOrigin>(function.code[loop.start].immediate);
}
/// The others are never stopped, but their turns count, or one inside an endless loop would stretch its budget.
bool may_be_endless(const Function& function, const Loop& loop) {
  return origin_of(function, loop) == LoopOrigin::author && !loop.turns;
}

/// Guards the loops of one stage.
///
/// They share one private count, so that nesting does not multiply the budget. But WGSL takes all that depends on a
/// private variable to differ between invocations. So a loop that must stay uniform counts *alone*, in its function.
class Guard {
 public:
  Guard(Module& module, Shader& shader, const Entry& entry, SiteReports& reports)
      : module_(module), shader_(shader), stage_(entry.stage), reports_(reports), meets_(shader.functions.size()) {
    std::vector<bool> reached(shader.functions.size());
    reached[entry.function] = true;
    for (FunctionId id = entry.function + 1; id-- > 0;) {
      if (!reached[id]) continue;
      const Function& function = shader.functions[id];
      for (const Instruction& each : function.code) {
        if (each.op == Op::call) reached[each.immediate] = true;
      }
      std::vector<Loop> loops = find_loops(module, function);
      std::erase_if(loops, [&](const Loop& loop) {
        return origin_of(function, loop) == LoopOrigin::compiler || (loop.turns && loop.turns <= max_free_turns);
      });
      for (const Loop& loop : loops) is_needed_ |= may_be_endless(function, loop);
      if (!loops.empty()) sources_.push_back({id, function, std::move(loops)});
    }
    for (FunctionId id = 0; stage_ == ShaderStage::compute && id < meets_.size(); ++id)
      meets_[id] = meets(shader.functions[id].code);
  }

  void run(CodeTargets targets, const SourceMap& sources) {
    if (!is_needed_) return;
    speaks_ = !targets.glsl && reports_.make_room(shader_, stage_);
    budget_ = std::min(targets.loop_budget, max_budget);
    if (!speaks_) budget_ = blind_budget(budget_);
    for (const Source& source : sources_) write(source);
    if (!meets_.back() || stays_uniform(sources)) return;
    all_alone_ = true;
    for (const Source& source : sources_) write(source);
  }

 private:
  struct Source {
    FunctionId id;
    Function function;
    std::vector<Loop> loops;
  };
  /// Private variables.
  struct Shared {
    uint32_t spent;
    uint32_t next_look;
  };

  /// Whether the code has invocations act together.
  bool meets(std::span<const Instruction> code) const {
    return stage_ == ShaderStage::compute && std::ranges::any_of(code, [&](const Instruction& each) {
             const auto native = static_cast<Native>(each.immediate);
             if (each.op == Op::native) return is_barrier(native) || is_subgroup(native);
             return each.op == Op::call && meets_[each.immediate];
           });
  }

  bool is_alone(const Source& source, const Loop& loop) const {
    return all_alone_ || meets(std::span(source.function.code).subspan(loop.start, loop.end - loop.start));
  }

  /// A loop with no barrier in it may still work out how often a later one is reached.
  bool stays_uniform(const SourceMap& sources) const {
    Module view;
    view.functions.assign(shader_.functions.begin(), shader_.functions.end());
    std::vector<FunctionId> order(view.functions.size());
    std::iota(order.begin(), order.end(), 0);
    Diagnostics diagnostics(sources);
    check_uniformity(view, order, diagnostics);
    return !diagnostics.failed();
  }

  void write(const Source& source) {
    const Function& from = source.function;
    Function& function = shader_.functions[source.id];
    function.code.clear();
    function.operands.clear();
    Builder build(module_, function);
    const Cursor at{build, shader_, stage_};
    build.span = from.code[0].span;
    std::vector<ValueId> turns(source.loops.size());
    for (ValueId& each : turns) each = build.variable(at.number(0));

    std::vector<ValueId> values(from.code.size());
    std::vector<ValueId> conditional_ends;
    auto loop = source.loops.begin();
    for (ValueId id = 0; id < from.code.size(); ++id) {
      build.span = from.code[id].span;
      if (loop == source.loops.end() || loop->start != id) {
        values[id] = copy(build, from, id, from.code.size(), values);
        if (conditional_ends.empty() || conditional_ends.back() != id) continue;
        build.statement(Op::end);
        conditional_ends.pop_back();
        continue;
      }
      const bool alone = is_alone(source, *loop);
      if (!may_be_endless(from, *loop)) {
        build.statement(Op::loop_block);
        if (!alone) increase(at, at.global(shared(at).spent), at.number(1));
      } else if (loop->counted && !loop->leaves_early) {
        const ValueId limit = copy_ahead(build, from, loop->counted->limit, id, values);
        build.statement(Op::if_block, {pay_ahead(at, *loop->counted, values[loop->counted->counter], limit, alone)});
        build.statement(Op::loop_block);
        conditional_ends.push_back(loop->end);
      } else {
        begin_paying_loop(at, turns[loop - source.loops.begin()], alone);
      }
      ++loop;
    }
    // A loop that only `return` left has a way out now.
    if (function.result != none_type() && function.code.back().op != Op::return_from)
      build.statement(Op::return_from, {build.emit(Op::zero, function.result)});
  }

  /// Emits an instruction of `from`, after those of its operands that lie past `ready`.
  static ValueId copy(Builder& build, const Function& from, ValueId id, size_t ready, std::span<const ValueId> values) {
    const Instruction& made = from.code[id];
    std::vector<ValueId> operands;
    for (const ValueId each : from.operands_of(made)) operands.push_back(copy_ahead(build, from, each, ready, values));
    return build.emit(made.op, made.type, operands, made.immediate);
  }
  static ValueId copy_ahead(Builder& build, const Function& from, ValueId id, size_t ready,
                            std::span<const ValueId> values) {
    return id < ready ? values[id] : copy(build, from, id, ready, values);
  }

  static ValueId increase(const Cursor& at, ValueId pointer, ValueId amount) {
    const ValueId sum = at.build.scalar(ScalarOp::add, {at.build.load(pointer), amount});
    at.build.store(pointer, sum);
    return sum;
  }

  Shared shared(const Cursor& at) {
    if (!shared_) {
      shared_ = {at.add_private("turns_spent", u32_type()), at.add_private("next_look", u32_type())};
      const int64_t first_look = speaks_ ? std::min(budget_, turns_between_looks) : budget_;
      shader_.variables[shared_->next_look].first_value = {u32_type(), module_.arena.make<Scalar>(first_look)};
    }
    return *shared_;
  }

  /// Emits `stop` for when a loop cannot have `amount` more turns, which would make `turns` in all.
  void pay(const Cursor& at, ValueId amount, ValueId turns, bool alone, FunctionRef<void()> stop) {
    using enum ScalarOp;
    Builder& build = at.build;
    const uint32_t budget = alone && speaks_ ? blind_budget(budget_) : budget_;
    const auto give_up = [&] {
      if (speaks_) {
        reports_.write_loop(at, build.scalar(max, {turns, at.number(1)}), build.span,
                            fmt::format("this loop was stopped, since one invocation needed more than {} turns; check "
                                        "that it ends, or raise --loop-budget",
                                        budget));
      }
      stop();
    };
    if (alone) return build.when(build.scalar(greater, {turns, at.number(budget)}), give_up);

    const ValueId spent = at.global(shared(at).spent);
    const ValueId next_look = at.global(shared(at).next_look);
    const ValueId total = increase(at, spent, amount);
    build.when(build.scalar(greater, {total, build.load(next_look)}), [&] {
      ValueId is_over = build.scalar(greater, {total, at.number(budget)});
      if (speaks_) is_over = build.scalar(bit_or, {is_over, reports_.any_loop_given_up(at)});
      const ValueId later = build.scalar(add, {total, at.number(turns_between_looks)});
      build.store(next_look, build.scalar(min, {later, at.number(budget)}));
      build.when(is_over, [&] {
        build.store(spent, at.number(budget));
        give_up();
      });
    });
  }

  /// Each loop that is stopped reports its own turns, and the one with the most is the likeliest to be endless.
  void begin_paying_loop(const Cursor& at, ValueId turns, bool alone) {
    if (!alone) at.build.store(turns, at.number(0));
    at.build.statement(Op::loop_block);
    const ValueId one = at.number(1);
    pay(at, one, increase(at, turns, one), alone, [&] { at.build.statement(Op::break_out); });
  }

  /// Gives whether the loop may run. Its turns then cost nothing, and a driver can still unroll it.
  ValueId pay_ahead(const Cursor& at, const CountedLoop& loop, ValueId counter, ValueId limit, bool alone) {
    using enum ScalarOp;
    Builder& build = at.build;
    const ValueId first = build.load(counter);
    const ValueId distance =
        build.bitcast(build.scalar(subtract, {build.scalar(max, {limit, first}), first}), ScalarKind::u32);
    const ValueId steps = loop.step == 1 ? distance : build.scalar(divide, {distance, at.number(loop.step)});
    const ValueId wraps =
        build.scalar(greater, {limit, build.number(build.type_of(limit), static_cast<double>(loop.greatest_limit))});
    const ValueId too_many = at.number(budget_ + 1);
    const ValueId turns = build.emit(Op::select, u32_type(), {build.scalar(min, {steps, too_many}), too_many, wraps});
    const ValueId may_run = build.variable(build.number(bool_type(), 1));
    // As in any other loop, the test that ends it counts as a turn.
    pay(at, build.scalar(add, {turns, at.number(1)}), turns, alone,
        [&] { build.store(may_run, build.number(bool_type(), 0)); });
    return build.load(may_run);
  }

  Module& module_;
  Shader& shader_;
  ShaderStage stage_;
  SiteReports& reports_;
  std::vector<bool> meets_;  ///< By function.
  std::vector<Source> sources_;
  std::optional<Shared> shared_;
  uint32_t budget_ = 0;
  bool is_needed_ = false;
  bool speaks_ = false;
  bool all_alone_ = false;
};

}  // namespace

void guard_loops(Module& module, Shader& shader, CodeTargets targets, SiteReports& reports, const SourceMap& sources) {
  if (targets.loop_budget == 0) return;
  for (const Entry& entry : shader.entries) Guard(module, shader, entry, reports).run(targets, sources);
}

}  // namespace limn::passes
