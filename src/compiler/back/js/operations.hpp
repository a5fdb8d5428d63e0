#pragma once

#include <string>

#include "blueprint/scalar_ops.hpp"

/// Patterns, as a `Line` has them, that mean on one lane what `blueprint/scalar_ops.hpp` does.
namespace limn::back::js {

std::string operation_pattern(ScalarOp op, ScalarKind kind);
/// Empty if the number stays as it is.
std::string conversion_pattern(ScalarKind from, ScalarKind to);

}  // namespace limn::back::js
