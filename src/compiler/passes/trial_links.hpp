#pragma once

#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"

namespace limn::passes {

/// What is wrong with an entry point, a surface or an effect shows only in making a shader of it. Those of `std/` are
/// known to be good, so they are tried only `with_standard`.
///
/// With `shared`, it also lists the CPU's state that they read, and exports a function that gives its words.
void try_links(ir::Module& module, bool with_standard, std::vector<NamedValue>* shared, Diagnostics& diagnostics);

}  // namespace limn::passes
