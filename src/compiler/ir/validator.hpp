#pragma once

#include <optional>
#include <string>

#include "base/function_ref.hpp"
#include "compiler/ir/module.hpp"

namespace limn::ir {

/// Checks a function's structure, the scope of its values and the types of its operands. A fault is a bug in the
/// compiler; the result describes the first. `callee` gives the function that a `call` names.
std::optional<std::string> validate(const Function& function, FunctionRef<const Function&(FunctionId)> callee);

}  // namespace limn::ir
