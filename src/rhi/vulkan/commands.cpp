#include "rhi/vulkan/commands.hpp"

#include <cmath>

#include "rhi/vulkan/timer.hpp"

namespace limn::rhi::vulkan {
namespace {

struct Scope {
  VkPipelineStageFlags2 stages = VK_PIPELINE_STAGE_2_NONE;
  VkAccessFlags2 access = VK_ACCESS_2_NONE;
};

Scope scope_of(Usage usage, bool depth) {
  constexpr auto writers = VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT | VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT;
  constexpr auto shaders = VK_PIPELINE_STAGE_2_PRE_RASTERIZATION_SHADERS_BIT | writers;
  constexpr auto tests = VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT;
  Scope scope;
  const auto add = [&](Usage when, VkPipelineStageFlags2 stages, VkAccessFlags2 access) {
    if (has_any(usage, when)) scope = {scope.stages | stages, scope.access | access};
  };
  add(Usage::copy_source, VK_PIPELINE_STAGE_2_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_READ_BIT);
  add(Usage::copy_target, VK_PIPELINE_STAGE_2_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT);
  add(Usage::storage, writers, VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT);
  add(Usage::storage_read | Usage::sampled, shaders, VK_ACCESS_2_SHADER_READ_BIT);
  add(Usage::uniform, shaders, VK_ACCESS_2_UNIFORM_READ_BIT);
  add(Usage::vertex, VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT, VK_ACCESS_2_VERTEX_ATTRIBUTE_READ_BIT);
  add(Usage::index, VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT, VK_ACCESS_2_INDEX_READ_BIT);
  add(Usage::indirect, VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT, VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT);
  if (depth) {
    add(Usage::attachment | Usage::depth_read, tests, VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT);
    add(Usage::attachment, tests, VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT);
  } else {
    add(Usage::attachment, VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT,
        VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT);
  }
  return scope;
}

/// Reads leave nothing in caches to flush: waiting for them is enough.
Scope scope_before(Usage usage, bool depth) {
  const Scope scope = scope_of(usage, depth);
  return {scope.stages, writes(usage) ? scope.access : VK_ACCESS_2_NONE};
}

VkImageMemoryBarrier2 image_barrier(const Barrier& barrier) {
  const TextureObject& texture = *barrier.texture;
  const bool depth = texture.is_depth();
  Scope before = scope_before(barrier.before, depth);
  // The submission waits for a swapchain image at this stage.
  if (texture.surface != SurfacePhase::not_a_surface) before.stages |= VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT;
  const Scope after = scope_of(barrier.after, depth);
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
          .srcStageMask = before.stages,
          .srcAccessMask = before.access,
          .dstStageMask = after.stages,
          .dstAccessMask = after.access,
          .oldLayout = layout_for(barrier.discard ? Usage::undefined : barrier.before, depth),
          .newLayout = layout_for(barrier.after, depth),
          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .image = native(texture),
          .subresourceRange = {aspect_of(texture), barrier.mip, 1, 0, texture.array_layers()}};
}

/// Our third coordinate is Vulkan's z in a 3D texture, and its layer in any other.
struct Box {
  Box(TextureSide side, Extent size) : volume(side.texture.desc.dimension == Dimension::d3) {
    const TexturePoint& point = side.point;
    layers = {aspect_of(side.texture), point.mip, volume ? 0 : point.layer, volume ? 1 : size.layers};
    offset = {static_cast<int32_t>(point.x), static_cast<int32_t>(point.y),
              static_cast<int32_t>(volume ? point.layer : 0)};
  }

