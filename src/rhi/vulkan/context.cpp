#include "rhi/vulkan/context.hpp"

namespace limn::rhi::vulkan {
namespace {

VkPhysicalDeviceFeatures choose_features(VkPhysicalDevice gpu) {
  VkPhysicalDeviceFeatures offered{};
  vkGetPhysicalDeviceFeatures(gpu, &offered);
  return {.robustBufferAccess = VK_TRUE,
          .fullDrawIndexUint32 = offered.fullDrawIndexUint32,
          .independentBlend = offered.independentBlend,
          .sampleRateShading = offered.sampleRateShading,
          .drawIndirectFirstInstance = offered.drawIndirectFirstInstance,
          .samplerAnisotropy = offered.samplerAnisotropy,
          .fragmentStoresAndAtomics = offered.fragmentStoresAndAtomics,
          .shaderStorageImageExtendedFormats = offered.shaderStorageImageExtendedFormats};
}

}  // namespace

Result<std::unique_ptr<Context>> Context::create(const DeviceDesc& desc) {
  auto context = std::make_unique<Context>();
  LIMN_LET(context->instance, Instance::create(desc));
  LIMN_LET(const std::vector<Gpu> gpus, context->instance->gpus(desc.window));
  context->gpu = gpus.front();
  context->features = choose_features(context->gpu.handle);

  // Vulkan 1.3 requires all of these.
  const VkPhysicalDeviceVulkan13Features v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                             .robustImageAccess = VK_TRUE,
                                             .shaderDemoteToHelperInvocation = VK_TRUE,
                                             .shaderTerminateInvocation = VK_TRUE,
                                             .synchronization2 = VK_TRUE,
                                             .shaderZeroInitializeWorkgroupMemory = VK_TRUE,
                                             .dynamicRendering = VK_TRUE,
                                             .maintenance4 = VK_TRUE};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = context->gpu.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const char* swapchain = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &v13,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = desc.window ? 1U : 0U,
                                .ppEnabledExtensionNames = &swapchain,
                                .pEnabledFeatures = &context->features};
  LIMN_TRY(
      check(vkCreateDevice(context->gpu.handle, &info, nullptr, &context->device), "open", context->gpu.adapter.name));
  volkLoadDeviceTable(&context->vk, context->device);
  context->vk.vkGetDeviceQueue(context->device, context->gpu.queue_family, 0, &context->queue);

  const VkDescriptorSetLayoutCreateInfo empty{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO};
  LIMN_TRY(check(context->vk.vkCreateDescriptorSetLayout(context->device, &empty, nullptr, &context->empty_layout),
                 "create a bind layout"));
  return context;
}

Context::~Context() {
  if (!device) return;
  vk.vkDestroyDescriptorSetLayout(device, empty_layout, nullptr);
  vk.vkDestroyDevice(device, nullptr);
}

void Context::set_name(VkObjectType type, uint64_t handle, std::string_view label) const {
  if (!instance->has_debug_utils() || label.empty()) return;
  const std::string text(label);
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, type, handle,
                                           text.c_str()};
  vkSetDebugUtilsObjectNameEXT(device, &info);
}

}  // namespace limn::rhi::vulkan
