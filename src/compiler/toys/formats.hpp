#pragma once

#include "compiler/toys/shadertoy_file.hpp"

/// Each of these writes a whole program into an empty draft.
namespace limn::toys {

/// For a file with no `#version`. It takes the most of what people write: `varying` and `in`, with `precision` or
/// without. Later ones reserve names that older files use.
inline constexpr std::string_view usual_version = "130";

Result<> write_shadertoy(Draft& draft, shadertoy::Toy toy);
/// A fragment shader with a `main`, and glslViewer's uniforms.
Result<> write_plain(Draft& draft);
Result<> write_isf(Draft& draft);

}  // namespace limn::toys
