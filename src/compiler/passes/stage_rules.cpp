#include "compiler/passes/stage_rules.hpp"

#include <fmt/core.h>

namespace limn::passes {
namespace {

using namespace ir;

constexpr StageMask any_stage = 0xFF;
constexpr StageMask fragment = stage_bit(ShaderStage::fragment);
constexpr StageMask compute = stage_bit(ShaderStage::compute);

void add_port_features(ShaderFeatures& features, const Varying& varying) {
  using enum Port;
  const Port port = varying.port;
  if (port == clip_distances) features.add(ShaderFeature::clip_distances);
  if (port == primitive_index) features.add(ShaderFeature::primitive_index);
  if (port == second_color) features.add(ShaderFeature::dual_source_blending);
  if (port >= subgroup_invocation_id && port <= num_subgroups) features.add(ShaderFeature::subgroups);
  if (port == sample_index || port == sample_mask || varying.sampling == Sampling::sample) {
    features.add(ShaderFeature::sample_shading);
  }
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
