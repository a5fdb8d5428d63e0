#pragma once

#include "compiler/glsl/lifter.hpp"

namespace limn::glsl {

/// A function as Limn text. Its control flow must be as glslang writes it, with no optimiser after.
Text lift_body(Lifter& lifter, const Usage::Function& function);

}  // namespace limn::glsl
