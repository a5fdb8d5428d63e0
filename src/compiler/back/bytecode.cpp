#include "compiler/back/bytecode.hpp"

#include "compiler/back/bytecode_writer.hpp"
#include "compiler/passes/call_order.hpp"
#include "compiler/passes/hoist_invariants.hpp"
#include "compiler/passes/inline_calls.hpp"

namespace limn::back {

void write_bytecode(ir::Module& module, Program& program, Diagnostics& diagnostics) {
  std::vector<ir::FunctionId> roots = passes::state_roots(module);
  for (const Export& exported : module.exports) roots.push_back(exported.function);
  passes::inline_calls(module, roots, diagnostics.sources());

  Linker linker(module, program.bytecode, diagnostics);
  for (size_t i = 0; i < program.variables.size(); ++i) {
    program.variables[i].address = linker.global(module.initialization_order[i]);
    program.variables[i].initializer.function = linker.function(roots[i]);
  }
  if (program.setup) program.setup->function = linker.function(*module.setup);
  program.exports = module.exports;
  for (Export& exported : program.exports) exported.function = linker.function(exported.function);

  FunctionWriter writer(module, program.bytecode, linker);
  passes::InvariantHoister hoister(module);
  program.bytecode.functions.reserve(roots.size() * 2);
  while (const std::optional<ir::FunctionId> next = linker.next_function()) {
    hoister.hoist(module.functions[*next]);
    program.bytecode.functions.push_back(writer.write(module.functions[*next]));
  }
  linker.resolve_calls();
}

}  // namespace limn::back
