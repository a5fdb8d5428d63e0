#include "engine/build.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace limn::engine {
namespace {

Result<> check_device(const rhi::Device& device, const LinkedProgram& program) {
  const Blueprint& blueprint = program.blueprint;
  for (uint32_t index = 0; index < shader_feature_count; ++index) {
    const auto feature = static_cast<ShaderFeature>(index);
    if (blueprint.features.has(feature)) LIMN_TRY(device.require(rhi::capability_for(feature), blueprint.label));
  }
  if (program.interface().unset_overrides.empty()) return {};
  return fail("unset-override", "{} uses the override `{}`; give it a value in the library's options", blueprint.label,
              program.interface().unset_overrides.front());
}

bool is_integer(SampleType type) { return type == SampleType::uint || type == SampleType::sint; }

Result<> check_outputs(const LinkedProgram& program, const PipelineOptions& options) {
  const ProgramInterface& interface = program.interface();
  const std::string& label = program.blueprint.label;
  if (interface.writes_depth && options.depth == DepthConvention::none) {
    return fail("target-mismatch", "{} writes depth, but the pipeline has none", label);
  }
  const bool needs_alpha =
      options.blend == Blend::alpha || options.blend == Blend::premultiplied || options.raster.alpha_to_coverage;
  for (uint32_t location = 0; location < options.colors.size(); ++location) {
    const FormatInfo& format = format_info(options.colors[location]);
    const auto output = std::ranges::find(interface.outputs, location, &ColorOutput::location);
    const uint32_t components = needs_alpha ? 4 : format.channels;
    if (output == interface.outputs.end() || output->components < components ||
        ((is_integer(output->sample_type) || is_integer(format.sample_type)) &&
         output->sample_type != format.sample_type)) {
      return fail("target-mismatch", "{} must write {} {} to @location({}), for a target of {}", label, components,
                  is_integer(format.sample_type) ? "integers" : "floats", location, format.name);
    }
  }
  return {};
}

Result<> check_primitives(const LinkedProgram& program, Topology topology) {
  const ProgramInterface& interface = program.interface();
  const uint32_t given = topology == Topology::point_list ? 1 : topology >= Topology::line_list ? 2 : 3;
  if (interface.primitive_size == 0 || interface.patch_size != 0 || interface.primitive_size == given) return {};
  return fail("topology-mismatch", "the geometry stage of {} takes {} vertices, but the topology gives {}",
              program.blueprint.label, interface.primitive_size, given);
}

/// Floats, unsigned or signed.
uint32_t family_of(VertexFormat format) {
  return format == VertexFormat::unorm8x4 ? 0 : static_cast<uint32_t>(format) / 4;
}

Result<> check_inputs(const LinkedProgram& program, std::span<const VertexLayout> buffers) {
  for (const VertexInput& input : program.interface().inputs) {
    // A missing component is filled in, which would make nonsense of a number that spans several.
    const bool exact = input.type.starts_with("pair") || input.type.find("f64") != std::string::npos;
    uint32_t location = input.location;
    for (const VertexFormat wanted : input.formats) {
      const auto serves = [&](const VertexAttribute& attribute) {
        return attribute.location == location &&
               (exact ? attribute.format == wanted : family_of(attribute.format) == family_of(wanted));
      };
      if (std::ranges::none_of(buffers,
                               [&](const VertexLayout& one) { return std::ranges::any_of(one.attributes, serves); })) {
        return fail("vertex-mismatch", "no attribute at location {} suits the input `{}: {}` of {}", location,
                    input.name, input.type, program.blueprint.label);
      }
      ++location;
    }
  }
  return {};
}

std::optional<TextureFormat> format_named(std::string_view name) {
  for (uint32_t format = 0; format < texture_format_count; ++format) {
    if (format_info(TextureFormat(format)).name == name) return TextureFormat(format);
  }
  return std::nullopt;
}

Result<rhi::BindLayoutEntry> layout_entry(const Slot& slot) {
  using enum rhi::BindingType;
  rhi::BindLayoutEntry entry{.stages = slot.stages};
  switch (slot.kind) {
    case SlotKind::uniform_buffer: entry.dynamic = true; return entry;
    case SlotKind::storage_buffer:
      entry.type = slot.access == BindingAccess::read ? read_only_storage_buffer : storage_buffer;
      return entry;
    case SlotKind::sampler: entry.type = sampler; return entry;
    case SlotKind::comparison_sampler: entry.type = comparison_sampler; return entry;
    case SlotKind::texture: entry.type = texture; break;
    case SlotKind::storage_texture: entry.type = storage_texture; break;
  }
  const std::optional<rhi::Dimension> dimension = dimension_of(slot.dimension);
  const std::optional<TextureFormat> format = entry.type == texture ? entry.format : format_named(slot.texel_format);
  if (!dimension || !format) {
    return fail("bad-binding", "Limn makes no texture with the {} of `{}`", format ? "dimension" : "format", slot.name);
  }
  entry.sample_type = slot.sample_type;
  entry.dimension = *dimension;
  entry.multisampled = slot.multisampled;
  entry.format = *format;
  return entry;
}

Result<rhi::BindLayout> create_layout(rhi::Device& device, std::string_view label, const GroupLayout& group) {
  if (group.slots.empty()) return rhi::BindLayout();
  std::vector<rhi::BindLayoutEntry> entries;
  std::vector<uint32_t> numbers;
  for (const Slot& slot : group.slots) {
    LIMN_LET(entries.emplace_back(), layout_entry(slot));
    numbers.push_back(slot.binding);
  }
  const Slot& first = group.slots.front();
  if (entries.size() == 1 && entries[0].dynamic && first.name == named_groups.back() &&
      first.block.size <= rhi::max_inline_bytes) {
    entries[0].inline_bytes = first.block.size;
  }
  return device.create_bind_layout({label, entries, numbers});
}

Result<rhi::Pipeline> create_pipeline(rhi::Device& device, const LinkedProgram& program, const PipelineOptions& options,
                                      std::span<const VertexLayout> vertex_buffers,
                                      std::span<const rhi::BindLayout> layouts) {
  std::vector<std::vector<rhi::VertexAttribute>> attributes;
  std::vector<rhi::VertexBufferLayout> buffers;
  for (const VertexLayout& buffer : vertex_buffers) {
    std::vector<rhi::VertexAttribute>& own = attributes.emplace_back();
    for (const VertexAttribute& each : buffer.attributes) own.push_back({each.location, each.format, each.offset});
    buffers.push_back({buffer.stride, own, buffer.step == Step::instance});
  }
  std::vector<rhi::ColorTarget> targets(options.colors.size());
  for (size_t i = 0; i < targets.size(); ++i) targets[i] = {options.colors[i], options.blend};

  const Blueprint& blueprint = program.blueprint;
  LIMN_LET(const rhi::Shader module, create_shader(device, blueprint));
  const auto stage = [&](ShaderStage kind) { return stage_of(blueprint, module, kind); };
  Result<rhi::Pipeline> pipeline = device.create_pipeline(rhi::RenderPipelineDesc{
      .label = blueprint.label,
      .layouts = layouts,
      .vertex = stage(ShaderStage::vertex),
      .fragment = stage(ShaderStage::fragment),
      .vertex_buffers = buffers,
      .targets = targets,
      .depth = {options.depth != DepthConvention::none, options.write_depth,
                options.compare.value_or(usual_compare(options.depth))},
      .topology = options.topology,
      .cull = options.cull,
      .samples = options.samples,
      .tess_control = stage(ShaderStage::tess_control),
      .tess_eval = stage(ShaderStage::tess_eval),
      .patch_size = program.interface().patch_size,
      .geometry = stage(ShaderStage::geometry),
      .raster = options.raster,
  });
  device.destroy(module);
  return pipeline;
}

Result<rhi::Pipeline> create_kernel(rhi::Device& device, const Blueprint& blueprint,
                                    std::span<const rhi::BindLayout> layouts) {
  LIMN_LET(const rhi::Shader module, create_shader(device, blueprint));
  Result<rhi::Pipeline> pipeline = device.create_pipeline(
      rhi::ComputePipelineDesc{blueprint.label, layouts, stage_of(blueprint, module, ShaderStage::compute)});
  device.destroy(module);
  return pipeline;
}

}  // namespace

