#pragma once

#include <span>
#include <vector>

#include "compiler/ir/module.hpp"

namespace limn::passes {

/// The initialisers in their order, then `setup`.
std::vector<ir::FunctionId> state_roots(const ir::Module& module);

/// The functions with a body that the host reaches from `roots`. Each follows those that it calls, but for recursion.
std::vector<ir::FunctionId> callees_first(const ir::Module& module, std::span<const ir::FunctionId> roots);

}  // namespace limn::passes
