#include "compiler/passes/lower.hpp"

#include <vector>

namespace limn::passes {

using namespace ir;
using ir::Instruction;

void lower(Module& module, Function& function, std::span<const Lowering* const> lowerings) {
  struct Work {
    const Instruction* instruction;
    const Lowering* lowering;
  };
  OpSet watched;
  for (const Lowering* each : lowerings) watched.add(each->ops);

  std::vector<Work> work;
  for (const Instruction& instruction : function.code) {
    if (!watched.has(instruction)) continue;
    const Use use{module, function, instruction, function.operands_of(instruction)};
    const auto found = std::ranges::find_if(
        lowerings, [&](const Lowering* each) { return each->ops.has(instruction) && each->applies(use); });
    if (found != lowerings.end()) work.push_back({&instruction, *found});
  }
  if (work.empty()) return;

  // `rewrite` moves the old code aside without copying it, so its instructions keep their addresses.
  auto next = work.begin();
  rewrite(module, function,
          [&](Builder& build, const Instruction& instruction, Builder::Operands operands) -> std::optional<ValueId> {
            if (next == work.end() || next->instruction != &instruction) return std::nullopt;
            return (next++)->lowering->replace(build, {module, function, instruction, operands});
          });
}

ValueId emit_clamp(Builder& build, ValueId value, ValueId low, ValueId high) {
  return build.scalar(ScalarOp::min, {build.scalar(ScalarOp::max, {value, low}), high});
}

}  // namespace limn::passes
