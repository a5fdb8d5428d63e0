#pragma once

#include "compiler/compiler.hpp"

/// No backend runs WGSL. So to see what emitted WGSL means, tests compile it again, as a plain `.wgsl` file.
namespace limn::test {

/// Whether `LIMN_TEST_THROUGH_WGSL` is set.
bool goes_through_wgsl();

/// Gives a site the code of the entry points of the same names in `wgsl`.
void replace_code(Blueprint& site, const std::string& wgsl, CodeTargets targets);

/// Compiles a sketch and submits its shaders to the judges. If `goes_through_wgsl`, its sites make the round trip.
Compilation compile_sketch(Compiler& compiler, Resolver& resolver, std::string_view entry, CodeTargets targets);

}  // namespace limn::test
