#include "rhi/vulkan/objects.hpp"

namespace limn::rhi::vulkan {
namespace {

VkFlags flags_for(Usage usage, std::initializer_list<std::pair<Usage, VkFlags>> table) {
  VkFlags flags = 0;
  for (const auto& [ours, theirs] : table) flags |= has_any(usage, ours) ? theirs : 0;
  return flags;
}

VkDescriptorType descriptor_type(const BindLayoutEntry& entry) {
  switch (entry.type) {
    case BindingType::uniform_buffer:
      return entry.dynamic ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case BindingType::storage_buffer:
    case BindingType::read_only_storage_buffer:
      return entry.dynamic ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case BindingType::texture: return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case BindingType::storage_texture: return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    default: return VK_DESCRIPTOR_TYPE_SAMPLER;
  }
}

VkShaderStageFlags stage_flags(StageMask stages) {
  VkShaderStageFlags flags = 0;
  for (uint32_t stage = 0; stage < shader_stage_count; ++stage) {
    if ((stages & stage_bit(ShaderStage(stage))) != 0) flags |= native(ShaderStage(stage));
  }
  return flags;
}

/// Each pool is twice the size of the one before, up to 256 sets.
Result<> add_spare_sets(VulkanBindLayout& layout) {
  const Context& context = layout.context;
  const uint32_t count = 4U << std::min<size_t>(layout.pools.size(), 6);
  // A pool may not be empty, even for a layout that is.
  std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_SAMPLER, 1}};
  for (const BindLayoutEntry& entry : layout.entries) sizes.push_back({descriptor_type(entry), count});
  const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = count,
                                        .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                        .pPoolSizes = sizes.data()};
  VkDescriptorPool pool = VK_NULL_HANDLE;
  LIMN_TRY(check(context.vk.vkCreateDescriptorPool(context.device, &info, nullptr, &pool), "bind", layout.label));
  layout.pools.push_back(pool);
  const std::vector layouts(count, layout.handle);
  const VkDescriptorSetAllocateInfo request{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, count,
                                            layouts.data()};
  std::vector<VkDescriptorSet> sets(count);
  LIMN_TRY(check(context.vk.vkAllocateDescriptorSets(context.device, &request, sets.data()), "bind", layout.label));
  layout.spare_sets.insert(layout.spare_sets.end(), sets.begin(), sets.end());
  return {};
}

void write_descriptor(const Context& context, VkDescriptorSet set, uint32_t binding, const BindLayoutEntry& entry,
                      const BoundResource& resource) {
  VkDescriptorBufferInfo buffer{};
  VkDescriptorImageInfo image{};
  if (resource.buffer) buffer = {native(*resource.buffer), resource.offset, resource.size};
  if (resource.sampler) image.sampler = static_cast<const VulkanSampler*>(resource.sampler)->handle;
  if (const auto* view = static_cast<const VulkanView*>(resource.view)) {
    image.imageView = view->handle;
    image.imageLayout = layout_for(entry.type == BindingType::texture ? Usage::sampled : Usage::storage,
                                   view->format == TextureFormat::depth32float);
  }
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set,
                                   .dstBinding = binding,
                                   .descriptorCount = 1,
                                   .descriptorType = descriptor_type(entry),
                                   .pImageInfo = &image,
                                   .pBufferInfo = &buffer};
  context.vk.vkUpdateDescriptorSets(context.device, 1, &write, 0, nullptr);
}

}  // namespace

static_assert(static_cast<int>(Compare::less_equal) == VK_COMPARE_OP_LESS_OR_EQUAL &&
              static_cast<int>(Compare::always) == VK_COMPARE_OP_ALWAYS);

VkFormat native(TextureFormat format) {
  switch (format) {
    using enum TextureFormat;
    case rgba16float: return VK_FORMAT_R16G16B16A16_SFLOAT;
    case rg16float: return VK_FORMAT_R16G16_SFLOAT;
    case r16float: return VK_FORMAT_R16_SFLOAT;
    case rgba32float: return VK_FORMAT_R32G32B32A32_SFLOAT;
    case rg32float: return VK_FORMAT_R32G32_SFLOAT;
    case r32float: return VK_FORMAT_R32_SFLOAT;
    case rgba8unorm: return VK_FORMAT_R8G8B8A8_UNORM;
    case rgba8unorm_srgb: return VK_FORMAT_R8G8B8A8_SRGB;
    case bgra8unorm: return VK_FORMAT_B8G8R8A8_UNORM;
    case bgra8unorm_srgb: return VK_FORMAT_B8G8R8A8_SRGB;
    case rg8unorm: return VK_FORMAT_R8G8_UNORM;
    case r8unorm: return VK_FORMAT_R8_UNORM;
    case rgb10a2unorm: return VK_FORMAT_A2B10G10R10_UNORM_PACK32;
    case r32uint: return VK_FORMAT_R32_UINT;
    case r32sint: return VK_FORMAT_R32_SINT;
    case rgba32uint: return VK_FORMAT_R32G32B32A32_UINT;
    case depth32float: return VK_FORMAT_D32_SFLOAT;
  }
  LIMN_UNREACHABLE();
}

