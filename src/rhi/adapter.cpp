#include "rhi/adapter.hpp"

#include <algorithm>
#include <array>

namespace limn::rhi {
namespace {

constexpr Limits webgl2_limits{.texture_size = 2048,
                               .texture_size_3d = 256,
                               .storage_binding_bytes = 0,
                               .uniform_binding_bytes = 16 << 10,
                               .color_targets = 4};

Limits stricter(const Limits& a, const Limits& b) {
  return {.texture_size = std::min(a.texture_size, b.texture_size),
          .texture_size_3d = std::min(a.texture_size_3d, b.texture_size_3d),
          .texture_layers = std::min(a.texture_layers, b.texture_layers),
          .buffer_bytes = std::min(a.buffer_bytes, b.buffer_bytes),
          .storage_binding_bytes = std::min(a.storage_binding_bytes, b.storage_binding_bytes),
          .uniform_alignment = std::max(a.uniform_alignment, b.uniform_alignment),
          .storage_alignment = std::max(a.storage_alignment, b.storage_alignment),
          .uniform_binding_bytes = std::min(a.uniform_binding_bytes, b.uniform_binding_bytes),
          .color_targets = std::min(a.color_targets, b.color_targets)};
}

}  // namespace

std::string_view name_of(Capability capability) {
  static constexpr std::array<std::string_view, capability_count> names{
      "compute",           "base-vertex",    "independent-blend",    "layer-views",
      "multisample-reads", "depth-readback", "shared-index-buffers", "float32-filterable",
      "float32-blendable", "large-textures", "large-buffers",        "tight-alignment"};
  return names[static_cast<size_t>(capability)];
}

Capabilities core_capabilities() {
  using enum Capability;
  Capabilities core;
  for (const Capability capability : {compute, base_vertex, independent_blend, layer_views, multisample_reads,
                                      depth_readback, shared_index_buffers}) {
    core.set(capability);
  }
  return core;
}

Adapter restrict_to(Profile profile, Adapter adapter) {
  if (profile == Profile::native) return adapter;
  const bool webgpu = profile == Profile::webgpu;
  adapter.capabilities.keep_only(webgpu ? core_capabilities() : Capabilities());
  adapter.limits = stricter(adapter.limits, webgpu ? Limits() : webgl2_limits);
  return adapter;
}

}  // namespace limn::rhi
