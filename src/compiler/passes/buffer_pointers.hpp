#pragma once

#include "compiler/ir/module.hpp"

namespace limn::passes {

/// Turns each load and store through a pointer into a buffer into one native, which either processor can check and
/// redirect. A function that is given such a pointer works on a copy, which is stored back if it may have changed.
void remove_buffer_pointers(ir::Module& module);

/// Turns those natives into primitives, in a function that the host runs.
void lower_buffers_on_host(ir::Module& module, ir::Function& function);

}  // namespace limn::passes
