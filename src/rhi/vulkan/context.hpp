#pragma once

#include <bit>
#include <string>

#include "rhi/vulkan/instance.hpp"

namespace limn::rhi::vulkan {

/// The logical device and its one queue. It does not change once made, so workers may use it.
struct Context {
  static Result<std::unique_ptr<Context>> create(const DeviceDesc& desc);
  ~Context();

  /// Names an object for debuggers and the validation layer.
  template <class NativeHandle>
  void name(VkObjectType type, NativeHandle handle, std::string_view label) const {
    set_name(type, std::bit_cast<uint64_t>(handle), label);
  }
  void set_name(VkObjectType type, uint64_t handle, std::string_view label) const;

  std::unique_ptr<Instance> instance;
  Gpu gpu;
  VkPhysicalDeviceFeatures features{};  ///< Those that are enabled.
  VkDevice device = VK_NULL_HANDLE;
  bool owns_device = false;
  std::optional<TextureFormat> surface_format;  ///< Of an embedder's images.
  Functions vk;
  VkQueue queue = VK_NULL_HANDLE;
  VkDescriptorSetLayout empty_layout = VK_NULL_HANDLE;  ///< Stands in for a pipeline's unused groups.
};

}  // namespace limn::rhi::vulkan
