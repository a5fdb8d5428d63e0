#pragma once

#include "blueprint/blueprint.hpp"
#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"
#include "compiler/passes/extract_sites.hpp"

namespace limn::back {

/// Fills in the blueprint's code for each target, and its hash. It reports what a target lacks.
void write_code(ir::Module& module, ir::Shader shader, CodeTargets targets, Blueprint& blueprint,
                Diagnostics& diagnostics);

/// The same for a draw and for the kernel that `draw_as_compute` has made of it, which becomes its `as_compute`.
void write_code(ir::Module& module, ir::Shader shader, passes::ExtractedSite kernel, CodeTargets targets,
                Blueprint& blueprint, Diagnostics& diagnostics);

}  // namespace limn::back
