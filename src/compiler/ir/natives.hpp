#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

/// What GPUs do by themselves: X(name, WGSL's spelling). The operands are WGSL's arguments. `std/` binds those up to
/// the derivatives, and those on a `Texture`, with `@gpu(name)`; the checker has the rest.
/// The predicates below rely on the order.
// clang-format off
#define LIMN_NATIVES(X)                                                                                               \
  X(dot, "dot") X(length, "length") X(distance, "distance") X(normalize, "normalize") X(cross, "cross")               \
  X(reflect, "reflect") X(refract, "refract") X(face_forward, "faceForward") X(transpose, "transpose")                \
  X(determinant, "determinant") X(any, "any") X(all, "all") X(matrix_times_scalar, "*") X(matrix_times_vector, "*")   \
  X(vector_times_matrix, "*") X(matrix_times_matrix, "*")                                                             \
  X(pack4x8unorm, "pack4x8unorm") X(pack4x8snorm, "pack4x8snorm") X(pack2x16unorm, "pack2x16unorm")                   \
  X(pack2x16snorm, "pack2x16snorm") X(pack2x16float, "pack2x16float") X(unpack4x8unorm, "unpack4x8unorm")             \
  X(unpack4x8snorm, "unpack4x8snorm") X(unpack2x16unorm, "unpack2x16unorm") X(unpack2x16snorm, "unpack2x16snorm")     \
  X(unpack2x16float, "unpack2x16float")                                                                               \
  X(dpdx, "dpdx") X(dpdy, "dpdy") X(fwidth, "fwidth") X(dpdx_coarse, "dpdxCoarse") X(dpdy_coarse, "dpdyCoarse")       \
  X(fwidth_coarse, "fwidthCoarse") X(dpdx_fine, "dpdxFine") X(dpdy_fine, "dpdyFine") X(fwidth_fine, "fwidthFine")     \
  /* These give every invocation of a subgroup the same result. */                                                    \
  X(subgroup_add, "subgroupAdd") X(subgroup_mul, "subgroupMul") X(subgroup_min, "subgroupMin")                        \
  X(subgroup_max, "subgroupMax") X(subgroup_and, "subgroupAnd") X(subgroup_or, "subgroupOr")                          \
  X(subgroup_xor, "subgroupXor") X(subgroup_all, "subgroupAll") X(subgroup_any, "subgroupAny")                        \
  X(subgroup_ballot, "subgroupBallot") X(subgroup_broadcast, "subgroupBroadcast")                                     \
  X(subgroup_broadcast_first, "subgroupBroadcastFirst")                                                               \
  X(subgroup_exclusive_add, "subgroupExclusiveAdd") X(subgroup_inclusive_add, "subgroupInclusiveAdd")                 \
  X(subgroup_exclusive_mul, "subgroupExclusiveMul") X(subgroup_inclusive_mul, "subgroupInclusiveMul")                 \
  X(subgroup_elect, "subgroupElect") X(subgroup_shuffle, "subgroupShuffle")                                           \
  X(subgroup_shuffle_up, "subgroupShuffleUp") X(subgroup_shuffle_down, "subgroupShuffleDown")                         \
  X(subgroup_shuffle_xor, "subgroupShuffleXor") X(quad_broadcast, "quadBroadcast") X(quad_swap_x, "quadSwapX")        \
  X(quad_swap_y, "quadSwapY") X(quad_swap_diagonal, "quadSwapDiagonal")                                               \
  /* On a `Texture`. Making a shader turns them into those on images. */                                              \
  X(site_size, "") X(site_load, "") X(site_sample, "") X(site_sample_level, "") X(site_store, "")                     \
  X(site_update, "") X(site_load_face, "") X(site_has_mips, "") X(site_filters_itself, "")                            \
  /* How far a vector moves from one pixel to the next. Zero outside a fragment stage. */                             \
  X(site_stretch, "")                                                                                                 \
  /* On a buffer, as the atomics below can be too. The first three take an index and then the steps into that */      \
  /* element. An update is a write of what was worked out from the old value. */                                      \
  X(buffer_read, "") X(buffer_write, "") X(buffer_update, "") X(append_push, "") X(append_count, "")                  \
  X(append_overflow, "")                                                                                              \
                                                                                                                      \
  X(texture_dimensions, "textureDimensions") X(texture_num_layers, "textureNumLayers")                                \
  X(texture_num_levels, "textureNumLevels") X(texture_num_samples, "textureNumSamples")                               \
  X(texture_load, "textureLoad") X(texture_store, "textureStore") X(texture_gather, "textureGather")                  \
  X(texture_gather_compare, "textureGatherCompare") X(texture_sample, "textureSample")                                \
  X(texture_sample_bias, "textureSampleBias") X(texture_sample_compare, "textureSampleCompare")                       \
  X(texture_sample_compare_level, "textureSampleCompareLevel") X(texture_sample_grad, "textureSampleGrad")            \
  X(texture_sample_level, "textureSampleLevel") X(texture_sample_base, "textureSampleBaseClampToEdge")                \
  X(array_length, "arrayLength")                                                                                      \
  X(atomic_load, "atomicLoad") X(atomic_store, "atomicStore") X(atomic_add, "atomicAdd") X(atomic_sub, "atomicSub")   \
  X(atomic_max, "atomicMax") X(atomic_min, "atomicMin") X(atomic_and, "atomicAnd") X(atomic_or, "atomicOr")           \
  X(atomic_xor, "atomicXor") X(atomic_exchange, "atomicExchange")                                                     \
  X(atomic_compare_exchange, "atomicCompareExchangeWeak")                                                             \
  X(storage_barrier, "storageBarrier") X(texture_barrier, "textureBarrier") X(workgroup_barrier, "workgroupBarrier")  \
  X(workgroup_uniform_load, "workgroupUniformLoad")                                                                   \
  /* In a geometry stage. */                                                                                          \
  X(emit_vertex, "") X(end_strip, "")
// clang-format on

namespace limn::ir {

#define LIMN_ENUMERATOR(name, spelling) name,
enum class Native : uint8_t { LIMN_NATIVES(LIMN_ENUMERATOR) };
#undef LIMN_ENUMERATOR

std::string_view to_string(Native native);
std::string_view spelling(Native native);
std::optional<Native> find_native(std::string_view name);

constexpr bool is_between(Native native, Native first, Native last) { return native >= first && native <= last; }
constexpr bool is_derivative(Native native) { return is_between(native, Native::dpdx, Native::fwidth_fine); }
constexpr bool is_subgroup(Native native) {
  return is_between(native, Native::subgroup_add, Native::quad_swap_diagonal);
}
constexpr bool is_on_texture(Native native) {
  return is_between(native, Native::site_size, Native::site_filters_itself);
}
constexpr bool is_on_image(Native native) {
  return is_between(native, Native::texture_dimensions, Native::texture_sample_base);
}
constexpr bool is_atomic(Native native) {
  return is_between(native, Native::atomic_load, Native::atomic_compare_exchange);
}
constexpr bool is_barrier(Native native) {
  return is_between(native, Native::storage_barrier, Native::workgroup_uniform_load);
}
/// Whether it looks at neighbouring pixels.
constexpr bool needs_derivatives(Native native) {
  return is_derivative(native) || is_between(native, Native::texture_sample, Native::texture_sample_compare);
}
/// Whether it takes a comparison sampler.
constexpr bool compares(Native native) {
  return native == Native::texture_gather_compare || native == Native::texture_sample_compare ||
         native == Native::texture_sample_compare_level;
}

}  // namespace limn::ir