  bool volume;
  VkImageSubresourceLayers layers;
  VkOffset3D offset;
};

VkBufferImageCopy rows_region(BufferSide rows, TextureSide texture, Extent size) {
  const Box box(texture, size);
  return {.bufferOffset = rows.offset,
          .bufferRowLength = rows.row_bytes / format_info(texture.texture.desc.format).bytes,
          .imageSubresource = box.layers,
          .imageOffset = box.offset,
          .imageExtent = {size.width, size.height, box.volume ? size.layers : 1}};
}

VkRenderingAttachmentInfo attachment(const ViewObject& view, VkImageLayout layout, Load load, Store store) {
  return {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
          .imageView = native(view),
          .imageLayout = layout,
          .loadOp = load == Load::clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
          .storeOp = store == Store::store ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE};
}

VkClearColorValue clear_color(TextureFormat format, const std::array<float, 4>& color) {
  const SampleType type = format_info(format).sample_type;
  if (type != SampleType::uint && type != SampleType::sint) return std::bit_cast<VkClearColorValue>(color);
  std::array<uint32_t, 4> words{};
  std::ranges::transform(color, words.begin(), [](float value) { return static_cast<uint32_t>(std::llround(value)); });
  return std::bit_cast<VkClearColorValue>(words);
}

}  // namespace

VulkanCommands::VulkanCommands(const Context& context) : vk_(context.vk), labels_(context.instance->has_debug_utils()) {
  label_.reserve(256);
}

void VulkanCommands::start(VkCommandBuffer buffer) {
  buffer_ = buffer;
  wrote_readback_ = false;
  inlines_ = {};
  timers_.clear();
}

void VulkanCommands::finish(std::span<TextureObject* const> surfaces) {
  for (const VulkanTimer* timer : timers_) timer->resolve(buffer_);
  wrote_readback_ |= !timers_.empty();
  for (const TextureObject* surface : surfaces) {
    images_.push_back(image_barrier({.texture = surface, .before = Usage::attachment}));
    images_.back().dstStageMask = VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT;
    images_.back().newLayout = static_cast<const SurfaceImage*>(surface)->final_layout;
  }
  VkMemoryBarrier2 memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER_2};
  if (wrote_readback_) {
    // Readback buffers have no transitions, so this also orders the copies of later submissions.
    memory.srcStageMask = VK_PIPELINE_STAGE_2_TRANSFER_BIT;
    memory.srcAccessMask = VK_ACCESS_2_TRANSFER_WRITE_BIT;
    memory.dstStageMask = VK_PIPELINE_STAGE_2_HOST_BIT | VK_PIPELINE_STAGE_2_TRANSFER_BIT;
    memory.dstAccessMask = VK_ACCESS_2_HOST_READ_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT;
  }
  flush_barriers(memory);
}

void VulkanCommands::barriers(std::span<const Barrier> barriers) {
  VkMemoryBarrier2 memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER_2};
  for (const Barrier& barrier : barriers) {
    if (barrier.texture) {
      images_.push_back(image_barrier(barrier));
    } else if (barrier.before != Usage::undefined) {
      const Scope before = scope_before(barrier.before, false);
      const Scope after = scope_of(barrier.after, false);
      memory.srcStageMask |= before.stages;
      memory.srcAccessMask |= before.access;
      memory.dstStageMask |= after.stages;
      memory.dstAccessMask |= after.access;
    }
  }
  flush_barriers(memory);
}

void VulkanCommands::flush_barriers(const VkMemoryBarrier2& memory) {
  const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                              .memoryBarrierCount = memory.srcStageMask != 0 ? 1U : 0U,
                              .pMemoryBarriers = &memory,
                              .imageMemoryBarrierCount = static_cast<uint32_t>(images_.size()),
                              .pImageMemoryBarriers = images_.data()};
  if (info.memoryBarrierCount + info.imageMemoryBarrierCount != 0) vk_.vkCmdPipelineBarrier2(buffer_, &info);
  images_.clear();
}

VkBuffer VulkanCommands::written(const BufferObject& buffer) {
  wrote_readback_ |= buffer.memory == Memory::readback;
  return native(buffer);
}

void VulkanCommands::clear(BufferSide target, uint64_t size) {
  vk_.vkCmdFillBuffer(buffer_, written(target.buffer), target.offset, size, 0);
}

void VulkanCommands::copy(BufferSide source, BufferSide target, uint64_t size) {
  const VkBufferCopy region{source.offset, target.offset, size};
  vk_.vkCmdCopyBuffer(buffer_, native(source.buffer), written(target.buffer), 1, &region);
}

