#pragma once

#include "compiler/back/wgsl_module.hpp"

namespace limn::back {

/// `ports` is empty unless the function is an entry point.
std::string write_wgsl_body(WgslModule& text, const ir::Function& function, const WgslPorts& ports);

}  // namespace limn::back
