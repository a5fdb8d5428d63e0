#pragma once

#include "compiler/back/glsl_module.hpp"

/// The built-ins that GLSL ES 3.00 spells otherwise or lacks. Each of these gives the name of a function, which it
/// first defines in `text` if GLSL has none.
namespace limn::back {

/// For an operation on `type` that WGSL writes as a call.
std::string_view glsl_function(GlslModule& text, ScalarOp op, ir::TypeRef type);
/// For a native that takes no image.
std::string_view glsl_function(GlslModule& text, ir::Native native);
/// Takes vectors as WGSL's `select` does.
std::string_view glsl_select(GlslModule& text, ir::TypeRef type);

}  // namespace limn::back
