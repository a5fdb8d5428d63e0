#pragma once

#include "blueprint/blueprint.hpp"
#include "compiler/ir/module.hpp"

namespace limn::back {

/// Gives one module with all of the shader's entry points. `shader` is a copy, since each target lowers it its own way.
std::vector<uint32_t> write_spirv(ir::Module& module, ir::Shader shader);

}  // namespace limn::back
