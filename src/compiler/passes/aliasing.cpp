// A function may not reach one variable by two ways if it writes through either. GPUs pass pointers by copying, so
// such a call would mean something else than on the CPU.

#include <map>
#include <set>

#include "compiler/passes/gpu_rules.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

enum Uses : uint8_t { reads = 1, writes = 2 };

/// A `global` or a `parameter` with its immediate, or a `variable` with its own id.
using Root = std::pair<Op, uint32_t>;
using Effects = std::map<Root, uint8_t>;

std::optional<Root> root_of(const Function& function, ValueId value) {
  if (!function.code[value].type->is(TypeKind::pointer)) return std::nullopt;
  const ValueId id = function.root_of(value);
  const Instruction& root = function.code[id];
  return Root{root.op, root.op == Op::global || root.op == Op::parameter ? root.immediate : id};
}

uint8_t uses_of(const Effects& effects, Root root) {
  const auto found = effects.find(root);
  return found == effects.end() ? 0 : found->second;
}

bool conflict(uint8_t a, uint8_t b) { return a != 0 && b != 0 && ((a | b) & writes) != 0; }

class AliasChecker {
 public:
  AliasChecker(const Module& module, Diagnostics& diagnostics)
      : module_(module), diagnostics_(diagnostics), effects_(module.functions.size()) {}

  void note_arguments(const Function& function) {
    for (const Instruction& each : function.code) {
      if (each.op != Op::call) continue;
      for (const ValueId argument : function.operands_of(each)) {
        if (const std::optional<Root> root = root_of(function, argument); root && root->first == Op::global) {
          passed_.insert(*root);
        }
      }
    }
  }

  void check(FunctionId id) {
    const Function& function = module_.functions[id];
    Effects effects;
    for (const Instruction& each : function.code) {
      if (each.op == Op::call) {
        call(function, each, effects);
      } else if (const uint8_t uses = direct_uses(each); uses != 0) {
        add(effects, *root_of(function, function.operands_of(each)[0]), uses);
      }
    }
    effects_[id] = std::move(effects);
  }

 private:
  static uint8_t direct_uses(const Instruction& instruction) {
    if (instruction.op != Op::native)
      return instruction.op == Op::load ? reads : instruction.op == Op::store ? writes : 0;
    const auto which = static_cast<Native>(instruction.immediate);
    if (which == Native::atomic_load || which == Native::workgroup_uniform_load) return reads;
    return is_atomic(which) ? writes : 0;
  }

  void add(Effects& effects, Root root, uint8_t uses) const {
    if (uses != 0 && (root.first == Op::parameter || passed_.contains(root))) effects[root] |= uses;
  }

  void call(const Function& function, const Instruction& instruction, Effects& effects) {
    const Effects& callee = effects_[instruction.immediate];
    const std::span<const ValueId> arguments = function.operands_of(instruction);
    Effects given;
    for (uint32_t i = 0; i < arguments.size(); ++i) {
      const std::optional<Root> root = root_of(function, arguments[i]);
      if (!root) continue;
      const uint8_t uses = uses_of(callee, {Op::parameter, i});
      const bool by_name = root->first == Op::global && conflict(uses, uses_of(callee, *root));
      if (by_name || conflict(uses, given[*root])) {
        diagnostics_.error(instruction.span, "aliased-pointers",
                           "'{}' would reach one variable both through argument {} and {}, and it writes to it",
                           module_.functions[instruction.immediate].name, i + 1,
                           by_name ? "by name" : "through another");
      }
      given[*root] |= uses;
      add(effects, *root, uses);
    }
    for (const auto& [root, uses] : callee) {
      if (root.first == Op::global) effects[root] |= uses;
    }
  }

  const Module& module_;
  Diagnostics& diagnostics_;
  std::vector<Effects> effects_;  ///< By function: on its parameters, and on the globals in `passed_`.
  std::set<Root> passed_;
};

}  // namespace

void check_aliasing(const Module& module, std::span<const FunctionId> order, Diagnostics& diagnostics) {
  AliasChecker checker(module, diagnostics);
  for (const FunctionId id : order) checker.note_arguments(module.functions[id]);
  for (const FunctionId id : order) checker.check(id);
}

}  // namespace limn::passes
