#pragma once

#include "blueprint/program.hpp"
#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"

namespace limn::passes {

/// Fills in `Program::variables` and `Program::setup` with what a save needs to know of them, but for their addresses
/// and functions. The module's sites are extracted, and `Program::blueprints` holds them.
void describe_state(const ir::Module& module, Program& program, Diagnostics& diagnostics);

}  // namespace limn::passes
