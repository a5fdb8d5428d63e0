#include "rhi/vulkan/instance.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <optional>

#include "rhi/surface.hpp"
#include "rhi/vulkan/features.hpp"
#include "rhi/vulkan/objects.hpp"

namespace limn::rhi::vulkan {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

bool has_extension(std::span<const VkExtensionProperties> extensions, std::string_view name) {
  return std::ranges::any_of(extensions, [&](const auto& extension) { return name == extension.extensionName; });
}

VkBool32 VKAPI_CALL forward_message(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                                    const VkDebugUtilsMessengerCallbackDataEXT* data, void* listener) {
  (*static_cast<std::function<void(std::string_view)>*>(listener))(data->pMessage);
  return VK_FALSE;
}

AdapterKind kind_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return AdapterKind::discrete;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return AdapterKind::integrated;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return AdapterKind::software;
    default: return AdapterKind::other;
  }
}

bool all_float32_can(const Functions& vk, VkPhysicalDevice gpu, VkFormatFeatureFlags feature) {
  constexpr std::array formats{VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT};
  return std::ranges::all_of(formats, [&](VkFormat format) {
    VkFormatProperties properties{};
    vk.vkGetPhysicalDeviceFormatProperties(gpu, format, &properties);
    return (properties.optimalTilingFeatures & feature) != 0;
  });
}

bool stores_unnamed(const Functions& vk, VkPhysicalDevice gpu, TextureFormat format) {
  constexpr VkFormatFeatureFlags2 wanted =
      VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
  VkFormatProperties3 properties{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
  VkFormatProperties2 all{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, &properties};
  vk.vkGetPhysicalDeviceFormatProperties2(gpu, native(format), &all);
  return !format_info(format).srgb && format != TextureFormat::depth32float &&
         (properties.optimalTilingFeatures & wanted) == wanted;
}

bool has_float_atomics(const Functions& vk, VkPhysicalDevice gpu) {
  const auto offered = enumerate<VkExtensionProperties>(vk.vkEnumerateDeviceExtensionProperties, gpu, nullptr);
  if (!has_extension(offered, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME)) return false;
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &atomics};
  vk.vkGetPhysicalDeviceFeatures2(gpu, &all);
  return atomics.shaderBufferFloat32Atomics && atomics.shaderBufferFloat32AtomicAdd;
}

bool has_subgroups(const VkPhysicalDeviceVulkan11Properties& properties) {
  constexpr VkFlags stages = VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT;
  constexpr VkFlags operations = VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
                                 VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
                                 VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
                                 VK_SUBGROUP_FEATURE_QUAD_BIT;
  return (properties.subgroupSupportedStages & stages) == stages &&
         (properties.subgroupSupportedOperations & operations) == operations;
}