void VulkanCommands::copy(BufferSide source, TextureSide target, Extent size) {
  const VkBufferImageCopy region = rows_region(source, target, size);
  vk_.vkCmdCopyBufferToImage(buffer_, native(source.buffer), native(target.texture),
                             VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
}

void VulkanCommands::copy(TextureSide source, BufferSide target, Extent size) {
  const VkBufferImageCopy region = rows_region(target, source, size);
  vk_.vkCmdCopyImageToBuffer(buffer_, native(source.texture), VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                             written(target.buffer), 1, &region);
}

void VulkanCommands::copy(TextureSide source, TextureSide target, Extent size) {
  const Box from(source, size);
  const Box to(target, size);
  const VkImageCopy region{from.layers, from.offset, to.layers, to.offset,
                           VkExtent3D{size.width, size.height, from.volume || to.volume ? size.layers : 1}};
  vk_.vkCmdCopyImage(buffer_, native(source.texture), VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, native(target.texture),
                     VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
}

void VulkanCommands::begin_render_pass(const RenderPassDesc& desc, const PassViews& views) {
  std::array<VkRenderingAttachmentInfo, max_color_targets> colors;
  for (size_t i = 0; i < desc.colors.size(); ++i) {
    const ColorAttachment& color = desc.colors[i];
    colors[i] = attachment(*views.colors[i], VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, color.load, color.store);
    colors[i].clearValue.color = clear_color(static_cast<const VulkanView*>(views.colors[i])->format, color.clear);
    if (!views.resolves[i]) continue;
    colors[i].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
    colors[i].resolveImageView = native(*views.resolves[i]);
    colors[i].resolveImageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
  }
  VkRenderingAttachmentInfo depth{};
  if (views.depth) {
    const VkImageLayout layout = layout_for(desc.depth.read_only ? Usage::depth_read : Usage::attachment, true);
    depth = attachment(*views.depth, layout, desc.depth.load, desc.depth.store);
    depth.clearValue.depthStencil.depth = desc.depth.clear;
    if (desc.depth.read_only) depth.storeOp = VK_ATTACHMENT_STORE_OP_NONE;
  }
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .renderArea = {{}, {views.size.width, views.size.height}},
                             .layerCount = 1,
                             .colorAttachmentCount = static_cast<uint32_t>(desc.colors.size()),
                             .pColorAttachments = colors.data(),
                             .pDepthAttachment = views.depth ? &depth : nullptr};
  if (labels_) {
    label_ = desc.label;
    const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, label_.c_str()};
    vk_.vkCmdBeginDebugUtilsLabelEXT(buffer_, &label);
  }
  vk_.vkCmdBeginRendering(buffer_, &info);
  inlines_ = {};
  const Rect whole{0, 0, views.size.width, views.size.height};
  set_viewport(whole);
  set_scissor(whole);
}

void VulkanCommands::end_render_pass() {
  vk_.vkCmdEndRendering(buffer_);
  inlines_ = {};
  if (labels_) vk_.vkCmdEndDebugUtilsLabelEXT(buffer_);
}

void VulkanCommands::set_pipeline(const PipelineObject& pipeline) {
  const auto& built = static_cast<const VulkanPipeline&>(**pipeline.native);
  layout_ = built.layout;
  bind_point_ = pipeline.recipe.compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
  vk_.vkCmdBindPipeline(buffer_, bind_point_, built.handle);
  if (std::exchange(pushed_group_, built.pushed_group) == built.pushed_group) return;
  // A group stays set from one pipeline to the next, even if only one of them takes it as push constants.
  for (uint32_t index = 0; index < max_bind_groups; ++index) {
    const auto [group, offset] = inlines_[index];
    if (group && group->layout->shape == pipeline.shapes[index]) set_bind_group(index, *group, {&offset, 1});
  }
}

