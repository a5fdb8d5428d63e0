#pragma once

#include "compiler/back/spirv_entries.hpp"

namespace limn::back {

/// Writes the code of a shader that has been lowered.
void write_functions(SpirvModule& out, SpirvEntries& entries, const ir::Module& module, const ir::Shader& shader);

}  // namespace limn::back