std::optional<rhi::Dimension> dimension_of(TextureDimension dimension) {
  switch (dimension) {
    case TextureDimension::d2: return rhi::Dimension::d2;
    case TextureDimension::d2_array: return rhi::Dimension::d2_array;
    case TextureDimension::cube: return rhi::Dimension::cube;
    case TextureDimension::d3: return rhi::Dimension::d3;
    default: return std::nullopt;
  }
}

rhi::Usage usage_of(const Slot& slot) {
  switch (slot.kind) {
    case SlotKind::uniform_buffer: return rhi::Usage::uniform;
    case SlotKind::storage_buffer:
      return slot.access == BindingAccess::read ? rhi::Usage::storage_read : rhi::Usage::storage;
    case SlotKind::texture: return rhi::Usage::sampled;
    case SlotKind::storage_texture: return rhi::Usage::storage;
    default: return rhi::Usage::undefined;
  }
}

Result<> Build::start_kernel() {
  is_kernel = true;
  return start();
}

Result<> Build::start() {
  engine->pipelines().add(*this);
  return create();
}

Result<> Build::create() {
  rhi::Device& device = engine->device();
  if (!is_kernel && !program->has(ShaderStage::vertex))
    return fail("no-vertex-stage", "{} has no vertex stage, so it cannot draw", program->blueprint.label);
  std::vector<VertexLayout> buffers = options.vertex_buffers;
  if (buffers.empty()) buffers.emplace_back(program->vertex_layout).step = options.step;
  LIMN_TRY(check_device(device, *program));
  LIMN_TRY(check_inputs(*program, buffers));
  LIMN_TRY(check_primitives(*program, options.topology));
  LIMN_TRY(check_outputs(*program, options));
  for (uint32_t group = 0; group < Group::count; ++group) {
    LIMN_LET(layouts[group], create_layout(device, program->blueprint.label, *program->groups[group]));
  }
  LIMN_LET(handle, is_kernel ? create_kernel(device, program->blueprint, layouts)
                             : create_pipeline(device, *program, options, buffers, layouts));
  return {};
}

Build::~Build() { engine->pipelines().destroy(*this); }

}  // namespace limn::engine
