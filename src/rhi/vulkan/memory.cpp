#include "rhi/vulkan/memory.hpp"

namespace limn::rhi::vulkan {
namespace {

constexpr uint64_t block_bytes = 32 << 20;
constexpr uint64_t dedicated_from = block_bytes / 4;

constexpr VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

/// Best first. What the CPU touches should be cached: uniform blocks are small and leave gaps, and write-combined
/// memory pays a bus transfer for each partly written line.
std::array<VkMemoryPropertyFlags, 2> preferences(Memory memory) {
  if (memory == Memory::device) return {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0};
  return {mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, mappable};
}

}  // namespace

Allocator::Allocator(const Context& context) : context_(context) {
  context.vk.vkGetPhysicalDeviceMemoryProperties(context.gpu.handle, &properties_);
}

Allocator::~Allocator() {
  for (const MemoryBlock& block : blocks_) context_.vk.vkFreeMemory(context_.device, block.memory, nullptr);
}

Result<> Allocator::check_size(uint64_t size, std::string_view label) const {
  if (size <= context_.gpu.largest_allocation) return {};
  return fail_system("out-of-memory", "'{}' needs {} MiB; this device gives at most {} MiB at once", label, size >> 20U,
                     context_.gpu.largest_allocation >> 20U);
}

Result<Allocation> Allocator::allocate(const VkMemoryRequirements& needs, Memory memory, bool image,
                                       std::string_view label) {
  LIMN_TRY(check_size(needs.size, label));
  uint32_t untried = needs.memoryTypeBits;
  for (const VkMemoryPropertyFlags wanted : preferences(memory)) {
    for (uint32_t type = 0; type < properties_.memoryTypeCount; ++type) {
      const auto [flags, heap] = properties_.memoryTypes[type];
      const bool ordinary = flags < VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT;
      if ((untried >> type & 1U) == 0 || (flags & wanted) != wanted || !ordinary) continue;
      untried &= ~(1U << type);
      if (needs.size > properties_.memoryHeaps[heap].size) continue;
      Result<Allocation> allocation = allocate_from(type, needs, image, label);
      if (allocation || allocation.error().id != "out-of-memory") return allocation;
    }
  }
  return fail_system("out-of-memory", "the device has no room for the {} MiB of '{}'", needs.size >> 20U, label);
}

Result<Allocation> Allocator::allocate_from(uint32_t type, const VkMemoryRequirements& needs, bool image,
                                            std::string_view label) {
  const bool dedicated = needs.size >= dedicated_from;
  for (MemoryBlock& block : blocks_) {
    if (dedicated || block.dedicated || block.type != type || block.for_images != image) continue;
    if (const auto offset = block.ranges.take(needs.size, needs.alignment))
      return Allocation{&block, *offset, needs.size};
  }
  const uint64_t size = dedicated ? needs.size : block_bytes;
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, size, type};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  LIMN_TRY(check(context_.vk.vkAllocateMemory(context_.device, &info, nullptr, &memory), "allocate", label));
  void* bytes = nullptr;
  if (!image && (properties_.memoryTypes[type].propertyFlags & mappable) == mappable) {
    const VkResult mapped = context_.vk.vkMapMemory(context_.device, memory, 0, VK_WHOLE_SIZE, 0, &bytes);
    if (mapped != VK_SUCCESS) {
      context_.vk.vkFreeMemory(context_.device, memory, nullptr);
      return failure(mapped, "map", label);
    }
  }
  blocks_.push_back({memory, static_cast<std::byte*>(bytes), type, image, dedicated, FreeRanges(size)});
  return Allocation{&blocks_.back(), *blocks_.back().ranges.take(needs.size, needs.alignment), needs.size};
}

void Allocator::free(const Allocation& allocation) {
  MemoryBlock* block = allocation.block;
  if (!block) return;
  block->ranges.give_back(allocation.offset, allocation.size);
  if (!block->ranges.all_free()) return;
  // One empty block of each kind stays, so that a resource that comes and goes does not cost a block each time.
  const auto is_spare = [&](const MemoryBlock& other) {
    return &other != block && other.type == block->type && other.for_images == block->for_images &&
           other.ranges.all_free();
  };
  if (!block->dedicated && std::ranges::none_of(blocks_, is_spare)) return;
  context_.vk.vkFreeMemory(context_.device, block->memory, nullptr);
  blocks_.remove_if([&](const MemoryBlock& other) { return &other == block; });
}

}  // namespace limn::rhi::vulkan
