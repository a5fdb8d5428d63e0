#pragma once

#include <list>

#include "base/free_ranges.hpp"
#include "rhi/objects.hpp"
#include "rhi/vulkan/context.hpp"

namespace limn::rhi::vulkan {

struct MemoryBlock {
  VkDeviceMemory memory;
  std::byte* bytes;  ///< Null unless the CPU can see it.
  uint32_t type;
  /// Images and buffers never share a block, which settles `bufferImageGranularity`.
  bool for_images;
  bool dedicated;
  FreeRanges ranges;
};

struct Allocation {
  MemoryBlock* block = nullptr;
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// All device memory comes from here. Small resources share blocks; a large one gets its own.
class Allocator {
 public:
  explicit Allocator(const Context& context);
  ~Allocator();

  /// Refuses what no single allocation could hold.
  Result<> check_size(uint64_t size, std::string_view label) const;
  Result<Allocation> allocate(const VkMemoryRequirements& needs, Memory memory, bool image, std::string_view label);
  void free(const Allocation& allocation);

 private:
  Result<Allocation> allocate_from(uint32_t type, const VkMemoryRequirements& needs, bool image,
                                   std::string_view label);

  const Context& context_;
  VkPhysicalDeviceMemoryProperties properties_{};
  std::list<MemoryBlock> blocks_;
};

}  // namespace limn::rhi::vulkan
