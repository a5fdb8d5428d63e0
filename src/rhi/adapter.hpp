#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>

#include "rhi/types.hpp"

namespace limn::rhi {

enum class BackendKind : uint8_t { vulkan, gles, null, webgpu };

/// What a device can do beyond the least that any backend offers.
enum class Capability : uint8_t {
  compute,  ///< With storage and indirect commands.
  base_vertex,
  independent_blend,     ///< The targets of one pipeline can blend differently.
  layer_views,           ///< Shaders can read a view of only some layers.
  multisample_reads,     ///< A multisampled texture can be bound or copied, and not only resolved.
  depth_readback,        ///< Depth can be copied to a buffer.
  shared_index_buffers,  ///< A buffer can hold indices beside other data, or be copied to or from one that does.
  f16,
  f64,
  tessellation,
  geometry,
  subgroups,
  clip_distances,
  dual_source_blending,
  primitive_index,
  sample_shading,
  immediates,
  float32_filterable,
  float32_blendable,
  timestamps,
  float_atomics,     ///< Loading, storing, exchanging and adding f32 in storage buffers.
  large_workgroups,  ///< Lifts the limits on a workgroup.
  large_textures,    ///< Lifts the limits on texture sizes.
  large_buffers,     ///< Lifts the limits on buffers and storage bindings.
  tight_alignment,   ///< Lifts the alignment of buffer bindings.
};
inline constexpr uint32_t capability_count = static_cast<uint32_t>(Capability::tight_alignment) + 1;
/// In kebab case.
std::string_view name_of(Capability capability);
Capability capability_for(ShaderFeature feature);

class Capabilities {
 public:
  bool has(Capability capability) const { return (bits_ & bit(capability)) != 0; }
  void set(Capability capability, bool present = true) {
    bits_ = present ? bits_ | bit(capability) : bits_ & ~bit(capability);
  }
  void keep_only(Capabilities others) { bits_ &= others.bits_; }

 private:
  static uint32_t bit(Capability capability) { return 1U << static_cast<uint32_t>(capability); }

  uint32_t bits_ = 0;
};

/// What every WebGPU device and every Vulkan device has, and WebGL2 does not promise.
Capabilities core_capabilities();

/// The limits that differ between devices. The defaults are WebGPU's.
struct Limits {
  uint32_t texture_size = 8192;
  uint32_t texture_size_3d = 2048;
  uint32_t texture_layers = 256;
  uint64_t buffer_bytes = 256 << 20;
  uint64_t storage_binding_bytes = 128 << 20;
  uint32_t uniform_alignment = 256;
  uint32_t storage_alignment = 256;
  uint32_t uniform_binding_bytes = max_uniform_binding_bytes;  ///< Never more.
  uint32_t color_targets = max_color_targets;                  ///< Never more.
  uint32_t workgroup_invocations = 256;
  std::array<uint32_t, 3> workgroup_size{256, 256, 64};
  uint32_t workgroup_bytes = 16 << 10;
};

/// In order of preference.
enum class AdapterKind : uint8_t { discrete, integrated, other, software };

struct Adapter {
  std::string name;
  std::string driver;
  BackendKind backend = BackendKind::null;
  AdapterKind kind = AdapterKind::other;
  Capabilities capabilities;
  Limits limits;
  /// The formats that a shader can write as storage without naming them. They may be more than WebGPU's.
  std::bitset<texture_format_count> stored_formats;
  uint32_t least_subgroup_size = 4;
  /// Whether the CPU can wait for a submission. If not, `wait` returns at once, and results come in a later frame.
  bool blocks = true;
};

/// `webgpu` and `webgl2` hide all that a browser may lack under that API.
enum class Profile : uint8_t { native, webgpu, webgl2 };

Adapter restrict_to(Profile profile, Adapter adapter);

}  // namespace limn::rhi