Adapter describe(const Functions& vk, const Gpu& gpu, const VkPhysicalDeviceVulkan11Properties& v11,
                 const VkPhysicalDeviceVulkan12Properties& driver, const VkPhysicalDeviceVulkan13Properties& v13) {
  const VkPhysicalDeviceLimits& limits = gpu.properties.limits;
  Adapter adapter{.name = gpu.properties.deviceName,
                  .driver = fmt::format("{} {}", driver.driverName, driver.driverInfo),
                  .backend = BackendKind::vulkan,
                  .kind = kind_of(gpu.properties.deviceType)};
  adapter.limits = {
      .texture_size = std::min({limits.maxImageDimension2D, limits.maxImageDimensionCube, limits.maxFramebufferWidth,
                                limits.maxFramebufferHeight, 1U << (max_mips - 1)}),
      .texture_size_3d = std::min(limits.maxImageDimension3D, 1U << (max_mips - 1)),
      .texture_layers = limits.maxImageArrayLayers,
      .buffer_bytes = std::min(v13.maxBufferSize, gpu.largest_allocation),
      .storage_binding_bytes = limits.maxStorageBufferRange,
      .uniform_alignment = std::max(static_cast<uint32_t>(limits.minUniformBufferOffsetAlignment), 16U),
      .storage_alignment = std::max(static_cast<uint32_t>(limits.minStorageBufferOffsetAlignment), 16U),
      .workgroup_invocations = limits.maxComputeWorkGroupInvocations,
      .workgroup_size = std::to_array(limits.maxComputeWorkGroupSize),
      .workgroup_bytes = limits.maxComputeSharedMemorySize,
  };
  for (uint32_t format = 0; format < texture_format_count; ++format) {
    adapter.stored_formats[format] = stores_unnamed(vk, gpu.handle, static_cast<TextureFormat>(format));
  }
  adapter.least_subgroup_size = v13.minSubgroupSize;
  const Limits least;
  Capabilities& has = adapter.capabilities;
  has = core_capabilities();
  set_capabilities(Features(gpu.handle, vk.vkGetPhysicalDeviceFeatures2), adapter);
  has.set(Capability::timestamps, limits.timestampComputeAndGraphics);
  has.set(Capability::float_atomics, has_float_atomics(vk, gpu.handle));
  has.set(Capability::large_workgroups, adapter.limits.workgroup_invocations > least.workgroup_invocations ||
                                            adapter.limits.workgroup_bytes > least.workgroup_bytes);
  has.set(Capability::subgroups, has_subgroups(v11));
  has.set(Capability::float32_filterable,
          all_float32_can(vk, gpu.handle, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT));
  has.set(Capability::float32_blendable, all_float32_can(vk, gpu.handle, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT));
  has.set(Capability::large_textures, adapter.limits.texture_size > least.texture_size ||
                                          adapter.limits.texture_size_3d > least.texture_size_3d ||
                                          adapter.limits.texture_layers > least.texture_layers);
  has.set(Capability::large_buffers, adapter.limits.buffer_bytes > least.buffer_bytes ||
                                         adapter.limits.storage_binding_bytes > least.storage_binding_bytes);
  has.set(Capability::tight_alignment, adapter.limits.uniform_alignment < least.uniform_alignment ||
                                           adapter.limits.storage_alignment < least.storage_alignment);
  return adapter;
}

std::optional<uint32_t> find_queue_family(const Functions& vk, VkPhysicalDevice gpu, VkSurfaceKHR surface) {
  constexpr VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  const auto families = enumerate<VkQueueFamilyProperties>(vk.vkGetPhysicalDeviceQueueFamilyProperties, gpu);
  for (uint32_t family = 0; family < families.size(); ++family) {
    VkBool32 presents = surface == VK_NULL_HANDLE;
    if (surface) vk.vkGetPhysicalDeviceSurfaceSupportKHR(gpu, family, surface, &presents);
    if (presents && (families[family].queueFlags & wanted) == wanted) return family;
  }
  return std::nullopt;
}

/// The loader unloads a driver with its last instance, and NVIDIA's cannot be loaded more than a few dozen times. So a
/// process that comes back for a second instance gets one that is never destroyed.
void keep_drivers_loaded(const Functions& vk) {
  static std::atomic<uint64_t> instances = 0;
  static VkInstance keeper = VK_NULL_HANDLE;
  const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  if (++instances == 2) vk.vkCreateInstance(&info, nullptr, &keeper);
}

}  // namespace

Failure failure(VkResult result, std::string_view doing, std::string_view label) {
  const std::string what = label.empty() ? std::string(doing) : fmt::format("{} '{}'", doing, label);
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS: return fail_system("out-of-memory", "cannot {}: out of memory", what);
    case VK_ERROR_DEVICE_LOST: return fail_system("device-lost", "cannot {}: the device was lost", what);
    case VK_ERROR_SURFACE_LOST_KHR: return fail_system("surface-lost", "cannot {}: the window is gone", what);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      return fail_system("no-device", "no Vulkan driver was found; install your GPU's, or mesa-vulkan-drivers");
    case VK_ERROR_LAYER_NOT_PRESENT:
      return fail_system("no-validation-layer", "cannot validate: install vulkan-validationlayers");
    default: return fail_system("driver-failed", "cannot {}: Vulkan gave error {}", what, static_cast<int>(result));
  }
}

