#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "blueprint/reports.hpp"
#include "limn/gpu_types.hpp"
#include "limn/result.hpp"

namespace limn {

/// Host values are runs of words with no padding: one for a scalar, a bool, an enum or a reference.
using Word = uint32_t;

/// Group 0 holds only the uniform block, at binding 0. Group 1 holds `Blueprint::bindings`, numbered in order.
inline constexpr uint32_t uniform_group = 0;
inline constexpr uint32_t resource_group = 1;

/// What host code passes each time it reaches a site. The targets follow at `first_target`; `Binding::argument` and
/// `PackStep::from` say where the rest is.
struct SiteArguments {
  static constexpr uint32_t geometry = 0;   ///< A mesh if `DrawState::uses_mesh`, else a vertex count (i32).
  static constexpr uint32_t instances = 1;  ///< i32
  static constexpr uint32_t first_target = 2;

  /// A kernel has no targets, and starts with three words that its `ComputeDomain` explains.
  static constexpr uint32_t domain_words = 3;
  /// If the GPU gives a site's counts, this is a buffer with a `GpuCounts` in place of them.
  static constexpr uint32_t gpu_counts = 1;
};

/// What a generated kernel leaves for the site that follows it.
struct GpuCounts {
  static constexpr uint32_t words = 8;
  /// A draw's arguments, or a kernel's three counts of groups, come first. These follow the latter.
  static constexpr uint32_t first = 3;
  static constexpr uint32_t end = 4;
};

enum class UniformOrigin : uint8_t {
  declared,     ///< A module variable, or part of one.
  captured,     ///< A local of the code around the site, or part of one.
  environment,  ///< A field of `env`.
  domain,       ///< Added by the compiler: the size of a target, the range of a kernel.
};

struct UniformField {
  std::string name;  ///< Such as `camera.position`.
  std::string type;  ///< As the author would write it. In the block, a bool or an enum is a u32.
  UniformOrigin origin;
  uint32_t offset;  ///< In bytes.
  uint32_t size;
  uint32_t from;  ///< Where its host value starts among the words that the plan reads.
  uint32_t words;
  uint32_t enumerators = 0;  ///< How many, if it is an enum or an array of them.
};

/// Copies `words` words from the site's arguments into the uniform block. Both positions count words.
struct PackStep {
  uint32_t from;
  uint32_t to;
  uint32_t words;
};

struct UniformBlock {
  std::vector<UniformField> fields;  ///< In the order of capture.
  std::vector<PackStep> plan;
  uint32_t size = 0;  ///< In bytes, a multiple of 16. Zero if the site needs no block.
};

/// Follows the plan. Padding in `block` is left as it was.
inline void pack(const UniformBlock& layout, const Word* arguments, std::byte* block) {
  for (const PackStep& step : layout.plan) {
    std::memcpy(block + step.to * sizeof(Word), arguments + step.from, step.words * sizeof(Word));
  }
}

enum class BindingKind : uint8_t { texture, sampler, storage_texture, storage_buffer };
enum class BindingAccess : uint8_t { read, write, read_write, atomic };

/// The argument of a float texture or of a buffer is its reference. One that is only read is seen as it was before the
/// site. A sampler's arguments are a `Filter` and a `Wrap`, and it serves one texture only.
struct Binding {
  std::string name;
  BindingKind kind;
  BindingAccess access = BindingAccess::read;
  StageMask stages = 0;
  uint32_t argument = 0;
  /// For a sampler, the binding of its texture. If the device cannot filter that texture, the runtime binds a nearest
  /// sampler and sets to true the boolean specialisation constant whose id is `texture`; the shader then filters.
  /// If that texture shows its mips, the runtime also sets the constant whose id is `texture + mips_flag`.
  uint32_t texture = 0;
  static constexpr uint32_t mips_flag = 64;
  /// Of a texture's view. A kernel loads from a cube, and stores to it, as an array.
  TextureDimension dimension = TextureDimension::d2;

  /// The kernel writes the resource's next generation, while another binding reads this one. Otherwise it is in place.
  bool flips = false;
  bool own_only = false;    ///< Each invocation writes no element but its own.
  bool fills = false;       ///< And stores all of that.
  bool pushes = false;      ///< Onto an append list.
  uint64_t read_after = 0;  ///< Of one that is written: a bit for each binding that may be read after that.
  /// The kernel stands for a draw that samples this texture with derivatives, and so only if it has a single level.
  bool one_level = false;

