#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/arena.hpp"
#include "base/pool.hpp"
#include "limn/gpu_types.hpp"

// Descriptors only borrow their labels and spans: the device copies what it keeps.
namespace limn::rhi {

using Buffer = Handle<struct BufferTag>;
using Texture = Handle<struct TextureTag>;
using View = Handle<struct ViewTag>;
using Sampler = Handle<struct SamplerTag>;
using Shader = Handle<struct ShaderTag>;
using BindLayout = Handle<struct BindLayoutTag>;
using BindGroup = Handle<struct BindGroupTag>;
/// A render pipeline or a compute pipeline.
using Pipeline = Handle<struct PipelineTag>;

/// Numbers submissions from 1, in order. 0 is always complete.
using Serial = uint64_t;

// WebGPU's default limits, which no capability lifts.
inline constexpr uint32_t max_bind_groups = 4;
inline constexpr uint32_t max_color_targets = 8;
inline constexpr uint32_t max_color_bytes_per_sample = 32;
inline constexpr uint32_t max_vertex_buffers = 8;
inline constexpr uint32_t max_vertex_attributes = 16;
inline constexpr uint32_t max_vertex_stride = 2048;
inline constexpr uint32_t max_uniform_binding_bytes = 64 << 10;
inline constexpr uint32_t max_groups_per_axis = 65535;
inline constexpr uint32_t max_mips = 16;
inline constexpr uint32_t copy_row_alignment = 256;
inline constexpr uint32_t max_binding_number = 999;

// The least that Vulkan offers.
inline constexpr uint32_t max_patch_size = 32;
inline constexpr uint32_t max_inline_bytes = 128;

/// At creation, a set of all that a resource may be used for. Later, what it is ready for: see `Transition`.
enum class Usage : uint16_t {
  undefined = 0,
  copy_source = 1U << 0U,
  copy_target = 1U << 1U,
  storage = 1U << 2U,       ///< Shaders may write it. At creation it allows `storage_read` too.
  storage_read = 1U << 3U,  ///< Buffers only.
  sampled = 1U << 4U,
  attachment = 1U << 5U,  ///< Colour, depth or resolve. At creation it allows `depth_read` too.
  depth_read = 1U << 6U,  ///< A depth attachment that the pass does not write.
  vertex = 1U << 7U,
  index = 1U << 8U,
  uniform = 1U << 9U,
  indirect = 1U << 10U,
  /// The CPU can map it. Such a buffer is only ever a `copy_target`, and needs no transitions.
  readback = 1U << 11U,
};
constexpr Usage operator|(Usage a, Usage b) { return Usage(static_cast<uint16_t>(a) | static_cast<uint16_t>(b)); }
constexpr Usage operator&(Usage a, Usage b) { return Usage(static_cast<uint16_t>(a) & static_cast<uint16_t>(b)); }
constexpr Usage& operator|=(Usage& a, Usage b) { return a = a | b; }
constexpr bool has_all(Usage set, Usage wanted) { return (set & wanted) == wanted; }
constexpr bool has_any(Usage set, Usage wanted) { return (set & wanted) != Usage::undefined; }
constexpr bool writes(Usage usage) { return has_any(usage, Usage::copy_target | Usage::storage | Usage::attachment); }

/// New buffers and textures hold garbage.
struct BufferDesc {
  std::string_view label;
  uint64_t size = 0;
  Usage usage = Usage::undefined;
};

enum class Dimension : uint8_t { d2, d2_array, cube, d3 };

struct Extent {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t layers = 1;  ///< Array layers, or the depth of a 3D texture.

  bool operator==(const Extent&) const = default;
};

struct TextureDesc {
  std::string_view label;
  Extent size;
  TextureFormat format = TextureFormat::rgba16float;
  Usage usage = Usage::undefined;
  Dimension dimension = Dimension::d2;
  uint32_t mips = 1;
  uint32_t samples = 1;  ///< 1 or 4.
};

/// A view of one layer of an array or a cube is 2D. Any other view has its texture's dimension.
struct ViewDesc {
  Texture texture;
  uint32_t first_mip = 0;
  uint32_t mips = 0;  ///< 0 means all the rest.
  uint32_t first_layer = 0;
  uint32_t layers = 0;  ///< 0 means all the rest.
  bool cube_as_array = false;
};

using SamplerDesc = limn::Sampler;

/// One entry point in GLSL ES 3.00. docs/backends.md gives the names and definitions that it must keep to.
struct GlslEntry {
  std::string_view entry;
  std::string_view text;
};

/// A backend reads only its own language.
struct ShaderDesc {
  std::string_view label;
  std::span<const uint32_t> spirv;
  std::span<const GlslEntry> glsl;
  /// Its storage textures get the formats of a pipeline's layouts.
  std::string_view wgsl;
  std::optional<std::array<uint32_t, 3>> workgroup;  ///< Takes the place of the size that the code has.
};

enum class BindingType : uint8_t {
  uniform_buffer,
  storage_buffer,
  read_only_storage_buffer,
  texture,
  storage_texture,
  sampler,  ///< Takes a linear or a nearest sampler.
  nearest_sampler,
  comparison_sampler,
};

enum class StorageAccess : uint8_t { write, read, read_write };

struct BindLayoutEntry {
  BindingType type = BindingType::uniform_buffer;
  StageMask stages = 0;
  bool dynamic = false;  ///< A buffer whose offset is given to `Encoder::set_bind_group`.
  /// For a `texture`. `unfilterable` takes any float or depth texture; `filterable` only those that the device filters.
  SampleType sample_type = SampleType::filterable;
  Dimension dimension = Dimension::d2;
  bool multisampled = false;
  TextureFormat format = TextureFormat::rgba16float;  ///< For a `storage_texture`.
  /// For a dynamic uniform buffer that is its group's only entry: a promise that shaders read only so many bytes, that
  /// they lie in the uniform arena, and that they are written before the group is set. A backend may then copy them
  /// into the commands, which costs drivers less than moving an offset.
  uint8_t inline_bytes = 0;
  StorageAccess access = StorageAccess::write;  ///< For a `storage_texture`.

