#pragma once

#include <span>

#include "blueprint/source.hpp"
#include "compiler/ir/module.hpp"

namespace limn::passes {

/// In the host code that `roots` reach, puts the bodies of small functions in place of the calls to them.
/// Code from `std/` takes the span of the call, which is where its errors belong.
void inline_calls(ir::Module& module, std::span<const ir::FunctionId> roots, const SourceMap& sources);

}  // namespace limn::passes
