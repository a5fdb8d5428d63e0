#pragma once

#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"

namespace limn::passes {

/// Reports stages that do not make a program, or whose outputs and inputs do not fit. `entries` are in the order in
/// which they run. One stage alone is enough, so that each can be checked and written out by itself.
void check_stages(const ir::Module& module, std::span<const ir::Entry> entries, Diagnostics& diagnostics);

/// Makes one shader of the stages, and gives `blueprint` its interface and features. Only stages with a chain in them
/// may read the CPU's state.
ir::Shader link(ir::Module& module, std::vector<ir::Entry> entries, Blueprint& blueprint, Diagnostics& diagnostics,
                bool has_chain = false);

}  // namespace limn::passes
