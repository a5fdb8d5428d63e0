#pragma once

#include <span>

#include "compiler/ir/module.hpp"

namespace limn::passes {

/// Moves each input that goes `by_name` to where the stage before has the output of its name. One that the stage before
/// does not have keeps no location, and so fails `check_stages`. This adds functions to the module.
void match_named_ports(ir::Module& module, std::span<ir::Entry> stages);

}  // namespace limn::passes
