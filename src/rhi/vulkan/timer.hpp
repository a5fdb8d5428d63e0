#pragma once

#include "rhi/vulkan/objects.hpp"

namespace limn::rhi::vulkan {

/// Its times come back through a buffer, because lavapipe answers a direct question only once it is idle.
struct VulkanTimer final : Owning<TimerObject, VkQueryPool, &Functions::vkDestroyQueryPool> {
  using Owning::Owning;

  static Result<Owned<TimerObject>> create(const Context& context, Allocator& allocator, uint32_t capacity);
  void stamp(VkCommandBuffer commands, uint32_t index) const;
  /// Follows a recording's last stamp, and writes `results`.
  void resolve(VkCommandBuffer commands) const;
  bool read();

  Owned<BufferObject> results;
};

}  // namespace limn::rhi::vulkan
