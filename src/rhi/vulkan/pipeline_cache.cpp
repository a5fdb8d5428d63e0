#include <cstring>
#include <filesystem>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "limn/resolver.hpp"
#include "rhi/vulkan/pipelines.hpp"

namespace limn::rhi::vulkan {
namespace {

/// Every edit of a shader adds to the cache, and nothing leaves it, so past this size it starts afresh.
constexpr size_t most_bytes = 32 << 20;

/// The file is a hash and then the driver's data. Drivers may crash on damaged data, so they never see any.
std::string_view trusted_part(std::string_view file, uint64_t& hash) {
  if (file.size() < sizeof hash || file.size() > most_bytes) return {};
  const std::string_view data = file.substr(sizeof hash);
  const uint64_t actual = hash_text(data);
  if (std::memcmp(file.data(), &actual, sizeof actual) != 0) return {};
  hash = actual;
  return data;
}

}  // namespace

PipelineCache::PipelineCache(const Context& context, std::string folder)
    : context_(context), folder_(std::move(folder)) {
  const VkPhysicalDeviceProperties& gpu = context.gpu.properties;
  // The driver itself ignores data from another version of it.
  name_ = fmt::format("pipelines-{:04x}-{:04x}.bin", gpu.vendorID, gpu.deviceID);
  const std::string file = folder_.empty() ? std::string() : FileResolver(folder_).read(name_).value_or("");
  const std::string_view data = trusted_part(file, loaded_hash_);
  const VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, data.size(),
                                       data.data()};
  if (context.vk.vkCreatePipelineCache(context.device, &info, nullptr, &cache_) != VK_SUCCESS) cache_ = VK_NULL_HANDLE;
}

PipelineCache::~PipelineCache() {
  if (cache_ && !folder_.empty()) save();
  context_.vk.vkDestroyPipelineCache(context_.device, cache_, nullptr);
}

void PipelineCache::save() const {
  size_t size = 0;
  if (context_.vk.vkGetPipelineCacheData(context_.device, cache_, &size, nullptr) != VK_SUCCESS) return;
  std::string data(size, '\0');
  if (context_.vk.vkGetPipelineCacheData(context_.device, cache_, &size, data.data()) != VK_SUCCESS) return;
  data.resize(size);
  const uint64_t hash = hash_text(data);
  if (hash == loaded_hash_) return;
  data.insert(0, reinterpret_cast<const char*>(&hash), sizeof hash);
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  StagedFiles files;
  if (files.write(folder_ + "/" + name_, data)) std::ignore = files.commit();
}

}  // namespace limn::rhi::vulkan
