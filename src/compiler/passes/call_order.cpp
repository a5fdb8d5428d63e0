#include "compiler/passes/call_order.hpp"

#include <utility>

namespace limn::passes {

std::vector<ir::FunctionId> state_roots(const ir::Module& module) {
  std::vector<ir::FunctionId> roots;
  roots.reserve(module.initialization_order.size() + 1 + module.exports.size());
  for (const uint32_t global : module.initialization_order) roots.push_back(module.globals[global].initializer);
  if (module.setup) roots.push_back(*module.setup);
  return roots;
}

std::vector<ir::FunctionId> callees_first(const ir::Module& module, std::span<const ir::FunctionId> roots) {
  struct Visit {
    ir::FunctionId function;
    std::span<const ir::Instruction> rest;
  };
  std::vector<ir::FunctionId> order;
  std::vector<Visit> path;
  std::vector<uint8_t> seen(module.functions.size());
  order.reserve(seen.size());
  path.reserve(seen.size());
  const auto enter = [&](ir::FunctionId id) {
    const ir::Function& function = module.functions[id];
    if (std::exchange(seen[id], 1) == 0 && !function.primitive) path.push_back({id, function.code});
  };
  for (const ir::FunctionId root : roots) {
    enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      const auto call = std::ranges::find(visit.rest, ir::Op::call, &ir::Instruction::op);
      if (call == visit.rest.end()) {
        order.push_back(visit.function);
        path.pop_back();
      } else {
        visit.rest = {call + 1, visit.rest.end()};
        enter(call->immediate);
      }
    }
  }
  return order;
}

}  // namespace limn::passes
