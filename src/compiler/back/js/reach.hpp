#pragma once

#include <map>
#include <set>
#include <vector>

#include "compiler/ir/module.hpp"

namespace limn::back::js {

/// A function that JavaScript runs, and what it does with all that it calls.
struct Reached {
  ir::Function function;  ///< Without the code by which the VM runs kernels.
  bool suspends = false;
  bool writes = false;  ///< To more than its own variables.
  bool can_fail = false;
  bool is_pure = true;  ///< It only works out numbers from its arguments.
  bool recurses = false;
  std::set<ir::ValueId> addressed;  ///< The variables that must lie in arrays.
};

/// All the host code that some functions lead to.
struct Reach {
  void add(ir::Module& module, ir::FunctionId root);

  std::map<ir::FunctionId, Reached> functions;
  std::set<Primitive> primitives;
  std::set<uint32_t> sites;
  std::map<uint32_t, bool> globals;  ///< With whether each must lie in an array.
};

bool can_fail(Primitive primitive);
/// The index of an `element` or an `element_pointer`, if that is a constant in range.
std::optional<uint32_t> fixed_index(const ir::Module& module, const ir::Function& function,
                                    const ir::Instruction& access);

}  // namespace limn::back::js