  bool operator==(const BindLayoutEntry&) const = default;
};

/// Layouts with equal entries and numbers are interchangeable.
struct BindLayoutDesc {
  std::string_view label;
  std::span<const BindLayoutEntry> entries;
  std::span<const uint32_t> numbers;  ///< The entries' binding numbers, ascending. If empty, their positions.
};

/// Only the handle that the layout's entry calls for is read.
struct BindGroupEntry {
  Buffer buffer;
  uint64_t offset = 0;
  uint64_t size = 0;  ///< 0 means all the rest.
  View view;
  Sampler sampler;
};

struct BindGroupDesc {
  std::string_view label;
  BindLayout layout;
  std::span<const BindGroupEntry> entries;
};

struct Stage {
  Shader shader;
  std::string_view entry = "main";
};

struct VertexAttribute {
  uint32_t location = 0;
  VertexFormat format = VertexFormat::float32;
  uint32_t offset = 0;
};

struct VertexBufferLayout {
  uint32_t stride = 0;  ///< With 0, every vertex reads the first element.
  std::span<const VertexAttribute> attributes;
  bool per_instance = false;
};

/// `add` is source plus target and `multiply` their product, in all four channels.
struct ColorTarget {
  TextureFormat format = TextureFormat::rgba16float;
  Blend blend = Blend::replace;
};

/// Depth is always `depth32float`.
struct DepthState {
  bool attached = false;  ///< Must agree with the pass.
  bool write = false;
  Compare compare = Compare::always;
};

struct RenderPipelineDesc {
  std::string_view label;
  std::span<const BindLayout> layouts;  ///< By group. A null handle leaves that group unused.
  Stage vertex;
  Stage fragment;                   ///< May be null if there are no targets.
  std::span<const uint32_t> flags;  ///< The ids of the boolean specialisation constants to set to true.
  std::span<const VertexBufferLayout> vertex_buffers;
  std::span<const ColorTarget> targets;
  DepthState depth;
  Topology topology = Topology::triangle_list;
  Cull cull = Cull::none;
  uint32_t samples = 1;
  Stage tess_control;  ///< Comes with `tess_eval`. Patches then take the place of the topology.
  Stage tess_eval;
  uint32_t patch_size = 0;
  Stage geometry;
  Raster raster;
};

struct ComputePipelineDesc {
  std::string_view label;
  std::span<const BindLayout> layouts;
  Stage compute;
  std::span<const uint32_t> flags;
};

/// Makes a texture or a buffer ready for `after`, and orders later commands after earlier ones that used it.
/// `before` is what `Device::usage_of` gives, or `undefined` to discard the contents, which still waits for earlier
/// commands. Usages that only read can be combined, except a texture's `copy_source`. Staying in a usage that only
/// reads costs nothing; staying in one that writes orders two writers, such as two passes on one attachment.
struct Transition {
  Texture texture;
  Buffer buffer;
  Usage before = Usage::undefined;
  Usage after = Usage::undefined;
  uint8_t first_mip = 0;  ///< All the layers of a level change together.
  uint8_t mips = 0;       ///< 0 means all the rest.
};

enum class Load : uint8_t { load, clear };
enum class Store : uint8_t { store, discard };

struct ColorAttachment {
  View view;
  View resolve;
  Load load = Load::load;
  Store store = Store::store;
  std::array<float, 4> clear{};
};

struct DepthAttachment {
  View view;
  Load load = Load::load;
  Store store = Store::store;
  float clear = 0;
  bool read_only = false;
};

struct RenderPassDesc {
  std::string_view label;
  std::span<const ColorAttachment> colors;
  DepthAttachment depth;
};

/// In pixels from the top left.
struct Rect {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t width = 0;
  uint32_t height = 0;
};

enum class IndexFormat : uint8_t { uint32, uint16 };

struct Draw {
  uint32_t count = 0;  ///< Of vertices, or of indices.
  uint32_t instances = 1;
  uint32_t first = 0;
  uint32_t first_instance = 0;
  int32_t base_vertex = 0;  ///< Added to each index.
};

struct RunDraw {
  uint32_t offset = 0;  ///< The dynamic offset.
  uint32_t count = 0;
  uint32_t instances = 1;
};

/// Draws that differ only in their counts and in the one dynamic offset of `bind_group`.
struct DrawRun {
  uint32_t group = 0;
  BindGroup bind_group;
  bool indexed = false;
  std::span<const RunDraw> draws;
};

/// The corner of a box in one mip level.
struct TexturePoint {
  Texture texture;
  uint32_t mip = 0;
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t layer = 0;
};

/// Pixels in a buffer. Layers follow each other with no gap.
struct BufferRows {
  Buffer buffer;
  uint64_t offset = 0;
  uint32_t row_bytes = 0;  ///< A multiple of `copy_row_alignment`.
};

inline uint32_t padded_row_bytes(TextureFormat format, uint32_t width) {
  return static_cast<uint32_t>(align_up(uint64_t{width} * format_info(format).bytes, copy_row_alignment));
}

}  // namespace limn::rhi
