#pragma once

#include "compiler/passes/bind_accesses.hpp"

namespace limn::passes {

/// Chooses the workgroups of a `parallel for`, and how many items an invocation takes, from what its code does.
void plan_kernel(const ir::Shader& shader, const SiteAccesses& accesses, ComputeState& compute);

/// The shader's last function takes one item. This adds the stage that calls it for each item of the domain.
void add_kernel_stage(ir::Module& module, const ComputeState& compute, SiteInputs& inputs, AccessBinder& binder,
                      ir::Shader& shader);

}  // namespace limn::passes
