#include "compiler/passes/stage_rules.hpp"

#include <fmt/core.h>

namespace limn::passes {
namespace {

using namespace ir;

constexpr StageMask any_stage = 0xFF;
constexpr StageMask fragment = stage_bit(ShaderStage::fragment);
constexpr StageMask compute = stage_bit(ShaderStage::compute);

void add_port_features(ShaderFeatures& features, const Varying& varying) {
  if (const std::optional<ShaderFeature> feature = feature_of(varying)) features.add(*feature);
}

}  // namespace

StageMask stages_for(Native native) {
  if (needs_derivatives(native)) return fragment;
  if (is_barrier(native)) return compute;
  return is_subgroup(native) || is_atomic(native) ? fragment | compute : any_stage;
}

StageMask stages_for(const GpuVariable& variable) {
  if (variable.space == AddressSpace::workgroup) return compute;
  return variable.is_storage() && variable.access != BindingAccess::read ? fragment | compute : any_stage;
}

std::string describe_variable(const GpuVariable& variable) {
  const bool shared = variable.space == AddressSpace::workgroup;
  return fmt::format("'{}', which is {},", variable.name, shared ? "workgroup memory" : "writable storage");
}

std::string explain_wrong_stage(std::string_view what, StageMask allowed, ShaderStage stage) {
  const char* stages = allowed == fragment ? "fragment" : allowed == compute ? "compute" : "fragment or compute";
  return fmt::format("{} works only in a {} stage, and this is a {} stage", what, stages, name_of(stage));
}

std::optional<ShaderFeature> feature_of(const Varying& varying) {
  if (varying.sampling == Sampling::sample) return ShaderFeature::sample_shading;
  switch (varying.port) {
    case Port::clip_distances: return ShaderFeature::clip_distances;
    case Port::primitive_index: return ShaderFeature::primitive_index;
    case Port::second_color: return ShaderFeature::dual_source_blending;
    case Port::sample_index:
    case Port::sample_mask: return ShaderFeature::sample_shading;
    case Port::subgroup_invocation_id:
    case Port::subgroup_id:
    case Port::num_subgroups:
    case Port::subgroup_size: return ShaderFeature::subgroups;
    default: return std::nullopt;
  }
}

ShaderFeatures features_of(const Shader& shader) {
  ShaderFeatures features;
  uint32_t kinds = 0;
  for (const Entry& entry : shader.entries) {
    if (entry.stage == ShaderStage::compute) features.add(ShaderFeature::compute);
    if (entry.stage == ShaderStage::geometry) features.add(ShaderFeature::geometry);
    if (entry.stage == ShaderStage::tess_control || entry.stage == ShaderStage::tess_eval) {
      features.add(ShaderFeature::tessellation);
    }
    for (const Varying& each : entry.inputs) add_port_features(features, each);
    for (const Varying& each : entry.outputs) add_port_features(features, each);
  }
  for (const GpuVariable& variable : shader.variables) {
    if (variable.is_storage()) features.add(ShaderFeature::compute);
    if (variable.space == AddressSpace::immediate) features.add(ShaderFeature::immediates);
    kinds |= variable.type->kinds;
  }
  for (const Function& function : shader.functions) {
    for (const ir::Instruction& instruction : function.code) {
      kinds |= (instruction.op == Op::variable ? instruction.type->element : instruction.type)->kinds;
      if (instruction.op == Op::native && is_subgroup(static_cast<Native>(instruction.immediate))) {
        features.add(ShaderFeature::subgroups);
      }
    }
  }
  if ((kinds & kind_bit(ScalarKind::f16)) != 0) features.add(ShaderFeature::f16);
  if ((kinds & kind_bit(ScalarKind::f64)) != 0) features.add(ShaderFeature::f64);
  return features;
}

}  // namespace limn::passes
