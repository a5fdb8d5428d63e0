#include "rhi/vulkan/features.hpp"

#include "base/fail.hpp"

// Every Vulkan 1.3 device offers these.
// clang-format off
#define LIMN_REQUIRED_FEATURES(X) \
  X(core.features, robustBufferAccess) X(v12, uniformBufferStandardLayout) X(v13, robustImageAccess) \
  X(v13, shaderDemoteToHelperInvocation) X(v13, shaderTerminateInvocation) X(v13, synchronization2) \
  X(v13, shaderZeroInitializeWorkgroupMemory) X(v13, shaderIntegerDotProduct) X(v13, dynamicRendering) \
  X(v13, maintenance4)
// clang-format on

namespace limn::vulkan {

Features::Features(VkPhysicalDevice gpu, PFN_vkGetPhysicalDeviceFeatures2 get_features)
    : v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES},
      v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13},
      v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12},
      core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11} {
  VkPhysicalDeviceVulkan12Features offered12{v12.sType};
  VkPhysicalDeviceVulkan11Features offered11{v11.sType, &offered12};
  VkPhysicalDeviceFeatures2 all{core.sType, &offered11};
  get_features(gpu, &all);
  const VkPhysicalDeviceFeatures& offered = all.features;
  core.features = {.fullDrawIndexUint32 = offered.fullDrawIndexUint32,
                   .imageCubeArray = offered.imageCubeArray,
                   .independentBlend = offered.independentBlend,
                   .geometryShader = offered.geometryShader,
                   .tessellationShader = offered.tessellationShader,
                   .sampleRateShading = offered.sampleRateShading,
                   .dualSrcBlend = offered.dualSrcBlend,
                   .drawIndirectFirstInstance = offered.drawIndirectFirstInstance,
                   .samplerAnisotropy = offered.samplerAnisotropy,
                   .fragmentStoresAndAtomics = offered.fragmentStoresAndAtomics,
                   .shaderTessellationAndGeometryPointSize = offered.shaderTessellationAndGeometryPointSize,
                   .shaderStorageImageExtendedFormats = offered.shaderStorageImageExtendedFormats,
                   .shaderStorageImageWriteWithoutFormat = offered.shaderStorageImageWriteWithoutFormat,
                   .shaderClipDistance = offered.shaderClipDistance,
                   .shaderFloat64 = offered.shaderFloat64};
  v11.storageBuffer16BitAccess = offered11.storageBuffer16BitAccess;
  v11.uniformAndStorageBuffer16BitAccess = offered11.uniformAndStorageBuffer16BitAccess;
  v11.storageInputOutput16 = offered11.storageInputOutput16;
  v12.shaderFloat16 = offered12.shaderFloat16;
  v12.shaderSubgroupExtendedTypes = offered12.shaderSubgroupExtendedTypes;
  v12.subgroupBroadcastDynamicId = offered12.subgroupBroadcastDynamicId;
#define LIMN_ENABLE(group, name) group.name = VK_TRUE;
  LIMN_REQUIRED_FEATURES(LIMN_ENABLE)
}

}  // namespace limn::vulkan

namespace limn::rhi::vulkan {

Result<> check_required(const Features& enabled) {
#define LIMN_REQUIRE(group, name) \
  if (!enabled.group.name) return fail("missing-capability", "the device must be created with the feature " #name);
  LIMN_REQUIRED_FEATURES(LIMN_REQUIRE)
  return {};
}

void set_capabilities(const Features& enabled, Adapter& adapter) {
  Capabilities& capabilities = adapter.capabilities;
  const VkPhysicalDeviceFeatures& core = enabled.core.features;
  capabilities.set(Capability::independent_blend, core.independentBlend);
  capabilities.set(Capability::f16, enabled.v12.shaderFloat16 && enabled.v11.storageBuffer16BitAccess &&
                                        enabled.v11.uniformAndStorageBuffer16BitAccess);
  capabilities.set(Capability::f64, core.shaderFloat64);
  capabilities.set(Capability::tessellation, core.tessellationShader);
  capabilities.set(Capability::geometry, core.geometryShader);
  capabilities.set(Capability::clip_distances, core.shaderClipDistance);
  capabilities.set(Capability::dual_source_blending, core.dualSrcBlend);
  capabilities.set(Capability::primitive_index, core.geometryShader);
  capabilities.set(Capability::sample_shading, core.sampleRateShading);
  if (!core.shaderStorageImageWriteWithoutFormat) adapter.stored_formats.reset();
}

}  // namespace limn::rhi::vulkan
