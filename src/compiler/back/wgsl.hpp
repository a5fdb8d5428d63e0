#pragma once

#include <string>

#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"

namespace limn::back {

/// Renames each entry point whose name WGSL reserves or an earlier one has. Every target goes by the result.
void name_entry_points(ir::Module& module, ir::Shader& shader);

/// One WGSL module with every entry point, of a shader that needs nothing that WebGPU lacks.
/// How deeply its statements nest shows only in the text, so too much of that is reported here.
std::string write_wgsl(ir::Module& module, ir::Shader shader, ShaderFeatures features, Diagnostics& diagnostics);

}  // namespace limn::back