Result<std::unique_ptr<Instance>> Instance::create(const DeviceDesc& desc) {
  auto instance = std::make_unique<Instance>();
  Functions& vk = instance->vk_;
  if (!vk.open_loader()) return fail_system("no-device", "the Vulkan loader was not found; install libvulkan1");
  if (desc.adopted) {
    instance->instance_ = desc.adopted->instance;
    vk.load(instance->instance_);
    return instance;
  }

  keep_drivers_loaded(vk);
  const auto offered = enumerate<VkExtensionProperties>(vk.vkEnumerateInstanceExtensionProperties, nullptr);
  std::vector<const char*> extensions = desc.window ? desc.window->vulkan_extensions() : std::vector<const char*>();
  instance->debug_utils_ = has_extension(offered, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  if (instance->debug_utils_) extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  instance->on_message_ = desc.on_message;

  constexpr auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &synchronization};
  if (desc.validate) extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Limn", .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pNext = desc.validate ? &features : nullptr,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = desc.validate ? 1U : 0U,
                                  .ppEnabledLayerNames = &validation_layer,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  LIMN_TRY(check(vk.vkCreateInstance(&info, nullptr, &instance->instance_), "start Vulkan"));
  instance->owned_ = true;
  vk.load(instance->instance_);
  if (!desc.validate || !desc.on_message || !instance->debug_utils_) return instance;

  const VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity =
          VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = forward_message,
      .pUserData = &instance->on_message_};
  LIMN_TRY(check(vk.vkCreateDebugUtilsMessengerEXT(instance->instance_, &messenger, nullptr, &instance->messenger_),
                 "listen to the validation layer"));
  return instance;
}

Instance::~Instance() {
  if (messenger_) vk_.vkDestroyDebugUtilsMessengerEXT(instance_, messenger_, nullptr);
  if (owned_) vk_.vkDestroyInstance(instance_, nullptr);
}

Result<VkSurfaceKHR> Instance::create_surface(Window& window) const {
  LIMN_LET(const uint64_t surface, window.create_vulkan_surface(instance_));
  return std::bit_cast<VkSurfaceKHR>(surface);
}

std::optional<Gpu> Instance::examine(VkPhysicalDevice handle, VkSurfaceKHR surface) const {
  Gpu gpu{.handle = handle};
  vk_.vkGetPhysicalDeviceProperties(handle, &gpu.properties);
  if (gpu.properties.apiVersion < VK_API_VERSION_1_3) return std::nullopt;
  const std::optional<uint32_t> family = find_queue_family(vk_, handle, surface);
  if (!family) return std::nullopt;
  VkPhysicalDeviceVulkan13Properties v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, &v13};
  VkPhysicalDeviceVulkan11Properties v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &v12};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11};
  vk_.vkGetPhysicalDeviceProperties2(handle, &all);
  gpu.queue_family = *family;
  gpu.largest_allocation = v11.maxMemoryAllocationSize;
  gpu.adapter = describe(vk_, gpu, v11, v12, v13);
  return gpu;
}

Result<std::vector<Gpu>> Instance::gpus(Window* window) const {
  LIMN_LET(const auto surface, window ? create_surface(*window) : Result<VkSurfaceKHR>());
  std::vector<Gpu> gpus;
  for (VkPhysicalDevice handle : enumerate<VkPhysicalDevice>(vk_.vkEnumeratePhysicalDevices, instance_)) {
    if (std::optional<Gpu> gpu = examine(handle, surface)) gpus.push_back(std::move(*gpu));
  }
  if (surface) vk_.vkDestroySurfaceKHR(instance_, surface, nullptr);
  if (gpus.empty()) {
    return fail_system("no-device", "no Vulkan 1.3 device {}; install your GPU's driver, or mesa-vulkan-drivers",
                       window ? "can draw to this window" : "was found");
  }
  std::ranges::stable_sort(gpus, {}, [](const Gpu& gpu) { return gpu.adapter.kind; });
  return gpus;
}

}  // namespace limn::rhi::vulkan
