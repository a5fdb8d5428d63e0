#include "compiler/back/spirv_entries.hpp"

#include <algorithm>

#include "base/check.hpp"

namespace limn::back {
namespace {

using namespace ir;
using namespace spv;

struct BuiltInPort {
  BuiltIn which;
  Capability capability = CapabilityShader;
};

BuiltInPort built_in(Port port, ShaderStage stage) {
  switch (port) {
    case Port::vertex_index: return {BuiltInVertexIndex};
    case Port::instance_index: return {BuiltInInstanceIndex};
    case Port::position: return {stage == ShaderStage::fragment ? BuiltInFragCoord : BuiltInPosition};
    case Port::clip_distances: return {BuiltInClipDistance, CapabilityClipDistance};
    case Port::front_facing: return {BuiltInFrontFacing};
    case Port::frag_depth: return {BuiltInFragDepth};
    case Port::primitive_index:
      return {BuiltInPrimitiveId, stage == ShaderStage::fragment ? CapabilityGeometry : CapabilityShader};
    case Port::sample_index: return {BuiltInSampleId, CapabilitySampleRateShading};
    case Port::sample_mask: return {BuiltInSampleMask};
    case Port::local_invocation_id: return {BuiltInLocalInvocationId};
    case Port::local_invocation_index: return {BuiltInLocalInvocationIndex};
    case Port::global_invocation_id: return {BuiltInGlobalInvocationId};
    case Port::workgroup_id: return {BuiltInWorkgroupId};
    case Port::num_workgroups: return {BuiltInNumWorkgroups};
    case Port::subgroup_invocation_id: return {BuiltInSubgroupLocalInvocationId, CapabilityGroupNonUniform};
    case Port::subgroup_size: return {BuiltInSubgroupSize, CapabilityGroupNonUniform};
    case Port::subgroup_id: return {BuiltInSubgroupId, CapabilityGroupNonUniform};
    case Port::num_subgroups: return {BuiltInNumSubgroups, CapabilityGroupNonUniform};
    case Port::tess_outer: return {BuiltInTessLevelOuter};
    case Port::tess_inner: return {BuiltInTessLevelInner};
    case Port::tess_coord: return {BuiltInTessCoord};
    case Port::point_size: return {BuiltInPointSize};
    case Port::control_point: return {BuiltInInvocationId};
    default: LIMN_UNREACHABLE();
  }
}

}  // namespace

SpirvEntries::SpirvEntries(SpirvModule& out, const Shader& shader) : out_(out), shader_(shader) {
  ports_.reserve(8);
  for (const Entry& entry : shader.entries) {
    for (const Varying& each : entry.inputs) declare(entry, StorageClassInput, each);
    for (const Varying& each : entry.outputs) declare(entry, StorageClassOutput, each);
  }
}

void SpirvEntries::declare(const Entry& entry, StorageClass storage, const Varying& varying) {
  const Port port = varying.port;
  const bool is_input = storage == StorageClassInput;
  const uint32_t count = varying.per_vertex ? entry.vertices_in : port == Port::sample_mask ? 1 : 0;
  const SpirvId held = out_.type(varying.type);
  const SpirvId id = out_.declare_variable(count != 0 ? out_.array_type(held, count) : held, storage);
  ports_.push_back({entry.stage, storage, &varying, id});

  const bool of_patch = entry.stage == (is_input ? ShaderStage::tess_eval : ShaderStage::tess_control);
  if (of_patch && !varying.per_vertex && port != Port::tess_coord && port != Port::primitive_index) {
    out_.decorate(id, DecorationPatch);
  }
  if (port >= Port::second_color) return decorate_location(id, entry.stage, is_input, varying);
  const auto [which, capability] = built_in(port, entry.stage);
  out_.require(capability);
  out_.decorate(id, DecorationBuiltIn, {which});
  if (varying.invariant && !is_input) out_.decorate(id, DecorationInvariant);
  if (entry.stage == ShaderStage::fragment && is_input && is_integer(varying.type->scalar)) {
    out_.decorate(id, DecorationFlat);
  }
}

void SpirvEntries::decorate_location(SpirvId id, ShaderStage stage, bool is_input, const Varying& varying) {
  const bool second = varying.port == Port::second_color;
  out_.decorate(id, DecorationLocation, {second ? 0 : location_of(varying.port)});
  if (second) out_.decorate(id, DecorationIndex, {1});
  // Only the fragment stage's say counts.
  if (stage != ShaderStage::fragment || !is_input) return;
  if (varying.interpolation == Interpolation::flat) out_.decorate(id, DecorationFlat);
  if (varying.interpolation == Interpolation::linear) out_.decorate(id, DecorationNoPerspective);
  if (varying.sampling == Sampling::centroid) out_.decorate(id, DecorationCentroid);
  if (varying.sampling != Sampling::sample) return;
  out_.require(CapabilitySampleRateShading);
  out_.decorate(id, DecorationSample);
}

SpirvId SpirvEntries::pointer(ShaderStage stage, StorageClass storage, Port port, SpirvId vertex) {
  const PortVariable& found = *std::ranges::find_if(ports_, [&](const PortVariable& each) {
    return each.stage == stage && each.storage == storage && each.varying->port == port;
  });
  if (!found.varying->per_vertex && port != Port::sample_mask) return found.id;
  const SpirvId type = out_.pointer_type(out_.type(found.varying->type), storage);
  return out_.emit(OpAccessChain, type, std::array{found.id, found.varying->per_vertex ? vertex : out_.integer(0)});
}

Section SpirvEntries::entry_points() {
  static constexpr std::array models{ExecutionModelVertex,
                                     ExecutionModelFragment,
                                     ExecutionModelGLCompute,
                                     ExecutionModelTessellationControl,
                                     ExecutionModelTessellationEvaluation,
                                     ExecutionModelGeometry};
  Section section(64);
  for (const Entry& entry : shader_.entries) {
    std::vector<uint32_t> rest = spirv_string(entry.name);
    for (const PortVariable& each : ports_) {
      if (each.stage == entry.stage) rest.push_back(each.id);
    }
    std::ranges::copy(out_.variables_of(entry.stage), std::back_inserter(rest));
    section.add(OpEntryPoint, {models[static_cast<size_t>(entry.stage)], out_.function(entry.function)}, rest);
  }
  for (const Entry& entry : shader_.entries) write_modes(section, entry);
  return section;
}

void SpirvEntries::write_modes(Section& section, const Entry& entry) {
  static constexpr std::array domains{ExecutionModeTriangles, ExecutionModeQuads, ExecutionModeIsolines};
  static constexpr std::array spacings{ExecutionModeSpacingEqual, ExecutionModeSpacingFractionalEven,
                                       ExecutionModeSpacingFractionalOdd};
  static constexpr std::array primitives{ExecutionModeInputPoints, ExecutionModeInputLines, ExecutionModeTriangles};
  const auto mode = [&](ExecutionMode which, std::initializer_list<uint32_t> values = {}) {
    section.add(OpExecutionMode, {out_.function(entry.function), which}, values);
  };
  switch (entry.stage) {
    case ShaderStage::vertex: return;
    case ShaderStage::fragment:
      if (std::ranges::count(entry.outputs, Port::frag_depth, &Varying::port) != 0) mode(ExecutionModeDepthReplacing);
      if (entry.tests_early) mode(ExecutionModeEarlyFragmentTests);
      return mode(ExecutionModeOriginUpperLeft);
    case ShaderStage::compute:
      return mode(ExecutionModeLocalSize, {entry.workgroup[0], entry.workgroup[1], entry.workgroup[2]});
    case ShaderStage::tess_control:
      out_.require(CapabilityTessellation);
      return mode(ExecutionModeOutputVertices, {entry.vertices_in});
    case ShaderStage::tess_eval:
      out_.require(CapabilityTessellation);
      mode(domains[static_cast<size_t>(entry.domain)]);
      mode(spacings[static_cast<size_t>(entry.spacing)]);
      // Vulkan's domain has v pointing down, so this winds counter-clockwise from u to v.
      return mode(ExecutionModeVertexOrderCw);
    case ShaderStage::geometry:
      out_.require(CapabilityGeometry);
      mode(primitives[entry.vertices_in - 1]);
      mode(ExecutionModeInvocations, {1});
      mode(entry.topology == Topology::point_list   ? ExecutionModeOutputPoints
           : entry.topology == Topology::line_strip ? ExecutionModeOutputLineStrip
                                                    : ExecutionModeOutputTriangleStrip);
      return mode(ExecutionModeOutputVertices, {entry.vertices_out});
  }
}

}  // namespace limn::back
