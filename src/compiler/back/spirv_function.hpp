#pragma once

#include "compiler/back/spirv_entries.hpp"

namespace limn::back {

/// Writes these functions, which have been lowered. `entries` can be null if none of them is an entry point.
void write_functions(SpirvModule& out, SpirvEntries* entries, const ir::Module& module, const ir::Shader& shader,
                     std::span<const ir::FunctionId> functions);

}  // namespace limn::back
