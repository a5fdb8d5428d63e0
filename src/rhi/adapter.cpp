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
  const auto side = [&](size_t axis) { return std::min(a.workgroup_size[axis], b.workgroup_size[axis]); };
  return {.texture_size = std::min(a.texture_size, b.texture_size),
          .texture_size_3d = std::min(a.texture_size_3d, b.texture_size_3d),
          .texture_layers = std::min(a.texture_layers, b.texture_layers),
          .buffer_bytes = std::min(a.buffer_bytes, b.buffer_bytes),
          .storage_binding_bytes = std::min(a.storage_binding_bytes, b.storage_binding_bytes),
          .uniform_alignment = std::max(a.uniform_alignment, b.uniform_alignment),
          .storage_alignment = std::max(a.storage_alignment, b.storage_alignment),
          .uniform_binding_bytes = std::min(a.uniform_binding_bytes, b.uniform_binding_bytes),
          .color_targets = std::min(a.color_targets, b.color_targets),
          .workgroup_invocations = std::min(a.workgroup_invocations, b.workgroup_invocations),
          .workgroup_size = {side(0), side(1), side(2)},
          .workgroup_bytes = std::min(a.workgroup_bytes, b.workgroup_bytes)};
}

}  // namespace

std::string_view name_of(Capability capability) {
  // clang-format off
  static constexpr std::array<std::string_view, capability_count> names{
      "compute", "base-vertex", "independent-blend", "layer-views", "multisample-reads", "depth-readback",
      "shared-index-buffers", "f16", "f64", "tessellation", "geometry", "subgroups", "clip-distances",
      "dual-source-blending", "primitive-index", "sample-shading", "immediates", "float32-filterable",
      "float32-blendable", "timestamps", "float-atomics", "large-workgroups",
      "large-textures", "large-buffers", "tight-alignment"};
  // clang-format on
  return names[static_cast<size_t>(capability)];
}

Capability capability_for(ShaderFeature feature) {
  using enum Capability;
  static constexpr std::array<Capability, shader_feature_count> table{compute,
                                                                      f16,
                                                                      f64,
                                                                      tessellation,
                                                                      geometry,
                                                                      subgroups,
                                                                      clip_distances,
                                                                      dual_source_blending,
                                                                      primitive_index,
                                                                      sample_shading,
                                                                      immediates};
  return table[static_cast<size_t>(feature)];
}

Capabilities core_capabilities() {
  using enum Capability;
  Capabilities core;
  for (const Capability capability : {compute, base_vertex, independent_blend, layer_views, multisample_reads,
                                      depth_readback, shared_index_buffers, sample_shading}) {
    core.set(capability);
  }
  return core;
}

Adapter restrict_to(Profile profile, Adapter adapter) {
  if (profile == Profile::native) return adapter;
  const bool webgpu = profile == Profile::webgpu;
  adapter.capabilities.keep_only(webgpu ? core_capabilities() : Capabilities());
  adapter.limits = stricter(adapter.limits, webgpu ? Limits() : webgl2_limits);
  for (uint32_t format = 0; format < texture_format_count; ++format) {
    if (!webgpu || !format_info(static_cast<TextureFormat>(format)).storage) adapter.stored_formats.reset(format);
  }
  return adapter;
}

}  // namespace limn::rhi
