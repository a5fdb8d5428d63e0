#pragma once

#include "blueprint/blueprint.hpp"
#include "compiler/ir/module.hpp"

namespace limn::back {

/// Lowers the shader in place for Vulkan, then fills in the blueprint's code and its hash.
void write_spirv(ir::Module& module, ir::Shader& shader, Blueprint& blueprint);

}  // namespace limn::back