  // These are for WGSL's own variables, which a `dispatch` binds.
  bool raw = false;
  uint32_t least_bytes = 0;
  std::optional<TextureFormat> format;  ///< Without one, the runtime puts the texture's in the code.

  bool is_written() const { return access != BindingAccess::read; }
};

/// An attribute's shader location is its value.
enum class MeshAttribute : uint8_t { position, normal, tangent, uv, color };
inline constexpr std::array<VertexFormat, 5> mesh_attribute_formats{VertexFormat::float32x3, VertexFormat::float32x3,
                                                                    VertexFormat::float32x4, VertexFormat::float32x2,
                                                                    VertexFormat::float32x4};

/// `shade` and `feedback` sites are draws too: of three vertices, which their vertex stage spreads over the target.
struct DrawState {
  bool uses_mesh = false;
  std::vector<MeshAttribute> attributes;  ///< Those that the vertex stage reads.
  uint32_t targets = 1;                   ///< The fragment stage writes a `vec4f` to each location below this.
  bool writes_depth = false;              ///< The fragment stage gives its own depth.
  bool discards = false;                  ///< The fragment stage may discard.
  Topology topology = Topology::triangle_list;
  Cull cull = Cull::none;
  DepthConvention depth = DepthConvention::none;
  std::optional<Compare> compare;  ///< If absent, the convention's.
  std::optional<Blend> blend;      ///< If absent, `alpha` onto the canvas; `replace` onto a texture and in `feedback`.
  uint32_t samples = 1;
  bool gpu_counts = false;
};

/// With the words that it takes.
enum class ComputeDomain : uint8_t {
  range,           ///< The first index and the end, as i32.
  unsigned_range,  ///< The same as u32.
  texture,         ///< The three sides of its size.
  groups,          ///< How many workgroups there are along each axis.
};
using WorkgroupShape = std::array<uint32_t, 3>;

/// A runtime takes the first that suits the work and fits the device, and else the last that fits.
struct WorkgroupChoice {
  WorkgroupShape shape;
  uint32_t least_items = 0;
  uint32_t least_texel_bytes = 0;  ///< Of the widest texture that is written.
};

/// The code has the first of `workgroups`, and means the same with any other put in its place.
struct ComputeState {
  /// The invocations of a range lie in rows of this many, since no axis can take them all.
  static constexpr uint32_t row_length = 1U << 20U;
  /// Invocations that take several items take them this far apart, so that neighbours touch neighbouring memory.
  static constexpr uint32_t lanes = 32;
  /// Of a kernel whose counts the GPU gives.
  static constexpr uint32_t counted_group_size = 64;

  ComputeDomain domain = ComputeDomain::range;
  std::vector<WorkgroupChoice> workgroups;
  uint32_t items_per_invocation = 1;
  uint32_t workgroup_bytes = 0;
  bool layered = false;  ///< It goes over a 3D, array or cube texture.
  bool gpu_counts = false;
  bool makes_objects = false;  ///< Its code for the VM needs the heap, and so runs on one thread.
  bool generated = false;      ///< The compiler or `std/` wrote it, and not the author.
  std::optional<Blend> blend;  ///< If it stands for a draw: the blend that its code does.
};

// Named programs and plain entry points have no host code, so their blueprints describe them to whoever draws.

/// The groups of `@uniform(frame)` and the like. In each, the block is binding 0, and textures and samplers count
/// from 1.
inline constexpr std::array<std::string_view, 3> named_groups{"frame", "material", "draw"};

struct SamplerSettings {
  Filter filter;
  Wrap wrap;
};

/// A binding that the program uses.
struct Slot {
  std::string name;  ///< Of the variable, or of the group for its block.
  uint32_t group = 0;
  uint32_t binding = 0;
  SlotKind kind = SlotKind::uniform_buffer;
  BindingAccess access = BindingAccess::read;
  StageMask stages = 0;

