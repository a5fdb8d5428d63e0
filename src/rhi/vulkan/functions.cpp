#include "rhi/vulkan/functions.hpp"

#include <dlfcn.h>

#define LIMN_LOAD(name) name = reinterpret_cast<PFN_##name>(find(#name));

namespace limn::rhi::vulkan {

bool Functions::open_loader() {
  static void* const loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!loader) return false;
  vkGetInstanceProcAddr = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
  const auto find = [&](const char* name) { return vkGetInstanceProcAddr(VK_NULL_HANDLE, name); };
  LIMN_VULKAN_LOADER_FUNCTIONS(LIMN_LOAD)
  return true;
}

void Functions::load(VkInstance instance) {
  const auto find = [&](const char* name) { return vkGetInstanceProcAddr(instance, name); };
  LIMN_VULKAN_INSTANCE_FUNCTIONS(LIMN_LOAD)
}

void Functions::load(VkDevice device) {
  const auto find = [&](const char* name) { return vkGetDeviceProcAddr(device, name); };
  LIMN_VULKAN_DEVICE_FUNCTIONS(LIMN_LOAD)
}

}  // namespace limn::rhi::vulkan
