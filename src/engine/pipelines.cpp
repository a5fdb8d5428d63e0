#include "engine/pipelines.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "engine/build.hpp"

namespace limn::engine {
namespace {

using Layouts = std::array<rhi::BindLayout, 2>;

rhi::BindLayoutEntry layout_entry(const rhi::Device& device, const Blueprint& blueprint, uint32_t index,
                                  const PipelineState& state) {
  const Binding& binding = blueprint.bindings[index];
  rhi::BindLayoutEntry entry{.stages = binding.stages, .dimension = dimension_of(binding.dimension).value()};
  switch (binding.kind) {
    case BindingKind::texture: {
      const bool sampled = std::ranges::any_of(blueprint.bindings, [&](const Binding& other) {
        return other.kind == BindingKind::sampler && other.texture == index;
      });
      entry.type = rhi::BindingType::texture;
      entry.sample_type = sampled && state.filters(index) ? SampleType::filterable : SampleType::unfilterable;
      break;
    }
    case BindingKind::sampler:
      entry.type = state.filters(binding.texture) ? rhi::BindingType::sampler : rhi::BindingType::nearest_sampler;
      break;
    case BindingKind::storage_texture:
      entry.type = rhi::BindingType::storage_texture;
      if (binding.access == BindingAccess::read) entry.access = rhi::StorageAccess::read;
      if (binding.access == BindingAccess::read_write) entry.access = rhi::StorageAccess::read_write;
      entry.format =
          state.targets
              .formats[std::ranges::count(std::span(blueprint.bindings).first(index), binding.kind, &Binding::kind)];
      break;
    case BindingKind::storage_buffer:
      if (!has_storage(device))
        return {.type = rhi::BindingType::texture, .stages = binding.stages, .sample_type = SampleType::uint};
      entry.type = binding.access == BindingAccess::read ? rhi::BindingType::read_only_storage_buffer
                                                         : rhi::BindingType::storage_buffer;
      break;
  }
  return entry;
}

/// Fills `layouts` as it goes, so that the caller can destroy them after an error.
Result<> create_layouts(rhi::Device& device, const Blueprint& blueprint, const PipelineState& state, Layouts& layouts) {
  if (blueprint.uniforms.size != 0) {
    rhi::BindLayoutEntry block{.type = rhi::BindingType::uniform_buffer, .dynamic = true};
    if (blueprint.uniforms.size <= rhi::max_inline_bytes) block.inline_bytes = blueprint.uniforms.size;
    for (const EntryPoint& entry : blueprint.code.entry_points) block.stages |= stage_bit(entry.stage);
    LIMN_LET(layouts[uniform_group], device.create_bind_layout({blueprint.label, {&block, 1}}));
  }
  if (blueprint.bindings.empty()) return {};
  if (blueprint.bindings.size() > PipelineState::max_bindings) {
    return fail("too-many-bindings", "{} uses {} textures, samplers and buffers; the limit is {}", blueprint.label,
                blueprint.bindings.size(), PipelineState::max_bindings);
  }
  std::vector<rhi::BindLayoutEntry> entries(blueprint.bindings.size());
  for (uint32_t index = 0; index < entries.size(); ++index)
    entries[index] = layout_entry(device, blueprint, index, state);
  LIMN_LET(layouts[resource_group], device.create_bind_layout({blueprint.label, entries}));
  return {};
}

rhi::DepthState depth_state(const DrawState& draw, bool attached) {
  if (draw.depth == DepthConvention::none) return {.attached = attached};
  return {.attached = attached, .write = true, .compare = draw.compare.value_or(usual_compare(draw.depth))};
}

Result<rhi::Pipeline> start_build(rhi::Device& device, const Blueprint& blueprint, rhi::Shader module,
                                  const PipelineState& state, const Layouts& layouts) {
  std::vector<uint32_t> flags;
  for (uint32_t binding = 0; binding < blueprint.bindings.size(); ++binding) {
    if (!state.filters(binding)) flags.push_back(binding);
    if ((state.unfilterable_mips >> binding & 1U) != 0) flags.push_back(binding + Binding::mips_flag);
  }
  if (!blueprint.draw) {
    return device.create_pipeline(
        rhi::ComputePipelineDesc{blueprint.label, layouts, stage_of(blueprint, module, ShaderStage::compute), flags});
  }

  const DrawState& draw = *blueprint.draw;
  std::vector<rhi::VertexAttribute> attributes;
  attributes.reserve(draw.attributes.size());
  for (const MeshAttribute attribute : draw.attributes) {
    const auto location = static_cast<uint32_t>(attribute);
    attributes.push_back({location, mesh_attribute_formats[location], state.mesh.offsets[location]});
  }
  const rhi::VertexBufferLayout vertices{state.mesh.stride, attributes};
  std::vector<rhi::ColorTarget> targets(state.targets.count);
  for (size_t i = 0; i < targets.size(); ++i) targets[i] = {state.targets.formats[i], state.blend};

  return device.create_pipeline(rhi::RenderPipelineDesc{
      .label = blueprint.label,
      .layouts = layouts,
      .vertex = stage_of(blueprint, module, ShaderStage::vertex),
      .fragment = stage_of(blueprint, module, ShaderStage::fragment),
      .flags = flags,
      .vertex_buffers = {&vertices, attributes.empty() ? 0U : 1U},
      .targets = targets,
      .depth = depth_state(draw, state.targets.depth),
      .topology = draw.topology,
      .cull = draw.cull,
      .samples = state.targets.samples,
  });
}

}  // namespace

bool has_storage(const rhi::Device& device) { return device.adapter().capabilities.has(rhi::Capability::compute); }

Result<rhi::Shader> create_shader(rhi::Device& device, const Blueprint& blueprint) {
  const ShaderCode& code = blueprint.code;
  std::vector<rhi::GlslEntry> glsl(code.glsl.size());
  for (size_t i = 0; i < glsl.size(); ++i) glsl[i] = {code.entry_points[i].name, code.glsl[i]};
  return device.create_shader({blueprint.label, code.spirv, glsl, code.wgsl});
}

rhi::Stage stage_of(const Blueprint& blueprint, rhi::Shader module, ShaderStage stage) {
  const auto entry = std::ranges::find(blueprint.code.entry_points, stage, &EntryPoint::stage);
  return entry == blueprint.code.entry_points.end() ? rhi::Stage{} : rhi::Stage{module, entry->name};
}

Pipelines::~Pipelines() {
  shaders_.for_each([&](ShaderId, const Shader& shader) { destroy(shader); });
}

ShaderId Pipelines::acquire(const Blueprint& blueprint) {
  ShaderId& id = by_hash_[blueprint.hash];
  if (!id) id = shaders_.add({.blueprint = blueprint});
  Shader& shader = shaders_[id];
  shader.blueprint.label = blueprint.label;
  shader.blueprint.place = blueprint.place;
  ++shader.holders;
  return id;
}

void Pipelines::release(ShaderId shader) {
  if (--shaders_[shader].holders == 0) released_.push_back(shader);
}

const Blueprint* Pipelines::find(ShaderId id) const {
  const Shader* shader = shaders_.find(id);
  return shader ? &shader->blueprint : nullptr;
}

Result<Pipelines::Variant*> Pipelines::find_or_start(Shader& shader, const PipelineState& state) {
  const auto found = std::ranges::find(shader.variants, state, &Variant::state);
  if (found != shader.variants.end()) return &*found;

  const Blueprint& blueprint = shader.blueprint;
  Variant variant{state};
  if (blueprint.compute) {
    const ShaderCode& code = blueprint.code;
    LIMN_LET(variant.module, device_.create_shader({blueprint.label, code.spirv, {}, code.wgsl, state.workgroup}));
  } else if (!shader.module) {
    LIMN_LET(shader.module, create_shader(device_, blueprint));
  }
  Result<rhi::Pipeline> handle = create_layouts(device_, blueprint, state, variant.pipeline.layouts).and_then([&] {
    return start_build(device_, blueprint, variant.module ? variant.module : shader.module, state,
                       variant.pipeline.layouts);
  });
  if (!handle) {
    destroy(variant);
    return Failure(std::move(handle.error()));
  }
  variant.pipeline.handle = *handle;
  ++builds_;
  return &shader.variants.emplace_back(variant);
}

Result<Pipeline> Pipelines::need(ShaderId shader, const PipelineState& state) {
  LIMN_LET(Variant* const variant, find_or_start(shaders_[shader], state));
  variant->needed = true;
  if (!variant->built) awaited_.push_back(shader);
  return variant->pipeline;
}

Result<> Pipelines::wait_for_needed() {
  for (const ShaderId id : awaited_) {
    Shader& shader = shaders_[id];
    for (auto variant = shader.variants.begin(); variant != shader.variants.end(); ++variant) {
      if (!variant->needed || variant->built) continue;
      if (Result<> built = device_.wait(variant->pipeline.handle); !built) {
        destroy(*variant);  // So that the next need tries again.
        shader.variants.erase(variant);
        built.error().place = shader.blueprint.place;
        return built;
      }
      variant->built = true;
    }
  }
  return {};
}

void Pipelines::expect(ShaderId shader, const PipelineState& state) {
  std::ignore = find_or_start(shaders_[shader], state);
}

bool Pipelines::settled(ShaderId shader) {
  return std::ranges::all_of(shaders_[shader].variants, [&](const Variant& variant) {
    return variant.built || device_.poll(variant.pipeline.handle).value_or(true);
  });
}

std::vector<PipelineState> Pipelines::likely_states(ShaderId shader) const {
  const std::vector<Variant>& variants = shaders_[shader].variants;
  const bool any_needed = std::ranges::any_of(variants, &Variant::needed);
  std::vector<PipelineState> states;
  for (const Variant& variant : variants) {
    if (variant.needed == any_needed) states.push_back(variant.state);
  }
  return states;
}

void Pipelines::free_released() {
  awaited_.clear();
  for (const ShaderId id : released_) {
    const Shader* shader = shaders_.find(id);
    if (!shader || shader->holders != 0) continue;
    by_hash_.erase(shader->blueprint.hash);
    destroy(shaders_.remove(id));
  }
  released_.clear();
}

Result<> Pipelines::rebuild_all() {
  shaders_.for_each([&](ShaderId id, Shader& shader) {
    const std::vector<PipelineState> states = likely_states(id);
    shader.variants.clear();
    shader.module = {};
    for (const PipelineState& state : states) expect(id, state);
  });
  // A build that never could be made has its holder to report that.
  const auto check = [](Result<> built) {
    return built || built.error().id == "out-of-memory" || built.error().id == "device-lost" ? built : Result<>();
  };
  for (Build* build : named_) LIMN_TRY(check(build->create()));
  for (const Build* build : named_) LIMN_TRY(check(device_.wait(build->handle)));
  return {};
}

void Pipelines::destroy(Build& build) {
  std::erase(named_, &build);
  destroy(build.handle, build.layouts);
}

void Pipelines::destroy(rhi::Pipeline handle, std::span<const rhi::BindLayout> layouts) {
  device_.destroy(handle);
  for (const rhi::BindLayout layout : layouts) {
    if (layout) bindings_.forget(layout);
    device_.destroy(layout);
  }
}

void Pipelines::destroy(const Variant& variant) {
  destroy(variant.pipeline.handle, variant.pipeline.layouts);
  device_.destroy(variant.module);
}

void Pipelines::destroy(const Shader& shader) {
  for (const Variant& variant : shader.variants) destroy(variant);
  device_.destroy(shader.module);
}

}  // namespace limn::engine
