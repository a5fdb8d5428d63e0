#pragma once

#include <vulkan/vulkan_core.h>

/// What an application that owns its Vulkan device hands over. `limn/vulkan.hpp` has the calls.
namespace limn::vulkan {

/// The features to create a device with: those that Limn needs, and those that it can use and the GPU has. Add your
/// own, and give `&core` as the `pNext` of the `VkDeviceCreateInfo`.
struct Features {
  Features(VkPhysicalDevice gpu, PFN_vkGetPhysicalDeviceFeatures2 get_features);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  VkPhysicalDeviceVulkan13Features v13{};
  VkPhysicalDeviceVulkan12Features v12{};
  VkPhysicalDeviceVulkan11Features v11{};
  VkPhysicalDeviceFeatures2 core{};
};

/// All of it stays the application's, and must outlive the engine and all that the engine made.
struct Device {
  VkInstance instance = VK_NULL_HANDLE;  ///< For Vulkan 1.3 or later.
  VkPhysicalDevice gpu = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  const Features* features = nullptr;  ///< Those that the device was created with. Only read during the call.
  uint32_t queue_family = 0;           ///< With graphics and compute.
  VkQueue queue = VK_NULL_HANDLE;      ///< No other thread may use it during a call to the engine.
  VkFormat surface_format = VK_FORMAT_B8G8R8A8_SRGB;
};

/// A colour attachment of the device's `surface_format`, lent for one frame. What it held is lost.
struct SurfaceImage {
  VkImage image = VK_NULL_HANDLE;
  VkImageView view = VK_NULL_HANDLE;
  VkExtent2D size{};
  VkSemaphore ready = VK_NULL_HANDLE;  ///< The frame waits for it, if there is one.
  VkSemaphore drawn = VK_NULL_HANDLE;  ///< The frame signals it, if there is one.
  VkImageLayout final_layout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
};

}  // namespace limn::vulkan
