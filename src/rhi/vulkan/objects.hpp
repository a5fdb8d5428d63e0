#pragma once

#include <string>
#include <vector>

#include "rhi/backend.hpp"
#include "rhi/vulkan/memory.hpp"

namespace limn::rhi::vulkan {

/// An object that owns one Vulkan handle, which `Destroy` of the device's table ends.
template <class Base, class NativeHandle, auto Destroy>
struct Owning : Base {
  explicit Owning(const Context& owner) : context(owner) {}
  ~Owning() override { (context.vk.*Destroy)(context.device, handle, nullptr); }

  const Context& context;
  NativeHandle handle = VK_NULL_HANDLE;
};

/// Listed before `Owning` among an object's bases, so that the memory outlasts the handle.
struct HoldsMemory {
  ~HoldsMemory() {
    if (allocator) allocator->free(allocation);
  }

  Allocator* allocator = nullptr;
  Allocation allocation;
};

struct VulkanBuffer final : HoldsMemory, Owning<BufferObject, VkBuffer, &Functions::vkDestroyBuffer> {
  using Owning::Owning;
};

struct VulkanImage : TextureObject {
  explicit VulkanImage(const Context& owner) : context(owner) {}

  const Context& context;
  VkImage handle = VK_NULL_HANDLE;
};

struct VulkanTexture final : HoldsMemory, VulkanImage {
  using VulkanImage::VulkanImage;
  ~VulkanTexture() override { context.vk.vkDestroyImage(context.device, handle, nullptr); }
};

/// An image of a swapchain, which owns it and the semaphores.
struct SurfaceImage final : VulkanImage {
  using VulkanImage::VulkanImage;

  VkSemaphore acquired = VK_NULL_HANDLE;
  VkSemaphore drawn = VK_NULL_HANDLE;
  VkImageLayout final_layout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
  Serial drawn_by = 0;
};

struct VulkanView final : Owning<ViewObject, VkImageView, &Functions::vkDestroyImageView> {
  using Owning::Owning;

  TextureFormat format{};
};

using VulkanSampler = Owning<SamplerObject, VkSampler, &Functions::vkDestroySampler>;

struct VulkanShader final : Owning<ShaderObject, VkShaderModule, &Functions::vkDestroyShaderModule> {
  using Owning::Owning;

  std::vector<std::pair<ShaderStage, std::string>> entry_points;
  std::vector<uint32_t> spirv;
};

/// Its descriptor sets are never freed, only handed to its next bind group.
struct VulkanBindLayout final
    : Owning<BindLayoutObject, VkDescriptorSetLayout, &Functions::vkDestroyDescriptorSetLayout> {
  using Owning::Owning;
  ~VulkanBindLayout() override {
    for (VkDescriptorPool pool : pools) context.vk.vkDestroyDescriptorPool(context.device, pool, nullptr);
  }

  std::vector<VkDescriptorPool> pools;
  std::vector<VkDescriptorSet> spare_sets;
};

struct VulkanBindGroup final : BindGroupObject {
  ~VulkanBindGroup() override { static_cast<VulkanBindLayout&>(*layout).spare_sets.push_back(set); }

  VkDescriptorSet set = VK_NULL_HANDLE;
  const std::byte* block = nullptr;  ///< Where a dynamic offset of 0 leads, if its layout has `inline_bytes`.
};

struct VulkanPipeline final : Owning<Object, VkPipeline, &Functions::vkDestroyPipeline> {
  using Owning::Owning;
  ~VulkanPipeline() override { context.vk.vkDestroyPipelineLayout(context.device, layout, nullptr); }

  VkPipelineLayout layout = VK_NULL_HANDLE;
  uint32_t pushed_group = max_bind_groups;  ///< The group whose block it takes as push constants, if there is one.
};

inline VkBuffer native(const BufferObject& buffer) { return static_cast<const VulkanBuffer&>(buffer).handle; }
inline VkImage native(const TextureObject& texture) { return static_cast<const VulkanImage&>(texture).handle; }
inline VkImageView native(const ViewObject& view) { return static_cast<const VulkanView&>(view).handle; }

VkFormat native(TextureFormat format);
inline VkCompareOp native(Compare compare) { return static_cast<VkCompareOp>(compare); }
inline VkImageAspectFlags aspect_of(const TextureObject& texture) {
  return texture.is_depth() ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}
VkImageLayout layout_for(Usage usage, bool depth);
VkShaderStageFlagBits native(ShaderStage stage);

Result<Owned<BufferObject>> make_buffer(const Context& context, Allocator& allocator, const BufferDesc& desc,
                                        Memory memory);
Result<Owned<TextureObject>> make_texture(const Context& context, Allocator& allocator, const TextureDesc& desc);
Result<Owned<ViewObject>> make_view(const Context& context, const TextureObject& texture, const ViewDesc& desc,
                                    Dimension dimension);
Result<Owned<SamplerObject>> make_sampler(const Context& context, const SamplerDesc& desc);
Result<Owned<BindLayoutObject>> make_bind_layout(const Context& context, const BindLayoutDesc& desc);
Result<Owned<BindGroupObject>> make_bind_group(std::string_view label, VulkanBindLayout& layout,
                                               std::span<const BoundResource> resources);

}  // namespace limn::rhi::vulkan
