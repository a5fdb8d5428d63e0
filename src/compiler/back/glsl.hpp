#pragma once

#include <string>
#include <vector>

#include "compiler/ir/module.hpp"

namespace limn::back {

/// GLSL ES 3.00 for each entry point, of a shader that needs nothing that WebGL2 lacks. docs/targets.md has the names
/// and macros by which a runtime talks to it.
std::vector<std::string> write_glsl(ir::Module& module, ir::Shader shader);

}  // namespace limn::back
