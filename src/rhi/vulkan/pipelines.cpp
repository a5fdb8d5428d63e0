#include "rhi/vulkan/pipelines.hpp"

#include <algorithm>
#include <cstring>
#include <spirv/unified1/spirv.hpp>

#include "rhi/vulkan/push_constants.hpp"

namespace limn::rhi::vulkan {
namespace {

constexpr size_t header_words = 5;

/// Reads the entry points, so that a wrong name is an error of ours and not a crash in the driver.
Result<> read_entry_points(const ShaderDesc& desc, VulkanShader& shader) {
  constexpr uint32_t magic = 0x07230203;
  constexpr uint32_t op_entry_point = 15;
  constexpr uint32_t op_function = 54;
  constexpr std::array<ShaderStage, shader_stage_count> by_model{ShaderStage::vertex,    ShaderStage::tess_control,
                                                                 ShaderStage::tess_eval, ShaderStage::geometry,
                                                                 ShaderStage::fragment,  ShaderStage::compute};
  const auto refuse = [&] { return fail("bad-shader", "'{}' is not SPIR-V", desc.label); };
  if (desc.spirv.size() <= header_words || desc.spirv[0] != magic) return refuse();
  for (auto rest = desc.spirv.subspan(header_words); !rest.empty() && (rest[0] & 0xFFFFU) != op_function;) {
    const uint32_t words = rest[0] >> 16U;
    if (words == 0 || words > rest.size()) return refuse();
    if ((rest[0] & 0xFFFFU) == op_entry_point && words > 3 && rest[1] < by_model.size()) {
      const auto* name = reinterpret_cast<const char*>(&rest[3]);
      shader.entry_points.emplace_back(by_model[rest[1]], std::string(name, strnlen(name, (words - 3) * 4)));
    }
    rest = rest.subspan(words);
  }
  return {};
}

void set_workgroup(std::span<uint32_t> spirv, std::array<uint32_t, 3> shape) {
  for (size_t at = header_words; at < spirv.size(); at += spirv[at] >> spv::WordCountShift) {
    if ((spirv[at] & spv::OpCodeMask) == spv::OpExecutionMode && spirv[at + 2] == spv::ExecutionModeLocalSize) {
      std::ranges::copy(shape, &spirv[at + 3]);
    }
  }
}

Result<std::vector<VkPipelineShaderStageCreateInfo>> describe_stages(const PipelineRecipe& recipe,
                                                                     const VkSpecializationInfo& constants) {
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  for (const RecipeStage& stage : recipe.stages) {
    const auto& shader = static_cast<const VulkanShader&>(*stage.shader);
    if (std::ranges::count(shader.entry_points, std::pair(stage.stage, stage.entry)) == 0) {
      return fail("missing-entry-point", "'{}' has no entry point '{}' for that stage", shader.label, stage.entry);
    }
    stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = vulkan::native(stage.stage),
                      .module = shader.handle,
                      .pName = stage.entry.c_str(),
                      .pSpecializationInfo = recipe.flags.empty() ? nullptr : &constants});
  }
  return stages;
}

/// Swaps in shaders that take the recipe's inline block as push constants, if it has one and they all can.
Result<> use_push_constants(PipelineRecipe& recipe, VulkanPipeline& pipeline) {
  auto* const layout = std::ranges::find_if(recipe.layouts, [](const Owned<BindLayoutObject>& each) {
    return each && !each->entries.empty() && each->entries[0].inline_bytes != 0;
  });
  if (recipe.compute || layout == recipe.layouts.end()) return {};
  const auto group = static_cast<uint32_t>(layout - recipe.layouts.begin());
  std::vector<RecipeStage> stages = recipe.stages;
  for (size_t i = 0; i < stages.size(); ++i) {
    if (i > 0 && recipe.stages[i].shader == recipe.stages[i - 1].shader) {
      stages[i].shader = stages[i - 1].shader;
      continue;
    }
    const auto& shader = static_cast<const VulkanShader&>(*stages[i].shader);
    const std::optional<std::vector<uint32_t>> pushing = with_push_constants(shader.spirv, group);
    if (!pushing) return {};
    LIMN_LET(stages[i].shader, make_shader(pipeline.context, {shader.label, *pushing}));
  }
  recipe.stages = std::move(stages);
  pipeline.pushed_group = group;
  return {};
}