void VulkanCommands::set_bind_group(uint32_t group, const BindGroupObject& bind_group,
                                    std::span<const uint32_t> offsets) {
  const auto& own = static_cast<const VulkanBindGroup&>(bind_group);
  inlines_[group] = own.block ? Inline{&own, offsets[0]} : Inline{};
  if (group == pushed_group_) {
    return vk_.vkCmdPushConstants(buffer_, layout_, VK_SHADER_STAGE_ALL_GRAPHICS, 0,
                                  own.layout->entries[0].inline_bytes, own.block + offsets[0]);
  }
  vk_.vkCmdBindDescriptorSets(buffer_, bind_point_, layout_, group, 1, &own.set, static_cast<uint32_t>(offsets.size()),
                              offsets.data());
}

void VulkanCommands::set_vertex_buffer(uint32_t slot, const BufferObject& buffer, uint64_t offset) {
  VkBuffer handle = native(buffer);
  vk_.vkCmdBindVertexBuffers(buffer_, slot, 1, &handle, &offset);
}

void VulkanCommands::set_index_buffer(const BufferObject& buffer, IndexFormat format, uint64_t offset) {
  vk_.vkCmdBindIndexBuffer(buffer_, native(buffer), offset,
                           format == IndexFormat::uint32 ? VK_INDEX_TYPE_UINT32 : VK_INDEX_TYPE_UINT16);
}

// The negative height turns Vulkan's clip space, where y points down, into WebGPU's.
void VulkanCommands::set_viewport(Rect rect) {
  const VkViewport viewport{.x = static_cast<float>(rect.x),
                            .y = static_cast<float>(rect.y + rect.height),
                            .width = static_cast<float>(rect.width),
                            .height = -static_cast<float>(rect.height),
                            .maxDepth = 1};
  vk_.vkCmdSetViewport(buffer_, 0, 1, &viewport);
}

void VulkanCommands::set_scissor(Rect rect) {
  const VkRect2D scissor{{static_cast<int32_t>(rect.x), static_cast<int32_t>(rect.y)}, {rect.width, rect.height}};
  vk_.vkCmdSetScissor(buffer_, 0, 1, &scissor);
}

void VulkanCommands::draw(const Draw& draw, bool indexed) {
  if (indexed) {
    vk_.vkCmdDrawIndexed(buffer_, draw.count, draw.instances, draw.first, draw.base_vertex, draw.first_instance);
  } else {
    vk_.vkCmdDraw(buffer_, draw.count, draw.instances, draw.first, draw.first_instance);
  }
}

void VulkanCommands::draw_run(const DrawRun& run, const BindGroupObject& bind_group) {
  const auto& own = static_cast<const VulkanBindGroup&>(bind_group);
  const uint32_t pushed_bytes = run.group == pushed_group_ ? own.layout->entries[0].inline_bytes : 0;
  inlines_[run.group] = own.block ? Inline{&own, run.draws.back().offset} : Inline{};
  for (const RunDraw& each : run.draws) {
    if (pushed_bytes != 0) {
      __builtin_prefetch(own.block + each.offset + 1024);  // A long run's blocks have left the cache by now.
      vk_.vkCmdPushConstants(buffer_, layout_, VK_SHADER_STAGE_ALL_GRAPHICS, 0, pushed_bytes, own.block + each.offset);
    } else {
      vk_.vkCmdBindDescriptorSets(buffer_, bind_point_, layout_, run.group, 1, &own.set, 1, &each.offset);
    }
    draw({.count = each.count, .instances = each.instances}, run.indexed);
  }
}

void VulkanCommands::draw_indirect(BufferSide arguments, bool indexed) {
  const auto command = indexed ? vk_.vkCmdDrawIndexedIndirect : vk_.vkCmdDrawIndirect;
  command(buffer_, native(arguments.buffer), arguments.offset, 1, 0);
}

void VulkanCommands::dispatch(uint32_t x, uint32_t y, uint32_t z) { vk_.vkCmdDispatch(buffer_, x, y, z); }

void VulkanCommands::dispatch_indirect(BufferSide arguments) {
  vk_.vkCmdDispatchIndirect(buffer_, native(arguments.buffer), arguments.offset);
}

void VulkanCommands::stamp(const TimerObject& timer, uint32_t index) {
  const auto& own = static_cast<const VulkanTimer&>(timer);
  if (index == 0) timers_.push_back(&own);
  own.stamp(buffer_, index);
}

}  // namespace limn::rhi::vulkan
