#pragma once

#include "blueprint/blueprint.hpp"
#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"

namespace limn::back {

/// Fills in the blueprint's code for each target, and its hash. It reports what a target lacks.
void write_code(ir::Module& module, ir::Shader shader, CodeTargets targets, Blueprint& blueprint,
                Diagnostics& diagnostics);

}  // namespace limn::back
