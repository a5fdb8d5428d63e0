#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/module.hpp"

namespace limn::passes {

/// In host code, moves what a loop would compute alike on every round to just before the loop. Nothing leaves an `if`
/// or a `switch`, and no error is added or lost.
class InvariantHoister {
 public:
  explicit InvariantHoister(const ir::Module& module) : module_(module) {}

  void hoist(ir::Function& function);

 private:
  /// A set of variables, several of which may share a bit. One bit stands for the lengths of all lists.
  using Places = uint64_t;

  struct Flow {
    std::vector<Places> targets;  ///< What each pointer may lead into.
    std::vector<Places> loops;    ///< What each loop may write, in the order in which they start.
    Places writes = 0;
  };

  Flow trace(const ir::Function& function, uint32_t call_depth);
  Places written_by(ir::FunctionId callee, uint32_t call_depth);

  const ir::Module& module_;
  std::vector<std::optional<Places>> written_;  ///< By function.
};

}  // namespace limn::passes