Result<> create_layout(const PipelineRecipe& recipe, VulkanPipeline& pipeline) {
  const Context& context = pipeline.context;
  std::array<VkDescriptorSetLayout, max_bind_groups> sets{};
  uint32_t count = 0;
  for (uint32_t group = 0; group < max_bind_groups; ++group) {
    const auto* layout = static_cast<const VulkanBindLayout*>(recipe.layouts[group].get());
    sets[group] = layout ? layout->handle : context.empty_layout;
    if (layout) count = group + 1;
  }
  // The same range for all, or else groups would not stay bound from one pipeline to the next.
  const VkPushConstantRange range{VK_SHADER_STAGE_ALL_GRAPHICS, 0, max_inline_bytes};
  const VkPipelineLayoutCreateInfo info{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, count, sets.data(), 1, &range};
  return check(context.vk.vkCreatePipelineLayout(context.device, &info, nullptr, &pipeline.layout), "build",
               recipe.label);
}

VkFormat native(VertexFormat format) {
  constexpr std::array formats{VK_FORMAT_R32_SFLOAT,          VK_FORMAT_R32G32_SFLOAT,     VK_FORMAT_R32G32B32_SFLOAT,
                               VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R32_UINT,          VK_FORMAT_R32G32_UINT,
                               VK_FORMAT_R32G32B32_UINT,      VK_FORMAT_R32G32B32A32_UINT, VK_FORMAT_R32_SINT,
                               VK_FORMAT_R32G32_SINT,         VK_FORMAT_R32G32B32_SINT,    VK_FORMAT_R32G32B32A32_SINT,
                               VK_FORMAT_R8G8B8A8_UNORM};
  return formats[static_cast<size_t>(format)];
}

VkPipelineColorBlendAttachmentState blend_state(Blend blend, const std::array<bool, 4>& writes) {
  struct Factors {
    VkBlendFactor source_color;
    VkBlendFactor source_alpha;
    VkBlendFactor target;
  };
  constexpr std::array<Factors, 5> table{{
      {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ZERO},                       // replace
      {VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA},  // alpha
      {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA},        // premultiplied
      {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE},                        // add
      {VK_BLEND_FACTOR_DST_COLOR, VK_BLEND_FACTOR_DST_ALPHA, VK_BLEND_FACTOR_ZERO},           // multiply
  }};
  const Factors& factors = table[static_cast<size_t>(blend)];
  VkColorComponentFlags mask = 0;
  for (uint32_t channel = 0; channel < writes.size(); ++channel) mask |= writes[channel] ? 1U << channel : 0;
  return {.blendEnable = blend != Blend::replace,
          .srcColorBlendFactor = factors.source_color,
          .dstColorBlendFactor = factors.target,
          .srcAlphaBlendFactor = factors.source_alpha,
          .dstAlphaBlendFactor = factors.target,
          .colorWriteMask = mask};
}

struct VertexInput {
  explicit VertexInput(std::span<const RecipeVertexBuffer> buffers) {
    for (uint32_t slot = 0; slot < buffers.size(); ++slot) {
      const RecipeVertexBuffer& buffer = buffers[slot];
      if (buffer.attributes.empty()) continue;
      bindings[info.vertexBindingDescriptionCount++] = {
          slot, buffer.stride, buffer.per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX};
      for (const auto& [location, format, offset] : buffer.attributes) {
        attributes[info.vertexAttributeDescriptionCount++] = {location, slot, native(format), offset};
      }
    }
  }

  std::array<VkVertexInputBindingDescription, max_vertex_buffers> bindings{};
  std::array<VkVertexInputAttributeDescription, max_vertex_attributes> attributes{};
  VkPipelineVertexInputStateCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                            .pVertexBindingDescriptions = bindings.data(),
                                            .pVertexAttributeDescriptions = attributes.data()};
};

struct ColorOutput {
  explicit ColorOutput(const PipelineRecipe& recipe) {
    rendering.colorAttachmentCount = blending.attachmentCount = recipe.targets.count;
    if (recipe.targets.depth) rendering.depthAttachmentFormat = VK_FORMAT_D32_SFLOAT;
    for (uint32_t i = 0; i < recipe.targets.count; ++i) {
      formats[i] = vulkan::native(recipe.targets.formats[i]);
      blends[i] = blend_state(recipe.blends[i], recipe.raster.writes);
    }
  }

  std::array<VkFormat, max_color_targets> formats{};
  std::array<VkPipelineColorBlendAttachmentState, max_color_targets> blends{};
  VkPipelineRenderingCreateInfo rendering{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                          .pColorAttachmentFormats = formats.data()};
  VkPipelineColorBlendStateCreateInfo blending{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                               .pAttachments = blends.data()};
};