VkShaderStageFlagBits native(ShaderStage stage) {
  constexpr std::array<VkShaderStageFlagBits, shader_stage_count> bits{VK_SHADER_STAGE_VERTEX_BIT,
                                                                       VK_SHADER_STAGE_FRAGMENT_BIT,
                                                                       VK_SHADER_STAGE_COMPUTE_BIT,
                                                                       VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                                                                       VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
                                                                       VK_SHADER_STAGE_GEOMETRY_BIT};
  return bits[static_cast<size_t>(stage)];
}

VkImageLayout layout_for(Usage usage, bool depth) {
  switch (usage) {
    case Usage::undefined: return VK_IMAGE_LAYOUT_UNDEFINED;
    case Usage::copy_source: return VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    case Usage::copy_target: return VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    case Usage::storage: return VK_IMAGE_LAYOUT_GENERAL;
    case Usage::attachment:
      return depth ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL : VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    default: return depth ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  }
}

Result<Owned<BufferObject>> make_buffer(const Context& context, Allocator& allocator, const BufferDesc& desc,
                                        Memory memory) {
  using enum Usage;
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = desc.size,
      .usage = flags_for(desc.usage, {{copy_source, VK_BUFFER_USAGE_TRANSFER_SRC_BIT},
                                      {copy_target | readback, VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                                      {storage | storage_read, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT},
                                      {vertex, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT},
                                      {index, VK_BUFFER_USAGE_INDEX_BUFFER_BIT},
                                      {uniform, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT},
                                      {indirect, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT}})};
  auto buffer = std::make_shared<VulkanBuffer>(context);
  LIMN_TRY(check(context.vk.vkCreateBuffer(context.device, &info, nullptr, &buffer->handle), "create", desc.label));
  VkMemoryRequirements needs{};
  context.vk.vkGetBufferMemoryRequirements(context.device, buffer->handle, &needs);
  // Whole cache lines, so that aligned slices of a mapped buffer do not straddle them.
  needs.alignment = std::max<uint64_t>(needs.alignment, 256);
  buffer->allocator = &allocator;
  LIMN_LET(buffer->allocation, allocator.allocate(needs, memory, false, desc.label));
  const auto [block, offset, size] = buffer->allocation;
  LIMN_TRY(check(context.vk.vkBindBufferMemory(context.device, buffer->handle, block->memory, offset), "create",
                 desc.label));
  if (memory != Memory::device) buffer->bytes = block->bytes + offset;
  context.name(VK_OBJECT_TYPE_BUFFER, buffer->handle, desc.label);
  return buffer;
}

Result<Owned<TextureObject>> make_texture(const Context& context, Allocator& allocator, const TextureDesc& desc) {
  using enum Usage;
  const uint64_t pixels = uint64_t{desc.size.width} * desc.size.height * desc.size.layers * desc.samples;
  // Asked first, because even creating the handle of so large an image is invalid.
  LIMN_TRY(allocator.check_size(pixels * format_info(desc.format).bytes, desc.label));
  const bool volume = desc.dimension == Dimension::d3;
  const VkFlags target = desc.format == TextureFormat::depth32float ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                                    : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = desc.dimension == Dimension::cube ? VkFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
      .imageType = volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
      .format = native(desc.format),
      .extent = {desc.size.width, desc.size.height, volume ? desc.size.layers : 1},
      .mipLevels = desc.mips,
      .arrayLayers = volume ? 1 : desc.size.layers,
      .samples = static_cast<VkSampleCountFlagBits>(desc.samples),
      // WebGPU lets any texture have a view, and Vulkan only one that shaders or passes could use.
      .usage = flags_for(desc.usage, {{copy_source, VK_IMAGE_USAGE_TRANSFER_SRC_BIT},
                                      {copy_target, VK_IMAGE_USAGE_TRANSFER_DST_BIT},
                                      {storage, VK_IMAGE_USAGE_STORAGE_BIT},
                                      {sampled | copy_source | copy_target, VK_IMAGE_USAGE_SAMPLED_BIT},
                                      {attachment | depth_read, target}})};
  auto texture = std::make_shared<VulkanTexture>(context);
  LIMN_TRY(check(context.vk.vkCreateImage(context.device, &info, nullptr, &texture->handle), "create", desc.label));
  VkMemoryRequirements needs{};
  context.vk.vkGetImageMemoryRequirements(context.device, texture->handle, &needs);
  texture->allocator = &allocator;
  LIMN_LET(texture->allocation, allocator.allocate(needs, Memory::device, true, desc.label));
  const auto [block, offset, size] = texture->allocation;
  LIMN_TRY(check(context.vk.vkBindImageMemory(context.device, texture->handle, block->memory, offset), "create",
                 desc.label));
  context.name(VK_OBJECT_TYPE_IMAGE, texture->handle, desc.label);
  return texture;
}

