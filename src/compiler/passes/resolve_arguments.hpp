#pragma once

#include "compiler/ir/module.hpp"

namespace limn::passes {

/// Some target cannot pass a handle, or a pointer to anything but a function's variable. So a function that takes one
/// is copied for each variable that it is given, names that itself, and takes only the indices on the way into it.
/// A pointer that a function never uses is not passed at all.
void resolve_arguments(ir::Module& module, ir::Shader& shader);

}  // namespace limn::passes
