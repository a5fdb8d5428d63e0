#include "rhi/vulkan/timer.hpp"

#include <cstring>

namespace limn::rhi::vulkan {

Result<Owned<TimerObject>> VulkanTimer::create(const Context& context, Allocator& allocator, uint32_t capacity) {
  auto timer = std::make_shared<VulkanTimer>(context);
  const VkQueryPoolCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = capacity};
  LIMN_TRY(check(context.vk.vkCreateQueryPool(context.device, &info, nullptr, &timer->handle), "create a timer"));
  LIMN_LET(timer->results,
           make_buffer(context, allocator, {"timer", capacity * sizeof(uint64_t), Usage::readback}, Memory::readback));
  return timer;
}

void VulkanTimer::stamp(VkCommandBuffer commands, uint32_t index) const {
  if (index == 0) context.vk.vkCmdResetQueryPool(commands, handle, 0, static_cast<uint32_t>(times.size()));
  context.vk.vkCmdWriteTimestamp2(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, handle, index);
}

void VulkanTimer::resolve(VkCommandBuffer commands) const {
  context.vk.vkCmdCopyQueryPoolResults(commands, handle, 0, stamps, static_cast<const VulkanBuffer&>(*results).handle,
                                       0, sizeof(uint64_t), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

bool VulkanTimer::read() {
  const std::span<uint64_t> ticks = std::span(times).first(stamps);
  std::memcpy(ticks.data(), results->bytes, ticks.size_bytes());
  // Only differences are scaled finely: a clock that counts from 1970 has more digits than a double.
  const double period = context.gpu.properties.limits.timestampPeriod;
  const auto nanoseconds = [&](uint64_t count) { return static_cast<uint64_t>(static_cast<double>(count) * period); };
  const uint64_t first = ticks.front();
  for (uint64_t& tick : ticks) {
    if (tick < first) return false;
    tick = nanoseconds(first) + nanoseconds(tick - first);
  }
  return true;
}

}  // namespace limn::rhi::vulkan
