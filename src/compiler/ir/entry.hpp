#pragma once

#include <string_view>
#include <vector>

#include "blueprint/blueprint.hpp"
#include "blueprint/source.hpp"
#include "compiler/ir/types.hpp"

namespace limn::ir {

using FunctionId = uint32_t;

/// Those of WGSL's `@builtin`, then Limn's, then some that only the compiler names.
// clang-format off
#define LIMN_PORTS(X)                                                                                            \
  X(vertex_index) X(instance_index) X(position) X(clip_distances) X(front_facing) X(frag_depth)                  \
  X(primitive_index) X(sample_index) X(sample_mask) X(local_invocation_id) X(local_invocation_index)             \
  X(global_invocation_id) X(workgroup_id) X(num_workgroups) X(subgroup_invocation_id) X(subgroup_size)           \
  X(subgroup_id) X(num_subgroups)                                                                                \
  X(global_invocation_index) X(workgroup_index) /* The checker works these two out from others. */               \
  X(tess_outer) X(tess_inner) X(tess_coord) X(cut)                                                               \
  X(point_size) X(control_point) X(second_color) /* `@location(0) @blend_src(1)` */
// clang-format on

/// An input or output of a shader stage. Attributes, varyings and colours count up from `location`.
enum class Port : uint32_t {
#define LIMN_ENUMERATOR(name) name,
  LIMN_PORTS(LIMN_ENUMERATOR) location
#undef LIMN_ENUMERATOR
};
constexpr Port location(uint32_t index) { return static_cast<Port>(static_cast<uint32_t>(Port::location) + index); }
constexpr uint32_t location_of(Port port) {
  return static_cast<uint32_t>(port) - static_cast<uint32_t>(Port::location);
}
/// For a port below `location`.
std::string_view to_string(Port port);

enum class Interpolation : uint8_t { perspective, linear, flat };
/// `first` and `either` go with `flat`.
enum class Sampling : uint8_t { center, centroid, sample, first, either };

/// A port that a stage has. Its type is as in WGSL, but an f16 travels as an f32, and tessellation levels as arrays.
struct Varying {
  Port port;
  TypeRef type;
  Interpolation interpolation = Interpolation::perspective;
  Sampling sampling = Sampling::center;
  bool invariant = false;
  bool per_vertex = false;  ///< There is one for each vertex of the patch or primitive, and the instruction says which.
  bool blended = false;     ///< It has a `@blend_src`.
  bool by_name = false;     ///< Linking gives it the location of the output that has its name.
  std::string_view name;
  TypeRef declared = nullptr;  ///< What the author wrote. Null for the second location of a wide vertex input.
  Span span;
};

enum class PatchDomain : uint8_t { triangles, quads, isolines };
enum class PatchSpacing : uint8_t { equal, fractional_even, fractional_odd };

/// A stage. Its function takes and returns nothing, and is the only one with `input` and `output` instructions.
struct Entry {
  ShaderStage stage;
  FunctionId function = 0;
  std::string_view name;
  Span span;
  std::string_view full_name;  ///< With its module's path, unless that is the entry file.
  bool standard = false;       ///< It is from `std/`.
  std::vector<Varying> inputs;
  std::vector<Varying> outputs;

  bool tests_early = false;  ///< Fragments that fail the depth test need not run, though the stage writes storage.
  WorkgroupShape workgroup{1, 1, 1};
  uint32_t vertices_in = 0;   ///< Of a patch, or of a geometry stage's primitive.
  uint32_t vertices_out = 0;  ///< Of a geometry stage, at most.
  Topology topology = Topology::triangle_strip;
  PatchDomain domain = PatchDomain::triangles;
  PatchSpacing spacing = PatchSpacing::equal;
};

}  // namespace limn::ir
