#pragma once

#include <span>
#include <string>
#include <string_view>

#include "compiler/glsl/lifter.hpp"

namespace limn::glsl {

/// The Limn expression for an instruction that only works out a value.
std::string expression(Lifter& lifter, const Instruction& instruction);
/// Whether all its operands are values, from which Limn would work it out early if they were constants.
bool is_arithmetic(const Instruction& instruction);
/// The built-in function that such an expression calls by a bare name, if any.
std::string_view built_in_for(const Instruction& instruction);

/// Goes from a composite of the type `type` to its part, and makes `type` that of the part.
void step_into(Lifter& lifter, Value& value, Id& type, uint32_t member, std::string_view index);

/// For an instruction on a texture, from `OpImageSampleImplicitLod` to `OpImageQuerySamples`.
std::string texture_expression(Lifter& lifter, const Instruction& instruction);

}  // namespace limn::glsl
