#include "rhi/adapter.hpp"

#include <array>

namespace limn::rhi {

std::string_view name_of(Capability capability) {
  static constexpr std::array<std::string_view, capability_count> names{
      "compute", "float32-filterable", "float32-blendable", "large-textures", "large-buffers", "tight-alignment"};
  return names[static_cast<size_t>(capability)];
}

Adapter restrict_to(Profile profile, Adapter adapter) {
  if (profile == Profile::native) return adapter;
  const bool compute = adapter.capabilities.has(Capability::compute);
  adapter.capabilities = {};
  adapter.capabilities.set(Capability::compute, compute);
  adapter.limits = {};
  return adapter;
}

}  // namespace limn::rhi