  /// Of a buffer. A `var<uniform>` is one field, or its struct's members. A storage buffer has only the least size.
  UniformBlock block;
  uint64_t shape = 0;          ///< Of a buffer: covers the names, types and places of all that it holds, to any depth.
  std::vector<Word> defaults;  ///< Of a uniform buffer: the host value of each field, as the plan reads them.

  TextureDimension dimension = TextureDimension::d2;
  SampleType sample_type = SampleType::filterable;  ///< `unfilterable` if no sampler is used with it.
  bool multisampled = false;
  std::string texel_format;  ///< Of a storage texture, by WGSL's name.

  /// The sampler behind a `Texture`'s `sample`, which the runtime supplies.
  std::optional<SamplerSettings> settings;
};

/// An f64 is fetched as two `uint32`s, and a `pair` as its high parts and then its low parts.
struct VertexInput {
  std::string name;
  std::string type;
  uint32_t location = 0;
  /// For this location and, past 16 bytes, for the next. Their bytes follow each other.
  std::vector<VertexFormat> formats;
};

struct ColorOutput {
  uint32_t location = 0;
  SampleType sample_type = SampleType::filterable;  ///< `uint`, `sint`, or else floats.
  uint32_t components = 4;
};

struct ProgramInterface {
  std::vector<Slot> slots;           ///< By group, then binding.
  std::vector<VertexInput> inputs;   ///< By location.
  std::vector<ColorOutput> outputs;  ///< By location.
  bool writes_depth = false;
  uint32_t patch_size = 0;  ///< The control points that the tessellation stages take.
  /// The vertices of the primitives that a geometry stage takes, if there is one.
  uint32_t primitive_size = 0;
  WorkgroupShape workgroup{};
  uint32_t workgroup_bytes = 0;
  uint32_t immediate_bytes = 0;
  /// The `override`s that it uses, and that have no value. Its code is then valid, but must not be run.
  std::vector<std::string> unset_overrides;
};

struct EntryPoint {
  ShaderStage stage;
  std::string name;
  // What a fragment stage's inputs count as, against the limits of WebGPU and of WebGL2.
  uint32_t input_variables = 0;
  uint32_t input_vectors = 0;
};

/// The forms of code that are wanted.
struct CodeTargets {
  bool spirv = true;
  bool wgsl = false;
  bool glsl = false;
  // What the device is known to have, which makes for faster code with the same meaning.
  bool float_atomics = false;
  /// The turns of loops after which an invocation of a site is stopped. With zero, nothing counts them.
  uint32_t loop_budget = 0;

  bool operator==(const CodeTargets&) const = default;
};

/// Clip space is WebGPU's, with y up: Vulkan draws it through a viewport of negative height.
struct ShaderCode {
  std::vector<uint32_t> spirv;  ///< One SPIR-V 1.4 module with every entry point.
  std::string wgsl;
  std::vector<std::string> glsl;  ///< One for each entry point.
  std::vector<EntryPoint> entry_points;
};

enum class SiteKind : uint8_t { shade, feedback, draw, compute, program };

/// All that a runtime needs to run one site, or one program.
struct Blueprint {
  SiteKind kind = SiteKind::shade;
  std::string label;  ///< Such as `shade at main.limn:12`; it names the work in messages and traces.
  Place place;
  /// Equal for blueprints that can share pipelines and layouts: it covers everything but names and places.
  uint64_t hash = 0;
  ShaderCode code;
  UniformBlock uniforms;
  std::vector<Binding> bindings;
  std::optional<DrawState> draw;
  std::optional<ComputeState> compute;
  std::optional<ProgramInterface> program;  ///< In place of the four above.
  ShaderFeatures features;
  std::optional<Reporting> reporting;  ///< If the site prints or asserts, or has a loop on a budget.
  /// Of a `shade` or a `feedback`: a kernel over its targets that takes the same arguments, and gives the same picture.
  std::shared_ptr<const Blueprint> as_compute;

  bool is_fullscreen() const { return kind == SiteKind::shade || kind == SiteKind::feedback; }
};

inline Blend blend_of(const Blueprint& blueprint, bool onto_canvas) {
  return blueprint.draw->blend.value_or(onto_canvas && blueprint.kind != SiteKind::feedback ? Blend::alpha
                                                                                            : Blend::replace);
}

}  // namespace limn
