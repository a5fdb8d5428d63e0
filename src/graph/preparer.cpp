#include "graph/preparer.hpp"

namespace limn::graph {
namespace {

rhi::View view_for(const Binding& binding, const Input& input, const engine::Allocation& allocation) {
  if (allocation.faces && binding.dimension == TextureDimension::d2_array) return allocation.faces;
  return input.mips ? allocation.view : allocation.first_level();
}

}  // namespace

rhi::Usage usage_of(const rhi::Device& device, const Binding& binding) {
  if (binding.kind == BindingKind::texture || !engine::has_storage(device)) return rhi::Usage::sampled;
  const bool reads_buffer = binding.kind == BindingKind::storage_buffer && !binding.is_written();
  return reads_buffer ? rhi::Usage::storage_read : rhi::Usage::storage;
}

void Preparer::begin_frame() {
  allocations_.assign(frame_.resources.size(), {});
  uses_.assign(frame_.resources.size(), {});
  for (const Frame::Import& import : frame_.imports) allocations_[import.resource] = import.allocation;
}

void Preparer::begin_pass(uint32_t pass) {
  pass_ = pass;
  targets_ = {};
  for (const Access& access : frame_.outline.accesses_of(pass)) {
    Use& use = uses_[access.resource];
    use = {pass, use.pass == pass ? use.usage | access.usage : access.usage};
    if (access.role != Role::color && access.role != Role::depth) continue;
    const engine::Shape& shape = frame_.outline.resources[access.resource].shape;
    targets_.samples = shape.samples;
    targets_.depth |= access.role == Role::depth;
    if (access.role == Role::color) targets_.formats[targets_.count++] = shape.format;
  }
}

Result<engine::Allocation> Preparer::allocation(Version resource, rhi::Usage usage) const {
  if (resource.frame != frame_.id) return fail("stale-handle", "uses a handle that is null or from another frame");
  const Use& use = uses_[resource.resource];
  if (use.pass != pass_ || !has_all(use.usage, usage)) {
    return fail("undeclared-access", "uses `{}` in a way that it did not declare",
                frame_.resources[resource.resource].name);
  }
  return allocations_[resource.resource];
}

Result<> Preparer::bind_inputs(const Blueprint& blueprint, std::span<const Input> inputs,
                               engine::PipelineState& state) {
  if (inputs.size() != blueprint.bindings.size()) {
    return fail("input-count", "gives {} inputs to {}, which takes {}", inputs.size(), blueprint.label,
                blueprint.bindings.size());
  }
  bound_.assign(inputs.size(), {});
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (blueprint.bindings[i].kind == BindingKind::sampler) continue;
    LIMN_LET(bound_[i].allocation, allocation(inputs[i].resource, usage_of(engine_.device(), blueprint.bindings[i])));
    bound_[i].allocation.view = view_for(blueprint.bindings[i], inputs[i], bound_[i].allocation);
    if (blueprint.bindings[i].kind != BindingKind::storage_texture) continue;
    state.targets.formats.at(state.targets.count++) =
        frame_.outline.resources[inputs[i].resource.resource].shape.format;
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (blueprint.bindings[i].kind != BindingKind::sampler) continue;
    const uint32_t texture = blueprint.bindings[i].texture;
    const bool filters =
        engine_.device().can_filter(frame_.outline.resources[inputs[texture].resource.resource].shape.format);
    if (!filters) state.stop_filtering(texture, inputs[texture].mips);
    LIMN_LET(bound_[i].sampler,
             engine_.bindings().sampler({filters ? inputs[i].filter : Filter::nearest, inputs[i].wrap}));
  }
  return {};
}

Result<BoundProgram> Preparer::program(const ProgramDesc& desc) {
  const Blueprint* blueprint = engine_.pipelines().find(desc.shader);
  if (!blueprint) return fail("destroyed-resource", "uses a shader that has been released");
  engine::PipelineState state{targets_, desc.workgroup, desc.blend, desc.mesh};
  LIMN_TRY(bind_inputs(*blueprint, desc.inputs, state));
  LIMN_LET(const engine::Pipeline pipeline, engine_.pipelines().need(desc.shader, state));

  BoundProgram program;
  program.pass_ = frame_.ticket(pass_);
  program.pipeline_ = pipeline.handle;
  if (const rhi::BindLayout layout = pipeline.layouts[uniform_group]) {
    const engine::Bound block{.allocation = {.buffer = desc.arena}, .bytes = blueprint->uniforms.size};
    LIMN_LET(program.uniforms_, engine_.bindings().group(blueprint->label, layout, {&block, 1}));
  }
  if (const rhi::BindLayout layout = pipeline.layouts[resource_group]) {
    LIMN_LET(program.resources_, engine_.bindings().group(blueprint->label, layout, bound_));
  }
  return program;
}

Result<BoundGroup> Preparer::group(std::string_view label, rhi::BindLayout layout, std::span<const GroupInput> inputs) {
  bound_.clear();
  for (const GroupInput& input : inputs) {
    engine::Bound& bound = bound_.emplace_back(engine::Bound{{.buffer = input.arena}, input.sampler, input.bytes});
    if (input.arena || input.sampler) continue;
    LIMN_LET(bound.allocation, allocation(input.resource, input.usage));
  }
  BoundGroup group;
  group.pass_ = frame_.ticket(pass_);
  LIMN_LET(group.handle_, engine_.bindings().group(label, layout, bound_));
  return group;
}

Result<Geometry> Preparer::geometry(Buffer vertices, Buffer indices) {
  const auto buffer_of = [&](Buffer buffer, rhi::Usage usage) -> Result<rhi::Buffer> {
    if (!buffer) return rhi::Buffer();
    LIMN_LET(const engine::Allocation found, allocation(buffer, usage));
    return found.buffer;
  };
  Geometry geometry;
  geometry.pass_ = frame_.ticket(pass_);
  LIMN_LET(geometry.vertices_, buffer_of(vertices, rhi::Usage::vertex));
  LIMN_LET(geometry.indices_, buffer_of(indices, rhi::Usage::index));
  return geometry;
}

}  // namespace limn::graph
