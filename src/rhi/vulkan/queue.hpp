#pragma once

#include <vector>

#include "rhi/vulkan/commands.hpp"

namespace limn::rhi::vulkan {

/// Records and submits, reusing the command pools and fences of finished submissions.
class Queue {
 public:
  explicit Queue(const Context& context);
  ~Queue();

  Result<Commands*> begin();
  Result<> submit(Serial serial, std::span<TextureObject* const> surfaces);
  void abandon();
  Result<Serial> completed();
  Result<> wait(Serial serial);

 private:
  struct Slot {
    VkCommandPool pool = VK_NULL_HANDLE;
    VkCommandBuffer buffer = VK_NULL_HANDLE;
    VkFence fence = VK_NULL_HANDLE;
    Serial serial = 0;  ///< Of its last submission.
  };

  Result<> complete(Slot& slot);
  Slot* find(Serial serial);

  const Context& context_;
  VulkanCommands commands_;
  std::vector<Slot> slots_;
  Slot* open_ = nullptr;
  Serial completed_ = 0;
  std::vector<VkSemaphoreSubmitInfo> waits_;
  std::vector<VkSemaphoreSubmitInfo> signals_;
};

}  // namespace limn::rhi::vulkan
