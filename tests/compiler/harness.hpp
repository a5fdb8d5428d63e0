#pragma once

#include <map>
#include <string>

#include "compiler/compiler.hpp"

namespace limn::test {

using Files = std::map<std::string, std::string>;

/// Compiles `source` as `main.limn`, beside `others`. Its shaders, for every target, also go before the judges.
Compilation compile(const std::string& source, const Files& others = {}, const CompileOptions& options = {});

/// The program that `source` compiles to. An error ends the test and shows the diagnostics.
std::shared_ptr<const Program> program_of(const std::string& source, const Files& others = {});

/// `line:column id` of each error, parted by ", ".
std::string errors_of(const std::string& source, const Files& others = {});

/// Runs the initialisers and `setup` with no GPU, and gives the lines that they print, with no newline after the last.
/// A runtime error adds the line `line:column id`.
std::string output_of(const std::string& source, const Files& others = {});

}  // namespace limn::test
