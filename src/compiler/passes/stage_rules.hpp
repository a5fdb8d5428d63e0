#pragma once

#include <string>

#include "compiler/ir/module.hpp"

/// Which stages may use what.
namespace limn::passes {

StageMask stages_for(ir::Native native);
StageMask stages_for(const ir::GpuVariable& variable);

/// With the reason that limits its stages.
std::string describe_variable(const ir::GpuVariable& variable);
std::string explain_wrong_stage(std::string_view what, StageMask allowed, ShaderStage stage);

// What a device needs for them.
std::optional<ShaderFeature> feature_of(const ir::Varying& varying);
ShaderFeatures features_of(const ir::Shader& shader);

}  // namespace limn::passes