Result<Owned<ViewObject>> make_view(const Context& context, const TextureObject& texture, const ViewDesc& desc,
                                    Dimension dimension) {
  constexpr std::array types{VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_VIEW_TYPE_CUBE,
                             VK_IMAGE_VIEW_TYPE_3D};
  const VkImageViewCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = native(texture),
      .viewType = types[static_cast<size_t>(dimension)],
      .format = native(texture.desc.format),
      .subresourceRange = {aspect_of(texture), desc.first_mip, desc.mips, desc.first_layer, desc.layers}};
  auto view = std::make_shared<VulkanView>(context);
  view->format = texture.desc.format;
  LIMN_TRY(check(context.vk.vkCreateImageView(context.device, &info, nullptr, &view->handle), "view", texture.label));
  context.name(VK_OBJECT_TYPE_IMAGE_VIEW, view->handle, texture.label);
  return view;
}

Result<Owned<SamplerObject>> make_sampler(const Context& context, const SamplerDesc& desc) {
  constexpr std::array modes{VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_REPEAT,
                             VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
  const VkSamplerAddressMode mode = modes[static_cast<size_t>(desc.wrap)];
  const auto filter = [](Filter given) { return given == Filter::linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST; };
  const bool blends = desc.between_mips == Filter::linear;
  // The first level is the nearest up to 0.5, and any room above 0 tells minifying from magnifying.
  const float last_level = desc.mips ? VK_LOD_CLAMP_NONE : 0.25F;
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .magFilter = filter(desc.filter),
                                 .minFilter = filter(*desc.minify),
                                 .mipmapMode = blends ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                 .addressModeU = mode,
                                 .addressModeV = modes[static_cast<size_t>(*desc.wrap_v)],
                                 .addressModeW = mode,
                                 .anisotropyEnable = desc.anisotropy > 1 && context.features.samplerAnisotropy,
                                 .maxAnisotropy = static_cast<float>(desc.anisotropy),
                                 .compareEnable = desc.compare != Compare::never,
                                 .compareOp = native(desc.compare),
                                 .maxLod = last_level};
  auto sampler = std::make_shared<VulkanSampler>(context);
  LIMN_TRY(check(context.vk.vkCreateSampler(context.device, &info, nullptr, &sampler->handle), "create a sampler"));
  return sampler;
}

Result<Owned<BindLayoutObject>> make_bind_layout(const Context& context, const BindLayoutDesc& desc) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (const BindLayoutEntry& entry : desc.entries) {
    bindings.push_back({desc.numbers[bindings.size()], descriptor_type(entry), 1, stage_flags(entry.stages)});
  }
  const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                             .bindingCount = static_cast<uint32_t>(bindings.size()),
                                             .pBindings = bindings.data()};
  auto layout = std::make_shared<VulkanBindLayout>(context);
  LIMN_TRY(check(context.vk.vkCreateDescriptorSetLayout(context.device, &info, nullptr, &layout->handle), "create",
                 desc.label));
  context.name(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, layout->handle, desc.label);
  return layout;
}

Result<Owned<BindGroupObject>> make_bind_group(std::string_view label, VulkanBindLayout& layout,
                                               std::span<const BoundResource> resources) {
  if (layout.spare_sets.empty()) LIMN_TRY(add_spare_sets(layout));
  auto group = std::make_shared<VulkanBindGroup>();
  group->set = layout.spare_sets.back();
  layout.spare_sets.pop_back();
  for (size_t i = 0; i < resources.size(); ++i) {
    write_descriptor(layout.context, group->set, layout.numbers[i], layout.entries[i], resources[i]);
    if (layout.entries[i].inline_bytes != 0) group->block = resources[i].buffer->bytes + resources[i].offset;
  }
  layout.context.name(VK_OBJECT_TYPE_DESCRIPTOR_SET, group->set, label);
  return group;
}

}  // namespace limn::rhi::vulkan
