#include "compiler/passes/fold_branches.hpp"

#include <algorithm>
#include <map>

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

constexpr ValueId no_value = ~0U;

std::optional<bool> truth_of(const Module& module, const Function& function, ValueId value) {
  const Instruction& made = function.code[value];
  if (made.type != bool_type() || (made.op != Op::constant && made.op != Op::zero)) return std::nullopt;
  return made.op == Op::constant && module.constants[made.immediate].integer() != 0;
}

bool opens_block(Op op) { return op == Op::if_block || op == Op::loop_block || op == Op::switch_block; }
bool is_jump(Op op) { return op == Op::return_from || op == Op::break_out || op == Op::continue_loop; }

class Folder {
 public:
  Folder(Module& module, const Function& source, Function& target, FunctionRef<Callee(FunctionId)> callee)
      : source_(source),
        build_(module, target),
        callee_(callee),
        values_(source.code.size(), no_value),
        escapes_(source.code.size()) {
    for (const Instruction& each : source.code) {
      const size_t accessed = each.op == Op::load || each.op == Op::store ? 1 : 0;
      for (const ValueId operand : source.operands_of(each).subspan(accessed)) escapes_[operand] = true;
    }
  }

  /// Copies from `id` up to the marker that ends its run, and says whether control gets that far.
  bool run(ValueId id) {
    const ValueId end = end_of_run(id);
    for (; id < end; ++id) {
      const Op op = source_.code[id].op;
      build_.span = source_.code[id].span;
      if (!opens_block(op)) {
        values_[id] = translate(id);
        if (is_jump(op)) return false;
        continue;
      }
      const ValueId last = end_of_block(id);
      if (op != Op::if_block) {
        copy_block(id, last);
      } else if (!branch(id, last, is_needed_later(last, end))) {
        return false;
      }
      id = last;
    }
    return true;
  }

 private:
  /// What each `bool` variable is known to hold, by its id in the source. `&&`, `||` and `?:` work through such.
  using Contents = std::map<ValueId, ValueId>;

  ValueId end_of_run(ValueId id) const {
    for (; id < source_.code.size(); ++id) {
      const Op op = source_.code[id].op;
      if (op == Op::end || op == Op::else_block || op == Op::continuing || op == Op::case_block) break;
      if (opens_block(op)) id = end_of_block(id);
    }
    return id;
  }

  ValueId end_of_block(ValueId id) const {
    for (int depth = 1; depth > 0;) {
      const Op op = source_.code[++id].op;
      depth += static_cast<int>(opens_block(op)) - static_cast<int>(op == Op::end);
    }
    return id;
  }

  /// Whether a `continuing` at `end` sees values that are made after `after`, which must then stay.
  bool is_needed_later(ValueId after, ValueId end) const {
    if (end == source_.code.size() || source_.code[end].op != Op::continuing) return false;
    const auto rest = std::span(source_.code).subspan(end, end_of_block(end) - end + 1);
    return std::ranges::any_of(rest, [&](const Instruction& each) {
      return std::ranges::any_of(source_.operands_of(each), [&](ValueId used) { return used > after && used < end; });
    });
  }

  std::optional<bool> truth(ValueId value) { return truth_of(build_.module(), build_.function(), value); }
  ValueId constant(bool value) { return build_.number(bool_type(), value ? 1 : 0); }

  ValueId copy(ValueId id, std::optional<uint32_t> immediate = {}) {
    const Instruction& instruction = source_.code[id];
    operands_.clear();
    for (const ValueId operand : source_.operands_of(instruction)) operands_.push_back(values_[operand]);
    build_.span = instruction.span;
    return build_.emit(instruction.op, instruction.type, operands_, immediate.value_or(instruction.immediate));
  }

  void copy_block(ValueId id, ValueId last) {
    for (; id < last; id = end_of_run(id + 1)) {
      contents_.clear();
      copy(id);
      run(id + 1);
    }
    contents_.clear();
    copy(last);
  }

