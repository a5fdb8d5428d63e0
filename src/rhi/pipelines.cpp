#include <bitset>

#include "rhi/state.hpp"

namespace limn::rhi {
namespace {

Result<PipelineRecipe> start_recipe(const DeviceState& device, std::string_view label,
                                    std::span<const BindLayout> layouts, std::span<const uint32_t> flags) {
  if (layouts.size() > max_bind_groups) {
    return fail("too-many-bindings", "'{}' has {} bind groups; the limit is {}", label, layouts.size(),
                max_bind_groups);
  }
  PipelineRecipe recipe{.label = std::string(label), .flags = {flags.begin(), flags.end()}};
  std::ranges::sort(recipe.flags);
  recipe.flags.erase(std::unique(recipe.flags.begin(), recipe.flags.end()), recipe.flags.end());
  std::vector<BindLayoutEntry> entries;
  for (size_t group = 0; group < layouts.size(); ++group) {
    if (!layouts[group]) continue;
    LIMN_LET(const BindLayoutObject* layout, device.layouts.need(layouts[group]));
    entries.insert(entries.end(), layout->entries.begin(), layout->entries.end());
    recipe.layouts[group] = device.layouts[layouts[group]];
  }
  LIMN_TRY(check_binding_counts(label, entries));
  return recipe;
}

Result<> add_stage(const DeviceState& device, PipelineRecipe& recipe, ShaderStage kind, const Stage& stage) {
  LIMN_TRY(device.shaders.need(stage.shader));
  recipe.stages.push_back({kind, device.shaders[stage.shader], std::string(stage.entry)});
  return {};
}

Result<> add_optional_stages(const DeviceState& device, PipelineRecipe& recipe, const RenderPipelineDesc& desc) {
  if (desc.tess_control.shader || desc.tess_eval.shader) {
    LIMN_TRY(device.require(Capability::tessellation, "a tessellation stage"));
    if (desc.patch_size == 0 || desc.patch_size > max_patch_size) {
      return fail("bad-patch", "a patch of '{}' must have 1 to {} control points", desc.label, max_patch_size);
    }
    recipe.patch_size = desc.patch_size;
    LIMN_TRY(add_stage(device, recipe, ShaderStage::tess_control, desc.tess_control));
    LIMN_TRY(add_stage(device, recipe, ShaderStage::tess_eval, desc.tess_eval));
  }
  if (!desc.geometry.shader) return {};
  LIMN_TRY(device.require(Capability::geometry, "a geometry stage"));
  return add_stage(device, recipe, ShaderStage::geometry, desc.geometry);
}

Result<> add_vertex_buffers(PipelineRecipe& recipe, std::span<const VertexBufferLayout> buffers) {
  const auto refuse = [&](std::string_view why) { return fail("bad-vertex-layout", "'{}': {}", recipe.label, why); };
  if (buffers.size() > max_vertex_buffers) return refuse("there can be at most 8 vertex buffers");
  std::bitset<max_vertex_attributes> locations;
  for (const VertexBufferLayout& buffer : buffers) {
    if (buffer.stride % 4 != 0 || buffer.stride > max_vertex_stride) {
      return refuse("a stride must be a multiple of 4, and at most 2048");
    }
    uint32_t reach = 0;
    for (const VertexAttribute& attribute : buffer.attributes) {
      if (attribute.location >= max_vertex_attributes || locations[attribute.location]) {
        return refuse("each attribute needs its own location, below 16");
      }
      const uint32_t size = byte_size(attribute.format);
      if (attribute.offset % 4 != 0 ||
          !fits(attribute.offset, size, buffer.stride ? buffer.stride : max_vertex_stride)) {
        return refuse("an attribute must start at a multiple of 4, and end within the stride");
      }
      locations.set(attribute.location);
      reach = std::max(reach, attribute.offset + size);
    }
    recipe.vertex_buffers.push_back(
        {buffer.stride, reach, buffer.per_instance, {buffer.attributes.begin(), buffer.attributes.end()}});
  }
  return {};
}

Result<> add_targets(const Device& device, PipelineRecipe& recipe, const RenderPipelineDesc& desc) {
  if (const uint32_t limit = device.adapter().limits.color_targets; desc.targets.size() > limit) {
    return fail("too-many-targets", "'{}' has {} targets; the limit is {}", desc.label, desc.targets.size(), limit);
  }
  if (desc.targets.empty() && !desc.depth.attached) return fail("no-targets", "'{}' draws into nothing", desc.label);
  if (desc.samples != 1 && desc.samples != 4) {
    return fail("bad-sample-count", "'{}' must have 1 or 4 samples", desc.label);
  }
  if (desc.raster.alpha_to_coverage && (desc.samples == 1 || desc.targets.empty())) {
    return fail("bad-sample-count", "'{}' turns alpha into coverage, so it needs a colour with 4 samples", desc.label);
  }
  recipe.targets = {.samples = desc.samples, .depth = desc.depth.attached};
  for (const ColorTarget& target : desc.targets) {
    const FormatInfo& format = format_info(target.format);
    if (format.sample_type == SampleType::depth || (desc.samples > 1 && !format.multisample)) {
      return fail("bad-format", "'{}' cannot draw colour into {} with {} samples", desc.label, format.name,
                  desc.samples);
    }
    if (target.blend != Blend::replace && !device.can_blend(target.format)) {
      return fail("not-blendable", "'{}' blends into {}, which this device cannot do; use rgba16float", desc.label,
                  format.name);
    }
    recipe.blends[recipe.targets.count] = target.blend;
    recipe.targets.formats[recipe.targets.count++] = target.format;
  }
  return check_target_bytes(desc.label, recipe.targets);
}

/// Takes the pipeline back from the driver's workers, if they are done with it.
void finish_build(Driver& driver, PipelineObject& pipeline, bool wait) {
  if (!pipeline.with_driver) return;
  Result<bool> built = driver.ask([&](Backend& backend) { return backend.finish_pipeline(**pipeline.native, wait); });
  pipeline.with_driver = built && !*built;
  if (!built) pipeline.native = Failure(std::move(built.error()));
}

Pipeline start_build(DeviceState& device, PipelineRecipe recipe) {
  auto pipeline = std::make_shared<PipelineObject>();
  pipeline->label = recipe.label;
  for (uint32_t group = 0; group < max_bind_groups; ++group) {
    if (recipe.layouts[group]) pipeline->shapes[group] = recipe.layouts[group]->shape;
  }
  pipeline->recipe = std::move(recipe);
  pipeline->build = std::make_shared<Task>([&driver = device.driver, &object = *pipeline] {
    object.native = driver.ask([&](Backend& backend) { return backend.build_pipeline(object.recipe); });
    object.recipe.stages.clear();
  });
  if (device.driver.builds_pipelines()) {
    pipeline->build->run();
    pipeline->with_driver = pipeline->native.has_value();
    if (!device.jobs) finish_build(device.driver, *pipeline, true);
  } else if (device.jobs) {
    device.jobs->run([build = pipeline->build] { build->run(); });
  } else {
    pipeline->build->run();
  }
  return device.pipelines.add(std::move(pipeline));
}

}  // namespace

Result<> check_target_bytes(std::string_view label, const TargetSet& targets) {
  uint64_t bytes = 0;
  for (const TextureFormat format : std::span(targets.formats).first(targets.count)) {
    // WebGPU charges four-channel formats of 4 bytes as 8, because tiled GPUs widen them.
    const FormatInfo& info = format_info(format);
    const uint32_t alignment = format == TextureFormat::rgb10a2unorm ? 4 : info.bytes / info.channels;
    bytes = align_up(bytes, alignment) + (info.channels == 4 ? std::max<uint32_t>(info.bytes, 8) : info.bytes);
  }
  if (bytes <= max_color_bytes_per_sample) return {};
  return fail("too-many-targets", "the targets of '{}' take {} bytes a pixel; the limit is {}", label, bytes,
              max_color_bytes_per_sample);
}

Result<Pipeline> Device::create_pipeline(const RenderPipelineDesc& desc) {
  LIMN_LET(PipelineRecipe recipe, start_recipe(*state_, desc.label, desc.layouts, desc.flags));
  LIMN_TRY(add_stage(*state_, recipe, ShaderStage::vertex, desc.vertex));
  LIMN_TRY(add_optional_stages(*state_, recipe, desc));
  if (desc.fragment.shader || !desc.targets.empty()) {
    LIMN_TRY(add_stage(*state_, recipe, ShaderStage::fragment, desc.fragment));
  }
  LIMN_TRY(add_vertex_buffers(recipe, desc.vertex_buffers));
  LIMN_TRY(add_targets(*this, recipe, desc));
  if (std::ranges::adjacent_find(desc.targets, std::not_equal_to(), &ColorTarget::blend) != desc.targets.end()) {
    LIMN_TRY(state_->require(Capability::independent_blend, "a blend for each target"));
  }
  if (desc.depth.attached) recipe.depth = desc.depth;
  recipe.topology = desc.topology;
  recipe.cull = desc.cull;
  recipe.raster = desc.raster;
  return start_build(*state_, std::move(recipe));
}

Result<Pipeline> Device::create_pipeline(const ComputePipelineDesc& desc) {
  LIMN_TRY(state_->require(Capability::compute, "a compute pipeline"));
  LIMN_LET(PipelineRecipe recipe, start_recipe(*state_, desc.label, desc.layouts, desc.flags));
  LIMN_TRY(add_stage(*state_, recipe, ShaderStage::compute, desc.compute));
  recipe.compute = true;
  return start_build(*state_, std::move(recipe));
}

Result<bool> Device::poll(Pipeline pipeline) {
  LIMN_LET(PipelineObject* const object, state_->pipelines.need(pipeline));
  if (!object->build->done()) return false;
  finish_build(state_->driver, *object, false);
  if (!object->native) return Failure(object->native.error());
  return !object->with_driver;
}

Result<> Device::wait(Pipeline pipeline) {
  LIMN_LET(PipelineObject* const object, state_->pipelines.need(pipeline));
  object->build->run();
  finish_build(state_->driver, *object, true);
  LIMN_TRY(poll(pipeline));
  return {};
}

}  // namespace limn::rhi
