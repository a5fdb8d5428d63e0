#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/fail.hpp"
#include "rhi/device.hpp"
#include "rhi/vulkan/functions.hpp"

namespace limn::rhi::vulkan {

[[gnu::cold]] Failure failure(VkResult result, std::string_view doing, std::string_view label);

/// `doing` and `label` finish the sentence "cannot ...".
inline Result<> check(VkResult result, std::string_view doing, std::string_view label = {}) {
  if (result >= VK_SUCCESS) return {};
  return failure(result, doing, label);
}

/// Makes Vulkan's pair of calls, one for the count and one for the items.
template <class T, class Function, class... Args>
std::vector<T> enumerate(Function function, Args... args) {
  uint32_t count = 0;
  function(args..., &count, nullptr);
  std::vector<T> items(count);
  function(args..., &count, items.data());
  items.resize(count);
  return items;
}

/// A physical device that has all that we need.
struct Gpu {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  uint32_t queue_family = 0;
  VkPhysicalDeviceProperties properties{};
  uint64_t largest_allocation = 0;
  Adapter adapter;
};

class Instance {
 public:
  static Result<std::unique_ptr<Instance>> create(const DeviceDesc& desc);
  ~Instance();

  VkInstance handle() const { return instance_; }
  /// Those of the loader and the instance.
  const Functions& functions() const { return vk_; }
  bool has_debug_utils() const { return debug_utils_; }
  /// Best first. If there is a window, only those that can present to it.
  Result<std::vector<Gpu>> gpus(Window* window) const;
  /// Nothing if it is older than Vulkan 1.3, or has no queue that draws and can present to `surface`, if given.
  std::optional<Gpu> examine(VkPhysicalDevice handle, VkSurfaceKHR surface) const;
  Result<VkSurfaceKHR> create_surface(Window& window) const;

 private:
  Functions vk_;
  bool owned_ = false;
  VkInstance instance_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  bool debug_utils_ = false;
  std::function<void(std::string_view)> on_message_;
};

}  // namespace limn::rhi::vulkan
