#pragma once

#include "rhi/vulkan/objects.hpp"

namespace limn::rhi::vulkan {

struct VulkanTimer final : Owning<TimerObject, VkQueryPool, &Functions::vkDestroyQueryPool> {
  using Owning::Owning;

  static Result<Owned<TimerObject>> create(const Context& context, uint32_t capacity);
  void stamp(VkCommandBuffer commands, uint32_t index) const;
  bool read();
};

}  // namespace limn::rhi::vulkan
