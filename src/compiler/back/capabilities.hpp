#pragma once

#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"

namespace limn::back {

enum class TextTarget : uint8_t { webgpu, webgl2 };

/// Whether the target has all that the shader needs. Each capability that it lacks is reported as `target-lacks`, at
/// the first place in the user's code that needs it.
bool check_capabilities(const ir::Shader& shader, TextTarget target, Diagnostics& diagnostics);

}  // namespace limn::back
