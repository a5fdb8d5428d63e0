#pragma once

#include "vm/runtime.hpp"

namespace limn::vm {

/// Runs the runtime's call to its end. If it returns false, the runtime holds the error.
bool interpret(Runtime& runtime);

}  // namespace limn::vm
