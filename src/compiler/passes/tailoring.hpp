#pragma once

#include <map>

#include "compiler/diagnostics.hpp"
#include "compiler/passes/fold_branches.hpp"

namespace limn::passes {

/// Fits stages to a `Variant`: folds its flags in, and puts its chain in place of the hook. The functions and variables
/// that this adds to the module last only as long as it does.
class Tailoring {
 public:
  Tailoring(ir::Module& module, std::span<const std::string> flags, std::span<const ir::Callable* const> chain,
            Diagnostics& diagnostics);
  ~Tailoring();
  Tailoring(const Tailoring&) = delete;
  Tailoring& operator=(const Tailoring&) = delete;

  void fit(ir::Entry& stage);
  /// A stage that only runs the chain, on a zero value, for checking it apart from any program.
  ir::Entry trial_stage(ShaderStage stage);

 private:
  Callee callee(ir::FunctionId id) const;
  Callee fit(ir::FunctionId id);
  void fit_all(ir::FunctionId root);
  ir::FunctionId fill(ir::FunctionId hook);
  ir::ValueId call_chain(ir::Builder& build, std::vector<ir::ValueId> leading);
  ir::FunctionId add(ir::Function function);

  ir::Module& module_;
  std::span<const std::string> flags_;
  std::span<const ir::Callable* const> chain_;
  Diagnostics& diagnostics_;
  size_t functions_;  ///< How many the module had, as is the next.
  size_t globals_;
  size_t constants_;
  std::map<ir::FunctionId, Callee> fitted_;  ///< Those that have been looked at.
};

}  // namespace limn::passes
