#include "rhi/vulkan/context.hpp"

#include "rhi/vulkan/features.hpp"
#include "rhi/vulkan/objects.hpp"

namespace limn::rhi::vulkan {
namespace {

Result<> open_device(Context& context, Window* window) {
  LIMN_LET(const std::vector<Gpu> gpus, context.instance->gpus(window));
  context.gpu = gpus.front();
  Features features(context.gpu.handle, context.vk.vkGetPhysicalDeviceFeatures2);
  context.features = features.core.features;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = context.gpu.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  std::vector<const char*> extensions;
  if (window) extensions.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
      .shaderBufferFloat32Atomics = VK_TRUE,
      .shaderBufferFloat32AtomicAdd = VK_TRUE};
  if (context.gpu.adapter.capabilities.has(Capability::float_atomics)) {
    extensions.push_back(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
    features.v13.pNext = &atomics;
  }
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features.core,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  LIMN_TRY(check(context.vk.vkCreateDevice(context.gpu.handle, &info, nullptr, &context.device), "open",
                 context.gpu.adapter.name));
  context.owns_device = true;
  context.vk.load(context.device);
  context.vk.vkGetDeviceQueue(context.device, context.gpu.queue_family, 0, &context.queue);
  return {};
}

Result<> adopt_device(Context& context, const limn::vulkan::Device& adopted) {
  const std::optional<Gpu> gpu = context.instance->examine(adopted.gpu, VK_NULL_HANDLE);
  if (!gpu) return fail_system("no-device", "the device must have Vulkan 1.3, and be able to draw");
  LIMN_TRY(check_required(*adopted.features));
  context.vk.load(adopted.device);
  if (!context.vk.vkCmdBeginRendering) return fail("no-device", "the instance must be created for Vulkan 1.3");
  context.gpu = *gpu;
  context.gpu.queue_family = adopted.queue_family;
  set_capabilities(*adopted.features, context.gpu.adapter);
  context.gpu.adapter.capabilities.set(Capability::float_atomics, false);  // Its extension may not be enabled.
  context.features = adopted.features->core.features;
  context.device = adopted.device;
  context.queue = adopted.queue;
  for (uint32_t format = 0; format < float_format_count; ++format) {
    if (native(TextureFormat(format)) == adopted.surface_format) context.surface_format = TextureFormat(format);
  }
  return {};
}

}  // namespace

Result<std::unique_ptr<Context>> Context::create(const DeviceDesc& desc) {
  if (const auto* given = desc.adopted;
      given && !(given->instance && given->gpu && given->device && given->features && given->queue)) {
    return fail("no-device", "to adopt a device, give its instance, GPU, features and queue too");
  }
  auto context = std::make_unique<Context>();
  LIMN_LET(context->instance, Instance::create(desc));
  context->vk = context->instance->functions();
  LIMN_TRY(desc.adopted ? adopt_device(*context, *desc.adopted) : open_device(*context, desc.window));

  const VkDescriptorSetLayoutCreateInfo empty{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO};
  LIMN_TRY(check(context->vk.vkCreateDescriptorSetLayout(context->device, &empty, nullptr, &context->empty_layout),
                 "create a bind layout"));
  return context;
}

Context::~Context() {
  if (!device) return;
  vk.vkDestroyDescriptorSetLayout(device, empty_layout, nullptr);
  if (owns_device) vk.vkDestroyDevice(device, nullptr);
}

void Context::set_name(VkObjectType type, uint64_t handle, std::string_view label) const {
  if (!instance->has_debug_utils() || label.empty()) return;
  const std::string text(label);
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, type, handle,
                                           text.c_str()};
  vk.vkSetDebugUtilsObjectNameEXT(device, &info);
}

}  // namespace limn::rhi::vulkan
