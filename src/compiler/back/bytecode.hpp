#pragma once

#include "blueprint/program.hpp"
#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"

namespace limn::back {

/// Compiles the host code of a module whose sites are extracted and whose state is described. It fills in the bytecode
/// but for its sources, the exports, and the address and function of each piece of state. Host functions are rewritten.
void write_bytecode(ir::Module& module, Program& program, Diagnostics& diagnostics);

}  // namespace limn::back