  /// Says whether control gets past it. With `keep`, it stays a branch.
  bool branch(ValueId id, ValueId last, bool keep) {
    const ValueId condition = values_[source_.operands_of(source_.code[id])[0]];
    const ValueId middle = end_of_run(id + 1);
    if (const std::optional<bool> taken = truth(condition); taken && !keep) {
      return *taken ? run(id + 1) : middle == last || run(middle + 1);
    }
    const Contents before = contents_;
    copy(id);
    run(id + 1);
    const Contents after_first = std::exchange(contents_, before);
    if (middle != last) {
      copy(middle);
      run(middle + 1);
    }
    copy(last);
    const auto truth_if = [&](ValueId value, bool taken) {
      const Instruction& test = build_.function().code[condition];
      const bool negates = test.op == Op::scalar && static_cast<ScalarOp>(test.immediate) == ScalarOp::logical_not &&
                           build_.function().operands_of(test)[0] == value;
      return value == condition || negates ? std::optional(taken != negates) : truth(value);
    };
    for (const auto& [variable, second] : std::exchange(contents_, {})) {
      const auto first = after_first.find(variable);
      if (first == after_first.end()) continue;
      const std::optional<bool> value = truth_if(first->second, true);
      if (value && value == truth_if(second, false)) contents_[variable] = constant(*value);
    }
    return true;
  }

  bool is_followed(ValueId pointer) const {
    const Instruction& made = source_.code[pointer];
    return made.op == Op::variable && made.type->element == bool_type() && !escapes_[pointer];
  }

  ValueId translate(ValueId id) {
    const Instruction& instruction = source_.code[id];
    const std::span<const ValueId> given = source_.operands_of(instruction);
    switch (instruction.op) {
      case Op::call: {
        const Callee callee = callee_(instruction.immediate);
        return callee.value ? constant(*callee.value) : copy(id, callee.function);
      }
      case Op::variable:
        if (is_followed(id)) contents_[id] = given.empty() ? constant(false) : values_[given[0]];
        break;
      case Op::store:
        if (is_followed(given[0])) contents_[given[0]] = values_[given[1]];
        break;
      case Op::load:
        if (const auto held = contents_.find(given[0]); held != contents_.end() && truth(held->second))
          return held->second;
        break;
      case Op::select:
        if (const std::optional<bool> taken = truth(values_[given[2]])) return values_[given[*taken ? 1 : 0]];
        break;
      case Op::scalar:
        if (const std::optional<bool> value = logic(static_cast<ScalarOp>(instruction.immediate), given))
          return constant(*value);
        break;
      default: break;
    }
    return copy(id);
  }

  std::optional<bool> logic(ScalarOp op, std::span<const ValueId> given) {
    const std::optional<bool> a = truth(values_[given.front()]);
    const std::optional<bool> b = truth(values_[given.back()]);
    if (op == ScalarOp::bit_and && (a == false || b == false)) return false;
    if (op == ScalarOp::bit_or && (a == true || b == true)) return true;
    if (!a || !b || given.size() > 2) return std::nullopt;
    return fold(op, ScalarKind::boolean, {*a ? 1 : 0}, {*b ? 1 : 0}, {}).value.integer != 0;
  }

  const Function& source_;
  Builder build_;
  FunctionRef<Callee(FunctionId)> callee_;
  std::vector<ValueId> values_;
  std::vector<bool> escapes_;  ///< By value: it is used other than to load or store through.
  Contents contents_;
  std::vector<ValueId> operands_;
};

}  // namespace

Function fold_branches(Module& module, const Function& source, FunctionRef<Callee(FunctionId)> callee) {
  Function target{.name = source.name, .result = source.result, .parameters = source.parameters, .unset = source.unset};
  Folder(module, source, target, callee).run(0);
  return target;
}

std::optional<bool> constant_result(const Module& module, const Function& function) {
  for (const Instruction& each : function.code) {
    if (each.op == Op::return_from && each.operand_count == 1)
      return truth_of(module, function, function.operands_of(each)[0]);
    const bool local = each.op == Op::store && function.code[function.operands_of(each)[0]].op == Op::variable;
    const bool idle = each.op == Op::constant || each.op == Op::parameter || each.op == Op::variable ||
                      each.op == Op::scalar || each.op == Op::load;
    if (!local && !idle) break;
  }
  return std::nullopt;
}

}  // namespace limn::passes
