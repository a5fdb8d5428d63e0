#pragma once

#include "compiler/toys/shadertoy_file.hpp"

/// Each of these writes a whole program into an empty draft.
namespace limn::toys {

Result<> write_shadertoy(Draft& draft, shadertoy::Toy toy);
/// A fragment shader with a `main`, and glslViewer's uniforms.
Result<> write_plain(Draft& draft);
Result<> write_isf(Draft& draft);

/// For a pass that draws the canvas, whose rows run the other way from GL's.
inline constexpr std::string_view flipped_derivative = "#define dFdy(x) (-dFdy(x))\n";

}  // namespace limn::toys
