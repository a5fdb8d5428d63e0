#pragma once

#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"

namespace limn::passes {

NamedValue describe_value(std::string_view name, ir::TypeRef type);
std::vector<NamedValue> describe_parameters(const ir::Callable& function);

/// False if the function is no surface, or surely leaves the `position` alone.
bool moves_vertices(const ir::Module& module, const ir::Callable& function);

/// Whether it takes derivatives, chooses a level or discards, and so would not do the same in a kernel.
bool needs_fragments(const ir::Module& module, const ir::Callable& function);

/// Whether the program renders a scene, or has a function that a renderer could run.
bool has_features(const ir::Module& module);

/// Finds what each feature and pipeline needs, and reports what it may not do. Its sites have been extracted.
std::vector<Callable> describe_callables(const ir::Module& module, std::span<const Blueprint> blueprints,
                                         Diagnostics& diagnostics);

}  // namespace limn::passes
