#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "engine/shape.hpp"
#include "rhi/device.hpp"

namespace limn::engine {

/// What one binding refers to: an allocation or a sampler.
struct Bound {
  Allocation allocation;
  rhi::Sampler sampler;
  uint64_t bytes = 0;  ///< Of a buffer's range. Zero means all of it.

  bool operator==(const Bound&) const = default;
};

/// Caches samplers and bind groups. A group's key is the device's own handles, which are never used twice, so a flip,
/// a reallocation or a new uniform arena cannot match a group that was made before it.
class Bindings {
 public:
  /// In submissions.
  static constexpr rhi::Serial idle_limit = 256;

  explicit Bindings(rhi::Device& device) : device_(device) {}
  ~Bindings();
  Bindings(const Bindings&) = delete;
  Bindings& operator=(const Bindings&) = delete;

  Result<rhi::Sampler> sampler(const rhi::SamplerDesc& desc);
  /// Good until the transaction ends.
  Result<rhi::BindGroup> group(std::string_view label, rhi::BindLayout layout, std::span<const Bound> entries);

  /// Destroys the groups that have long been idle or that refer to something destroyed.
  void sweep();
  /// Destroys the groups of a layout that is about to be destroyed.
  void forget(rhi::BindLayout layout);
  /// Destroys all groups and samplers.
  void clear();
  size_t size() const { return groups_.size(); }

 private:
  struct Group {
    rhi::BindLayout layout;
    std::vector<Bound> entries;
    rhi::BindGroup handle;
    rhi::Serial last_use;
  };

  bool alive(const Bound& bound) const;
  template <class Predicate>
  void destroy_groups_if(Predicate doomed);

  rhi::Device& device_;
  std::vector<std::pair<rhi::SamplerDesc, rhi::Sampler>> samplers_;
  std::unordered_multimap<uint64_t, Group> groups_;
};

}  // namespace limn::engine
