#pragma once

#include "blueprint/blueprint.hpp"
#include "compiler/ir/module.hpp"

namespace limn::back {

/// Gives one module with all of the shader's entry points. `shader` is a copy, since each target lowers it its own way.
std::vector<uint32_t> write_spirv(ir::Module& module, ir::Shader shader);

/// A module for each, in little more time than one takes. `twin` has the functions and variables of `shader` at the
/// same indices, but may change or empty functions, and may add variables.
std::pair<std::vector<uint32_t>, std::vector<uint32_t>> write_spirv(ir::Module& module, ir::Shader shader,
                                                                    ir::Shader twin);

}  // namespace limn::back
