#pragma once

#include "compiler/diagnostics.hpp"
#include "compiler/passes/site_inputs.hpp"

namespace limn::passes {

/// Copies a site's stages, and all that they call, into a shader. This is partial evaluation: what the host can reach
/// is followed as a path, and becomes one of `inputs` only where the GPU needs it. Notes in `draw` what the stages do.
ir::Shader specialize(ir::Module& module, const ir::Site& site, SiteInputs& inputs, DrawState& draw,
                      Diagnostics& diagnostics);

}  // namespace limn::passes
