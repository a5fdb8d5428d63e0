#pragma once

#include "compiler/compiler.hpp"

/// Starting Tint, naga and glslang takes longer than most tests do. So tests leave their shaders in the folder
/// `$LIMN_DOCKET`, each under the name of its test, and ctest has them all judged at the end.
namespace limn::test {

/// Leaves all the code that the blueprint has.
void submit(const Blueprint& blueprint);

/// Compiles the file's sites, programs and entry points for each target that can run them, and leaves the code.
void submit_all(Compiler& compiler, Resolver& resolver, std::string_view entry, CompileOptions options = {});

}  // namespace limn::test
