#include "compiler/passes/gpu_rules.hpp"

#include "compiler/passes/call_order.hpp"

namespace limn::passes {
namespace {

/// Making a shader finds recursion too, but only where an entry point reaches it.
void check_recursion(const ir::Module& module, std::span<const ir::FunctionId> order, Diagnostics& diagnostics) {
  std::vector<bool> finished(module.functions.size());
  for (const ir::FunctionId id : order) {
    for (const ir::Instruction& each : module.functions[id].code) {
      if (each.op != ir::Op::call || finished[each.immediate] || !module.functions[each.immediate].strict) continue;
      diagnostics.error(each.span, "gpu-recursion", "'{}' calls itself, which WGSL does not allow; use a loop",
                        module.functions[each.immediate].name);
    }
    finished[id] = true;
  }
}

}  // namespace

void check_gpu_rules(const ir::Module& module, Diagnostics& diagnostics) {
  std::vector<ir::FunctionId> roots;
  bool takes_pointers = false;
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    const ir::Function& function = module.functions[id];
    if (function.strict) roots.push_back(id);
    takes_pointers |= std::ranges::count(function.parameters, ir::TypeKind::pointer, &ir::Type::kind) != 0;
  }
  for (const ir::Entry& entry : module.entries) roots.push_back(entry.function);
  for (const ir::Site& site : module.sites) {
    if (site.kind == SiteKind::compute && !site.is_parallel_for()) roots.push_back(site.kernel.function);
  }
  if (!roots.empty()) {
    const std::vector<ir::FunctionId> order = callees_first(module, roots);
    check_recursion(module, order, diagnostics);
    check_uniformity(module, order, diagnostics);
  }
  if (!takes_pointers) return;
  for (const ir::Callable& each : module.chainables) roots.push_back(each.function);
  for (const ir::Site& site : module.sites) {
    if (site.kind == SiteKind::compute)
      roots.push_back(site.kernel.function);
    else
      roots.insert(roots.end(), {site.vertex, site.fragment});
  }
  check_aliasing(module, callees_first(module, roots), diagnostics);
}

}  // namespace limn::passes
