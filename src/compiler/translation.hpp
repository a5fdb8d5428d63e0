#pragma once

#include <memory>

#include "base/function_ref.hpp"
#include "compiler/front/check.hpp"

namespace limn {

/// Sees the host's code once its sites have become blueprints, and before it is rewritten for the VM. It may add types
/// and constants to the module, but must leave the functions alone.
using HostReader = FunctionRef<void(ir::Module&, const Program&)>;

/// One whole compile. `read_host` is not called after an error.
Compilation compile_inputs(front::Inputs& inputs, std::shared_ptr<const front::ModuleStore> store,
                           HostReader read_host);

}  // namespace limn
