#pragma once

#include "compiler/toys/inputs.hpp"

namespace limn::toys::isf {

/// Turns a pass's WIDTH or HEIGHT, such as `floor($WIDTH / $scale)`, into a Limn expression of `f32`.
Result<std::string> translate_size(std::string_view text, std::span<const Input> inputs);

}  // namespace limn::toys::isf
