#pragma once

#include "vm/runtime.hpp"

namespace limn::vm {

/// Runs from `pc`, which is `depth` calls deep, until the outermost call returns. If it returns false, the call is
/// suspended or the runtime holds an error.
bool interpret(Runtime& runtime, const Instruction* pc, uint32_t frame_offset, uint32_t depth);

}  // namespace limn::vm
