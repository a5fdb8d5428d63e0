#pragma once

#include "compiler/diagnostics.hpp"
#include "compiler/passes/shader_inputs.hpp"

namespace limn::passes {

class SiteReports;

/// The immediate of a `loop_block` in a shader.
enum class LoopOrigin : uint8_t { compiler, library, author };

/// Copies the stages of a site or a program, and all that they call, into a shader. This is partial evaluation: what
/// the host can reach is followed as a path, and becomes one of `inputs` only where the GPU needs it. A site's entries
/// come with no ports, and get those that they use. Without `reports`, code can neither print nor assert.
ir::Shader specialize(ir::Module& module, std::span<const ir::Entry> entries, const ir::Site* site,
                      ShaderInputs& inputs, Diagnostics& diagnostics, SiteReports* reports = nullptr);

}  // namespace limn::passes
