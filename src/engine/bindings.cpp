#include "engine/bindings.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace limn::engine {
namespace {

uint64_t hash_of(rhi::BindLayout layout, std::span<const Bound> entries) {
  uint64_t hash = layout.bits();
  for (const Bound& bound : entries) {
    hash = hash_mix(hash, bound.allocation.view.bits() + bound.allocation.buffer.bits() + bound.sampler.bits());
  }
  return hash;
}

}  // namespace

Bindings::~Bindings() { clear(); }

void Bindings::clear() {
  for (const auto& [hash, group] : groups_) device_.destroy(group.handle);
  for (const auto& [desc, sampler] : samplers_) device_.destroy(sampler);
  groups_.clear();
  samplers_.clear();
}

Result<rhi::Sampler> Bindings::sampler(const rhi::SamplerDesc& desc) {
  for (const auto& [known, sampler] : samplers_) {
    if (known == desc) return sampler;
  }
  LIMN_LET(const rhi::Sampler sampler, device_.create_sampler(desc));
  samplers_.emplace_back(desc, sampler);
  return sampler;
}

Result<rhi::BindGroup> Bindings::group(std::string_view label, rhi::BindLayout layout, std::span<const Bound> entries) {
  const uint64_t hash = hash_of(layout, entries);
  for (auto [found, end] = groups_.equal_range(hash); found != end; ++found) {
    Group& group = found->second;
    if (group.layout != layout || !std::ranges::equal(group.entries, entries)) continue;
    group.last_use = device_.submitted();
    return group.handle;
  }

  std::vector<rhi::BindGroupEntry> described;
  described.reserve(entries.size());
  for (const Bound& bound : entries) {
    described.push_back({bound.allocation.buffer, 0, bound.bytes, bound.allocation.view, bound.sampler});
  }
  LIMN_LET(const rhi::BindGroup handle, device_.create_bind_group({label, layout, described}));
  groups_.emplace(hash, Group{layout, {entries.begin(), entries.end()}, handle, device_.submitted()});
  return handle;
}

bool Bindings::alive(const Bound& bound) const {
  return bound.sampler || device_.describe(bound.allocation.texture) || device_.describe(bound.allocation.buffer);
}

template <class Predicate>
void Bindings::destroy_groups_if(Predicate doomed) {
  std::erase_if(groups_, [&](const auto& entry) {
    if (!doomed(entry.second)) return false;
    device_.destroy(entry.second.handle);
    return true;
  });
}

void Bindings::sweep() {
  destroy_groups_if([&](const Group& group) {
    return device_.submitted() - group.last_use > idle_limit ||
           !std::ranges::all_of(group.entries, [&](const Bound& bound) { return alive(bound); });
  });
}

void Bindings::forget(rhi::BindLayout layout) {
  destroy_groups_if([&](const Group& group) { return group.layout == layout; });
}

}  // namespace limn::engine
