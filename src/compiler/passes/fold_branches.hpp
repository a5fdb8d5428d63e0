#pragma once

#include "compiler/ir/builder.hpp"

namespace limn::passes {

/// What becomes of a call.
struct Callee {
  ir::FunctionId function;
  std::optional<bool> value;  ///< If it gives this and does nothing else.
};

/// Copies `source` without the branches that constant `bool`s rule out, which may come from calls.
ir::Function fold_branches(ir::Module& module, const ir::Function& source, FunctionRef<Callee(ir::FunctionId)> callee);

/// The constant `bool` that a folded function returns, if it does nothing else.
std::optional<bool> constant_result(const ir::Module& module, const ir::Function& function);

}  // namespace limn::passes
