#include "rhi/vulkan/queue.hpp"

namespace limn::rhi::vulkan {

Queue::Queue(const Context& context) : context_(context), commands_(context) { slots_.reserve(8); }

Queue::~Queue() {
  for (const Slot& slot : slots_) {
    context_.vk.vkDestroyFence(context_.device, slot.fence, nullptr);
    context_.vk.vkDestroyCommandPool(context_.device, slot.pool, nullptr);
  }
}

/// Creates whatever the slot still lacks.
Result<> Queue::complete(Slot& slot) {
  const auto& [vk, device] = std::tie(context_.vk, context_.device);
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .queueFamilyIndex = context_.gpu.queue_family};
  if (!slot.pool) LIMN_TRY(check(vk.vkCreateCommandPool(device, &pool, nullptr, &slot.pool), "start recording"));
  const VkCommandBufferAllocateInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, slot.pool,
                                           VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  if (!slot.buffer) LIMN_TRY(check(vk.vkAllocateCommandBuffers(device, &buffer, &slot.buffer), "start recording"));
  const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  if (!slot.fence) LIMN_TRY(check(vk.vkCreateFence(device, &fence, nullptr, &slot.fence), "start recording"));
  return {};
}

Result<Commands*> Queue::begin() {
  LIMN_TRY(completed());
  const auto idle = std::ranges::find_if(slots_, [&](const Slot& slot) { return slot.serial <= completed_; });
  Slot& slot = idle != slots_.end() ? *idle : slots_.emplace_back();
  LIMN_TRY(complete(slot));
  LIMN_TRY(check(context_.vk.vkResetCommandPool(context_.device, slot.pool, 0), "start recording"));
  LIMN_TRY(check(context_.vk.vkResetFences(context_.device, 1, &slot.fence), "start recording"));
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  LIMN_TRY(check(context_.vk.vkBeginCommandBuffer(slot.buffer, &info), "start recording"));
  open_ = &slot;
  commands_.start(slot.buffer);
  return &commands_;
}

Result<> Queue::submit(Serial serial, std::span<TextureObject* const> surfaces) {
  commands_.finish(surfaces);
  LIMN_TRY(check(context_.vk.vkEndCommandBuffer(open_->buffer), "finish recording"));
  const auto semaphore = [](VkSemaphore handle, VkPipelineStageFlags2 stage) {
    return VkSemaphoreSubmitInfo{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, handle, 0, stage};
  };
  waits_.clear();
  signals_.clear();
  for (const TextureObject* surface : surfaces) {
    const auto& image = static_cast<const SurfaceImage&>(*surface);
    if (image.acquired) waits_.push_back(semaphore(image.acquired, VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT));
    if (image.drawn) signals_.push_back(semaphore(image.drawn, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT));
  }
  const VkCommandBufferSubmitInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, open_->buffer};
  const VkSubmitInfo2 info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                           .waitSemaphoreInfoCount = static_cast<uint32_t>(waits_.size()),
                           .pWaitSemaphoreInfos = waits_.data(),
                           .commandBufferInfoCount = 1,
                           .pCommandBufferInfos = &buffer,
                           .signalSemaphoreInfoCount = static_cast<uint32_t>(signals_.size()),
                           .pSignalSemaphoreInfos = signals_.data()};
  LIMN_TRY(check(context_.vk.vkQueueSubmit2(context_.queue, 1, &info, open_->fence), "submit"));
  open_->serial = serial;
  for (TextureObject* surface : surfaces) static_cast<SurfaceImage*>(surface)->drawn_by = serial;
  return {};
}

// Resetting now lets the objects that the commands name be destroyed.
void Queue::abandon() { context_.vk.vkResetCommandPool(context_.device, open_->pool, 0); }

Queue::Slot* Queue::find(Serial serial) {
  const auto slot = std::ranges::find(slots_, serial, &Slot::serial);
  return slot != slots_.end() ? &*slot : nullptr;
}

Result<Serial> Queue::completed() {
  while (const Slot* next = find(completed_ + 1)) {
    const VkResult status = context_.vk.vkGetFenceStatus(context_.device, next->fence);
    LIMN_TRY(check(status, "follow the GPU's work"));
    if (status != VK_SUCCESS) break;
    ++completed_;
  }
  return completed_;
}

Result<> Queue::wait(Serial serial) {
  for (; completed_ < serial; ++completed_) {
    LIMN_TRY(check(context_.vk.vkWaitForFences(context_.device, 1, &find(completed_ + 1)->fence, VK_TRUE, UINT64_MAX),
                   "wait for the GPU"));
  }
  return {};
}

}  // namespace limn::rhi::vulkan
