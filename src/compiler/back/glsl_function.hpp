#pragma once

#include "compiler/back/glsl_module.hpp"

namespace limn::back {

std::string write_glsl_body(GlslModule& text, const ir::Function& function);

}  // namespace limn::back
