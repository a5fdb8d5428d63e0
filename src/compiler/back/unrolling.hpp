#pragma once

#include "compiler/passes/counted_loops.hpp"

namespace limn::back {

/// Picks a function's short, counted, innermost loops that index a local array. Unless the driver unrolls such a loop,
/// the array cannot stay in registers.
class Unrolling {
 public:
  Unrolling(const ir::Module& module, const ir::Function& function) : module_(&module), function_(&function) {}

  bool is_worthwhile(ir::ValueId loop);

 private:
  const ir::Module* module_;
  const ir::Function* function_;
  std::vector<passes::Loop> loops_;  ///< Found when first needed.
};

}  // namespace limn::back
