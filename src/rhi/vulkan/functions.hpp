#pragma once

#include <vulkan/vulkan_core.h>

// clang-format off
#define LIMN_VULKAN_LOADER_FUNCTIONS(X) X(vkCreateInstance) X(vkEnumerateInstanceExtensionProperties)

#define LIMN_VULKAN_INSTANCE_FUNCTIONS(X) \
  X(vkCmdBeginDebugUtilsLabelEXT) X(vkCmdEndDebugUtilsLabelEXT) X(vkCreateDebugUtilsMessengerEXT) X(vkCreateDevice) \
  X(vkDestroyDebugUtilsMessengerEXT) X(vkDestroyInstance) X(vkDestroySurfaceKHR) X(vkEnumeratePhysicalDevices) \
  X(vkGetDeviceProcAddr) X(vkGetPhysicalDeviceFeatures2) X(vkGetPhysicalDeviceFormatProperties) \
  X(vkGetPhysicalDeviceMemoryProperties) X(vkGetPhysicalDeviceProperties) X(vkGetPhysicalDeviceProperties2) \
  X(vkGetPhysicalDeviceQueueFamilyProperties) X(vkGetPhysicalDeviceSurfaceCapabilitiesKHR) \
  X(vkGetPhysicalDeviceSurfaceFormatsKHR) X(vkGetPhysicalDeviceSurfaceSupportKHR) X(vkSetDebugUtilsObjectNameEXT) \
  X(vkEnumerateDeviceExtensionProperties) X(vkGetPhysicalDeviceFormatProperties2)

#define LIMN_VULKAN_DEVICE_FUNCTIONS(X) \
  X(vkAcquireNextImageKHR) X(vkAllocateCommandBuffers) X(vkAllocateDescriptorSets) X(vkAllocateMemory) \
  X(vkBeginCommandBuffer) X(vkBindBufferMemory) X(vkBindImageMemory) X(vkCmdBeginRendering) \
  X(vkCmdBindDescriptorSets) X(vkCmdBindIndexBuffer) X(vkCmdBindPipeline) X(vkCmdBindVertexBuffers) \
  X(vkCmdCopyBuffer) X(vkCmdCopyBufferToImage) X(vkCmdCopyImage) X(vkCmdCopyImageToBuffer) X(vkCmdDispatch) \
  X(vkCmdDispatchIndirect) X(vkCmdDraw) X(vkCmdDrawIndexed) X(vkCmdDrawIndexedIndirect) X(vkCmdDrawIndirect) \
  X(vkCmdEndRendering) X(vkCmdFillBuffer) X(vkCmdPipelineBarrier) X(vkCmdPipelineBarrier2) X(vkCmdPushConstants) \
  X(vkCmdSetScissor) X(vkCmdSetViewport) X(vkCreateBuffer) X(vkCreateCommandPool) X(vkCreateComputePipelines) \
  X(vkCreateDescriptorPool) X(vkCreateDescriptorSetLayout) X(vkCreateFence) X(vkCreateGraphicsPipelines) \
  X(vkCreateImage) X(vkCreateImageView) X(vkCreatePipelineCache) X(vkCreatePipelineLayout) X(vkCreateSampler) \
  X(vkCreateSemaphore) X(vkCreateShaderModule) X(vkCreateSwapchainKHR) X(vkDestroyBuffer) X(vkDestroyCommandPool) \
  X(vkDestroyDescriptorPool) X(vkDestroyDescriptorSetLayout) X(vkDestroyDevice) X(vkDestroyFence) X(vkDestroyImage) \
  X(vkDestroyImageView) X(vkDestroyPipeline) X(vkDestroyPipelineCache) X(vkDestroyPipelineLayout) \
  X(vkDestroySampler) X(vkDestroySemaphore) X(vkDestroyShaderModule) X(vkDestroySwapchainKHR) X(vkDeviceWaitIdle) \
  X(vkEndCommandBuffer) X(vkFreeMemory) X(vkGetBufferMemoryRequirements) X(vkGetDeviceQueue) X(vkGetFenceStatus) \
  X(vkGetImageMemoryRequirements) X(vkGetPipelineCacheData) X(vkGetSwapchainImagesKHR) X(vkMapMemory) \
  X(vkQueuePresentKHR) X(vkQueueSubmit) X(vkQueueSubmit2) X(vkQueueWaitIdle) X(vkResetCommandPool) X(vkResetFences) \
  X(vkUpdateDescriptorSets) X(vkWaitForFences) X(vkCmdResetQueryPool) X(vkCmdWriteTimestamp2) X(vkCreateQueryPool) \
  X(vkDestroyQueryPool) X(vkCmdCopyQueryPoolResults)
// clang-format on

namespace limn::rhi::vulkan {

/// The entry points of one instance and one device. A loader library would define globals with Vulkan's own names,
/// which take the place of the functions in an application that links to libvulkan.
struct Functions {
  /// Whether the system has a Vulkan loader.
  bool open_loader();
  void load(VkInstance instance);
  void load(VkDevice device);

#define LIMN_DECLARE(name) PFN_##name name = nullptr;
  LIMN_DECLARE(vkGetInstanceProcAddr)
  LIMN_VULKAN_LOADER_FUNCTIONS(LIMN_DECLARE)
  LIMN_VULKAN_INSTANCE_FUNCTIONS(LIMN_DECLARE)
  LIMN_VULKAN_DEVICE_FUNCTIONS(LIMN_DECLARE)
#undef LIMN_DECLARE
};

}  // namespace limn::rhi::vulkan
