#include "compiler/passes/counted_loops.hpp"

#include <algorithm>
#include <cmath>

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

/// A limit of more instructions is not worth working out twice.
constexpr uint32_t max_limit_size = 32;
/// An `f32` that is no more than so many steps from zero is changed by each, and by nearly a whole one.
constexpr double max_float_steps = 1 << 20;

/// A loop that starts by comparing a variable with a limit, and ends by moving it a constant step towards that.
struct Count {
  ValueId counter;
  TypeRef type;
  ValueId limit;
  bool reaches_limit;
  double step;

  bool is_float() const { return type == f32_type(); }
  /// For an integer: past this limit, it could wrap around.
  double furthest_limit() const {
    const double least = type == i32_type() ? INT32_MIN : 0;
    const double end = step > 0 ? least + UINT32_MAX : least;
    return end - step + (reaches_limit ? 0 : std::copysign(1, step));
  }
};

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
        if (const std::optional<Count> count = find_count(loop)) {
          loop.counted = counted(*count, loop);
          loop.turns = turns(*count);
        }
      }
      open.pop_back();
    }
    return loops;
  }

 private:
  ValueId operand(ValueId id, size_t index) const { return function_.operands_of(code_[id])[index]; }
  bool is(ValueId id, ScalarOp op) const { return code_[id].op == Op::scalar && ScalarOp(code_[id].immediate) == op; }

  std::optional<double> constant(ValueId id) const {
    if (code_[id].op == Op::zero) return 0;
    if (code_[id].op != Op::constant) return std::nullopt;
    const Scalar number = *module_.constants[code_[id].immediate].scalars;
    return is_float(code_[id].type->scalar) ? number.real : static_cast<double>(number.integer);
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

  /// The condition in the `if (!...) { break; }` that a loop starts with.
  std::optional<ValueId> find_test(const Loop& loop) const {
    ValueId id = loop.start + 1;
    while (code_[id].type != none_type()) ++id;
    if (code_[id].op != Op::if_block || code_[id + 1].op != Op::break_out) return std::nullopt;
    if (!is(operand(id, 0), ScalarOp::logical_not)) return std::nullopt;
    return operand(operand(id, 0), 0);
  }

  std::optional<Count> find_count(const Loop& loop) const {
    using enum ScalarOp;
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
    const bool rises = is(*test, less) || is(*test, less_equal);
    const bool counts = code_[counter].op == Op::variable && counter < loop.start && writes_[counter] == 1 &&
                        (type == i32_type() || type == u32_type() || type == f32_type()) &&
                        (is(next, add) || is(next, subtract)) && reads_counter(operand(next, 0)) &&
                        (rises || is(*test, greater) || is(*test, greater_equal)) && reads_counter(operand(*test, 0));
    const double stride = counts ? constant(operand(next, 1)).value_or(0) * (is(next, add) ? 1 : -1) : 0;
    if (rises ? stride <= 0 : stride >= 0) return std::nullopt;
    return Count{counter, type, operand(*test, 1), is(*test, less_equal) || is(*test, greater_equal), stride};
  }

  std::optional<CountedLoop> counted(const Count& count, const Loop& loop) const {
    uint32_t size = 0;
    if (count.is_float() || count.step < 0 || !is_invariant(count.limit, loop, size)) return std::nullopt;
    return CountedLoop{count.counter, count.limit, static_cast<uint32_t>(count.step),
                       static_cast<int64_t>(count.furthest_limit())};
  }

  std::optional<uint64_t> turns(const Count& count) const {
    const std::optional<double> first =
        code_[count.counter].operand_count == 0 ? 0 : constant(operand(count.counter, 0));
    const std::optional<double> limit = constant(count.limit);
    if (!first || !limit) return std::nullopt;
    // A GPU may take a step that is subnormal for zero.
    const bool ends = count.is_float()
                          ? std::isnormal(static_cast<float>(count.step) / 4) &&
                                std::max(std::abs(*first), std::abs(*limit)) <= std::abs(count.step) * max_float_steps
                          : (count.furthest_limit() - *limit) * count.step >= 0;
    if (!ends) return std::nullopt;
    const double steps = (*limit - *first) / count.step;
    return static_cast<uint64_t>(std::max(count.reaches_limit ? std::floor(steps) + 1 : std::ceil(steps), 0.0));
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
