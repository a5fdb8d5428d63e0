#pragma once

#include <string>

#include "rhi/vulkan/objects.hpp"

namespace limn::rhi::vulkan {

/// The driver's cache, read from `folder` and written back on destruction. It only saves time, so a file that cannot be
/// read, trusted or written is no error.
class PipelineCache {
 public:
  PipelineCache(const Context& context, std::string folder);
  ~PipelineCache();

  VkPipelineCache handle() const { return cache_; }

 private:
  void save() const;

  const Context& context_;
  std::string folder_;
  std::string name_;
  uint64_t loaded_hash_ = 0;
  VkPipelineCache cache_ = VK_NULL_HANDLE;
};

Result<Owned<ShaderObject>> make_shader(const Context& context, const ShaderDesc& desc);
Result<Owned<Object>> make_pipeline(const Context& context, const PipelineCache& cache, PipelineRecipe recipe);

}  // namespace limn::rhi::vulkan
