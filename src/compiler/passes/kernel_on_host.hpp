#pragma once

#include "compiler/ir/builder.hpp"

namespace limn::passes {

/// Emits the code by which the VM runs a `parallel for`, to follow its site: a fork, and in each copy of the machine a
/// loop over the items that it is given. `operands` are those that the checker gave the site.
void emit_kernel_loop(ir::Builder& build, const ir::Site& site, const ir::Shader& shader,
                      ir::Builder::Operands operands);

/// Whether the VM may need its heap for that code.
bool makes_objects(const ir::Module& module, const ir::Site& site);

}  // namespace limn::passes
