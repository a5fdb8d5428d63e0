#pragma once

#include "compiler/diagnostics.hpp"
#include "compiler/passes/program_inputs.hpp"

namespace limn::passes {

/// Reports stages that do not make a program, or whose outputs and inputs do not fit. `entries` are in the order in
/// which they run. One stage alone is enough, so that each can be checked and written out by itself.
void check_stages(const ir::Module& module, std::span<const ir::Entry> entries, Diagnostics& diagnostics);

/// For `link`. Only stages with a chain in them may read the CPU's state.
ProgramInputs inputs_for(ir::Module& module, std::span<const ir::Entry> entries, bool has_chain);

/// Makes one shader of the stages, and gives `blueprint` its interface and features.
ir::Shader link(ir::Module& module, std::vector<ir::Entry> entries, ProgramInputs& inputs, Blueprint& blueprint,
                Diagnostics& diagnostics);

}  // namespace limn::passes
