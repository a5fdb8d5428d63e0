#pragma once

#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"

/// WGSL's rules that span functions. They hold for all that is in a `.wgsl` file or that an entry point reaches.
namespace limn::passes {

/// No recursion, no aliased pointers (which holds for sites too), and uniformity.
void check_gpu_rules(const ir::Module& module, Diagnostics& diagnostics);

// In `order`, each function follows those that it calls.
void check_aliasing(const ir::Module& module, std::span<const ir::FunctionId> order, Diagnostics& diagnostics);
void check_uniformity(const ir::Module& module, std::span<const ir::FunctionId> order, Diagnostics& diagnostics);

}  // namespace limn::passes
