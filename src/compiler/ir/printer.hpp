#pragma once

#include <string>

#include "compiler/ir/module.hpp"

namespace limn::ir {

/// One instruction to a line, for tests and for reports of bugs in the compiler.
std::string print(const Module& module, const Function& function);

}  // namespace limn::ir
