#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace limn {

/// WebGPU's formats. Those that shaders read as floats come first; Limn's `Format` is that prefix.
enum class TextureFormat : uint8_t {
  rgba16float,
  rg16float,
  r16float,
  rgba32float,
  rg32float,
  r32float,
  rgba8unorm,
  rgba8unorm_srgb,
  bgra8unorm,
  bgra8unorm_srgb,
  rg8unorm,
  r8unorm,
  rgb10a2unorm,
  r32uint,
  r32sint,
  rgba32uint,
  depth32float,
};
inline constexpr uint32_t float_format_count = static_cast<uint32_t>(TextureFormat::r32uint);
inline constexpr uint32_t texture_format_count = static_cast<uint32_t>(TextureFormat::depth32float) + 1;

enum class SampleType : uint8_t { filterable, unfilterable, uint, sint, depth };

/// What a format can do on every device. A capability may allow more.
struct FormatInfo {
  std::string_view name;
  uint8_t bytes;
  uint8_t channels;
  SampleType sample_type;
  bool srgb;
  bool blendable;
  bool multisample;  ///< Can be drawn into with 4 samples and, if it is a colour, resolved.
  bool storage;      ///< Can be written as a storage texture.
};
const FormatInfo& format_info(TextureFormat format);

enum class VertexFormat : uint8_t {
  float32,
  float32x2,
  float32x3,
  float32x4,
  uint32,
  uint32x2,
  uint32x3,
  uint32x4,
  sint32,
  sint32x2,
  sint32x3,
  sint32x4,
  unorm8x4,
};
constexpr uint32_t byte_size(VertexFormat format) { return 4 * (static_cast<uint32_t>(format) % 4 + 1); }

enum class Blend : uint8_t { replace, alpha, premultiplied, add, multiply };
enum class Compare : uint8_t { never, less, equal, less_equal, greater, not_equal, greater_equal, always };
enum class Cull : uint8_t { none, front, back };
enum class Topology : uint8_t { triangle_list, triangle_strip, line_list, line_strip, point_list };
enum class Filter : uint8_t { linear, nearest };
enum class Wrap : uint8_t { clamp, repeat, mirror };

struct Sampler {
  Filter filter = Filter::linear;
  Wrap wrap = Wrap::clamp;
  Compare compare = Compare::never;  ///< Anything else makes a comparison sampler.
  /// Up to 16. It counts where the device has it, and only with mips and every filter linear.
  uint32_t anisotropy = 1;
  std::optional<Wrap> wrap_v;          ///< By default, `wrap`.
  std::optional<Filter> minify;        ///< By default, `filter`.
  std::optional<Filter> between_mips;  ///< By default, `filter`.
  bool mips = true;                    ///< Without them, only the largest level is read.

  bool operator==(const Sampler&) const = default;
};

/// The less common settings of a pipeline.
struct Raster {
  bool clockwise = false;                              ///< Whether front faces wind that way.
  std::array<bool, 4> writes{true, true, true, true};  ///< Red, green, blue and alpha.
  bool alpha_to_coverage = false;                      ///< Needs 4 samples.
  /// A triangle's depth grows by so many of the least steps that it can make, and by this much of its slope.
  int32_t depth_bias = 0;
  float depth_bias_slope = 0;

  bool operator==(const Raster&) const = default;
};

/// `standard` clears to 1 and keeps the lesser depth; `reversed` clears to 0 and keeps the greater.
enum class DepthConvention : uint8_t { none, standard, reversed };

enum class ShaderStage : uint8_t { vertex, fragment, compute, tess_control, tess_eval, geometry };
inline constexpr uint32_t shader_stage_count = static_cast<uint32_t>(ShaderStage::geometry) + 1;
/// As in the attribute that marks an entry point.
std::string_view name_of(ShaderStage stage);
/// A set of `stage_bit`s.
using StageMask = uint8_t;
constexpr StageMask stage_bit(ShaderStage stage) { return static_cast<StageMask>(1U << static_cast<unsigned>(stage)); }

enum class SlotKind : uint8_t { uniform_buffer, storage_buffer, texture, storage_texture, sampler, comparison_sampler };
enum class TextureDimension : uint8_t { d1, d2, d2_array, cube, cube_array, d3 };

/// What a shader may need, and some devices lack.
enum class ShaderFeature : uint8_t {
  compute,  ///< A compute stage, or storage in any stage.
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
};
inline constexpr uint32_t shader_feature_count = static_cast<uint32_t>(ShaderFeature::immediates) + 1;
/// In kebab case.
std::string_view name_of(ShaderFeature feature);

class ShaderFeatures {
 public:
  constexpr bool has(ShaderFeature feature) const { return (bits_ & bit(feature)) != 0; }
  constexpr void add(ShaderFeature feature) { bits_ |= bit(feature); }
  bool operator==(const ShaderFeatures&) const = default;

 private:
  static constexpr uint32_t bit(ShaderFeature feature) { return 1U << static_cast<uint32_t>(feature); }

  uint32_t bits_ = 0;
};

}  // namespace limn
