#include "compiler/passes/counted_loops.hpp"

#include <algorithm>

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

/// A limit of more instructions is not worth working out twice.
constexpr uint32_t max_limit_size = 32;

class Finder {
 public:
  Finder(const Module& module, const Function& function)
      : module_(module), function_(function), code_(function.code), writes_(code_.size()) {
    for (const Instruction& each : code_) {
      if (each.op == Op::load) continue;
      for (const ValueId used : function.operands_of(each)) ++writes_[used];
    }
  }

  std::vector<Loop> run() const {
    struct Block {
      Op opener;
      size_t loop;
      uint32_t breaks = 0;
    };
    std::vector<Loop> loops;
    std::vector<Block> open;
    for (ValueId id = 0; id < code_.size(); ++id) {
      const Op op = code_[id].op;
      if (op == Op::if_block || op == Op::loop_block || op == Op::switch_block) open.push_back({op, loops.size()});
      if (op == Op::loop_block) loops.push_back({id});
      for (auto block = open.rbegin(); block != open.rend() && (op == Op::break_out || op == Op::return_from);
           ++block) {
        if (block->opener == Op::loop_block)
          loops[block->loop].leaves_early |= op == Op::return_from || block->breaks++;
        if (block->opener != Op::if_block && op == Op::break_out) break;
      }
      if (op != Op::end) continue;
      if (open.back().opener == Op::loop_block) {
        Loop& loop = loops[open.back().loop];
        loop.end = id;
        loop.counted = count(loop);
      }
      open.pop_back();
    }
    return loops;
  }

 private:
  ValueId operand(ValueId id, size_t index) const { return function_.operands_of(code_[id])[index]; }
  bool is(ValueId id, ScalarOp op) const { return code_[id].op == Op::scalar && ScalarOp(code_[id].immediate) == op; }

  std::optional<int64_t> constant(ValueId id) const {
    if (code_[id].op == Op::zero) return 0;
    if (code_[id].op != Op::constant) return std::nullopt;
    return module_.constants[code_[id].immediate].integer();
  }

  bool is_invariant(ValueId id, const Loop& loop, uint32_t& size) const {
    static constexpr std::array pure{Op::constant, Op::zero,    Op::global, Op::part_pointer, Op::part,
                                     Op::swizzle,  Op::convert, Op::scalar, Op::bitcast};
    if (id < loop.start) return true;
    const Instruction& made = code_[id];
    const bool is_fixed = made.op == Op::load ? code_[operand(id, 0)].type->access == BindingAccess::read
                                              : std::ranges::count(pure, made.op) != 0;
    if (!is_fixed || size == max_limit_size) return false;
    ++size;
    return std::ranges::all_of(function_.operands_of(made),
                               [&](ValueId each) { return is_invariant(each, loop, size); });
  }

  /// The comparison in the `if (!...) { break; }` that a loop starts with.
  std::optional<ValueId> find_test(const Loop& loop) const {
    ValueId id = loop.start + 1;
    while (code_[id].type != none_type()) ++id;
    if (code_[id].op != Op::if_block || code_[id + 1].op != Op::break_out) return std::nullopt;
    if (!is(operand(id, 0), ScalarOp::logical_not)) return std::nullopt;
    const ValueId test = operand(operand(id, 0), 0);
    return is(test, ScalarOp::less) || is(test, ScalarOp::less_equal) ? std::optional(test) : std::nullopt;
  }

  std::optional<CountedLoop> count(const Loop& loop) const {
    // The last instruction of a loop is in its `continuing` block, which no turn skips.
    const ValueId store = loop.end - 1;
    const std::optional<ValueId> test = find_test(loop);
    if (!test || code_[store].op != Op::store || code_[loop.end].operand_count != 0) return std::nullopt;
    const ValueId counter = operand(store, 0);
    const ValueId next = operand(store, 1);
    const auto reads_counter = [&](ValueId id) {
      return id > loop.start && code_[id].op == Op::load && operand(id, 0) == counter;
    };
    const TypeRef type = code_[next].type;
    const bool counts = code_[counter].op == Op::variable && counter < loop.start && writes_[counter] == 1 &&
                        (type == i32_type() || type == u32_type()) && is(next, ScalarOp::add) &&
                        reads_counter(operand(next, 0)) && reads_counter(operand(*test, 0));
    const int64_t step = counts ? constant(operand(next, 1)).value_or(0) : 0;
    uint32_t size = 0;
    if (step <= 0 || !is_invariant(operand(*test, 1), loop, size)) return std::nullopt;

    CountedLoop counted{counter, operand(*test, 1), is(*test, ScalarOp::less_equal), static_cast<uint32_t>(step)};
    const int64_t past_limit = counted.reaches_limit ? 1 : 0;
    counted.greatest_limit = (type == i32_type() ? int64_t{INT32_MAX} : UINT32_MAX) - step + 1 - past_limit;
    const std::optional<int64_t> first = code_[counter].operand_count == 0 ? 0 : constant(operand(counter, 0));
    if (const std::optional<int64_t> limit = constant(counted.limit); first && limit && limit <= counted.greatest_limit)
      counted.turns = (std::max<int64_t>(*limit + past_limit - *first, 0) + step - 1) / step;
    return counted;
  }

  const Module& module_;
  const Function& function_;
  const std::vector<Instruction>& code_;
  std::vector<uint32_t> writes_;  ///< For a variable, the uses that are not loads.
};

}  // namespace

std::vector<Loop> find_loops(const Module& module, const Function& function) {
  if (std::ranges::count(function.code, Op::loop_block, &Instruction::op) == 0) return {};
  return Finder(module, function).run();
}

}  // namespace limn::passes