VkResult build_render(const PipelineRecipe& recipe, std::span<const VkPipelineShaderStageCreateInfo> stages,
                      VkPipelineCache cache, VulkanPipeline& pipeline) {
  constexpr std::array topologies{VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
                                  VK_PRIMITIVE_TOPOLOGY_LINE_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
                                  VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
  constexpr std::array culls{VK_CULL_MODE_NONE, VK_CULL_MODE_FRONT_BIT, VK_CULL_MODE_BACK_BIT};
  constexpr std::array dynamic_states{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  const VertexInput input(recipe.vertex_buffers);
  const ColorOutput output(recipe);
  const bool patches = recipe.patch_size != 0;
  const bool strips = recipe.topology == Topology::triangle_strip || recipe.topology == Topology::line_strip;
  const VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = recipe.patch_size};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = patches ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : topologies[static_cast<size_t>(recipe.topology)],
      .primitiveRestartEnable = strips && !patches};
  const VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .cullMode = culls[static_cast<size_t>(recipe.cull)],
      .frontFace = recipe.raster.clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE,
      .depthBiasEnable = recipe.raster.depth_bias != 0 || recipe.raster.depth_bias_slope != 0,
      .depthBiasConstantFactor = static_cast<float>(recipe.raster.depth_bias),
      .depthBiasSlopeFactor = recipe.raster.depth_bias_slope,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = static_cast<VkSampleCountFlagBits>(recipe.targets.samples),
      .alphaToCoverageEnable = recipe.raster.alpha_to_coverage};
  const VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = recipe.depth.write || recipe.depth.compare != Compare::always,
      .depthWriteEnable = recipe.depth.write,
      .depthCompareOp = vulkan::native(recipe.depth.compare)};
  const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                                 dynamic_states.size(), dynamic_states.data()};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &output.rendering,
                                          .stageCount = static_cast<uint32_t>(stages.size()),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input.info,
                                          .pInputAssemblyState = &assembly,
                                          .pTessellationState = patches ? &tessellation : nullptr,
                                          .pViewportState = &viewport,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &multisample,
                                          .pDepthStencilState = &depth,
                                          .pColorBlendState = &output.blending,
                                          .pDynamicState = &dynamic,
                                          .layout = pipeline.layout};
  const Context& context = pipeline.context;
  return context.vk.vkCreateGraphicsPipelines(context.device, cache, 1, &info, nullptr, &pipeline.handle);
}

VkResult build_compute(const VkPipelineShaderStageCreateInfo& stage, VkPipelineCache cache, VulkanPipeline& pipeline) {
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = pipeline.layout};
  const Context& context = pipeline.context;
  return context.vk.vkCreateComputePipelines(context.device, cache, 1, &info, nullptr, &pipeline.handle);
}

}  // namespace

Result<Owned<ShaderObject>> make_shader(const Context& context, const ShaderDesc& desc) {
  auto shader = std::make_shared<VulkanShader>(context);
  LIMN_TRY(read_entry_points(desc, *shader));
  shader->label = desc.label;
  shader->spirv.assign(desc.spirv.begin(), desc.spirv.end());
  if (desc.workgroup) set_workgroup(shader->spirv, *desc.workgroup);
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, desc.spirv.size_bytes(),
                                      shader->spirv.data()};
  LIMN_TRY(check(context.vk.vkCreateShaderModule(context.device, &info, nullptr, &shader->handle), "load", desc.label));
  context.name(VK_OBJECT_TYPE_SHADER_MODULE, shader->handle, desc.label);
  return shader;
}

Result<Owned<Object>> make_pipeline(const Context& context, const PipelineCache& cache, PipelineRecipe recipe) {
  auto pipeline = std::make_shared<VulkanPipeline>(context);
  LIMN_TRY(use_push_constants(recipe, *pipeline));
  constexpr VkBool32 on = VK_TRUE;
  std::vector<VkSpecializationMapEntry> entries;
  entries.reserve(recipe.flags.size());
  for (const uint32_t id : recipe.flags) entries.push_back({id, 0, sizeof on});
  const VkSpecializationInfo constants{static_cast<uint32_t>(entries.size()), entries.data(), sizeof on, &on};
  LIMN_LET(const auto stages, describe_stages(recipe, constants));

  LIMN_TRY(create_layout(recipe, *pipeline));
  const VkResult built = recipe.compute ? build_compute(stages[0], cache.handle(), *pipeline)
                                        : build_render(recipe, stages, cache.handle(), *pipeline);
  if (Result<> result = check(built, "build", recipe.label); !result) {
    if (result.error().id == "driver-failed") result.error().id = "pipeline-failed";
    return Failure(std::move(result.error()));
  }
  context.name(VK_OBJECT_TYPE_PIPELINE, pipeline->handle, recipe.label);
  return pipeline;
}

}  // namespace limn::rhi::vulkan
