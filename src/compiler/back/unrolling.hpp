#pragma once

#include "compiler/ir/module.hpp"

namespace limn::back {

/// Whether this is a short, counted, innermost loop that indexes a local array. Unless the driver unrolls it, that
/// array cannot stay in registers.
bool is_worth_unrolling(const ir::Module& module, const ir::Function& function, ir::ValueId loop);

}  // namespace limn::back
