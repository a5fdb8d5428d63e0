#include "render/culling.hpp"

#include <cstring>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace limn::render {
namespace {

using Floats = float __attribute__((vector_size(16)));
using Bits = int32_t __attribute__((vector_size(16)));

Floats four_at(const std::array<float, scene::chunk_size>& values, uint32_t first) {
  Floats four;
  std::memcpy(&four, &values[first], sizeof four);
  return four;
}

/// The spheres that reach inside the plane.
uint64_t inside(const scene::Chunk& chunk, const glm::vec4& plane) {
  uint64_t mask = 0;
  for (uint32_t half = 0; half < scene::chunk_size; half += 32) {
    Bits found{};
    Bits bit{1, 2, 4, 8};
#pragma GCC unroll 8
    for (uint32_t i = half; i < half + 32; i += 4) {
      const Floats reach = four_at(chunk.x, i) * plane.x + four_at(chunk.y, i) * plane.y +
                           four_at(chunk.z, i) * plane.z + four_at(chunk.radius, i);
      found |= (reach >= -plane.w) & bit;
      bit <<= 4;
    }
    mask |= uint64_t{static_cast<uint32_t>(found[0] | found[1] | found[2] | found[3])} << half;
  }
  return mask;
}

uint64_t in_layers(const scene::Chunk& chunk, uint32_t layers) {
  uint64_t mask = 0;
  for (uint32_t i = 0; i < scene::chunk_size; ++i) mask |= uint64_t{(chunk.layers[i] & layers) != 0} << i;
  return mask;
}

uint64_t cull_chunk(const scene::Chunk& chunk, uint64_t mask, const Frustum& frustum) {
  const glm::vec3 center = (chunk.bounds.low + chunk.bounds.high) * 0.5F;
  const glm::vec3 half = chunk.bounds.high - center;
  uint32_t crossing = 0;
  for (uint32_t i = 0; i < frustum.count; ++i) {
    const glm::vec3 normal(frustum.planes[i]);
    const float distance = glm::dot(normal, center) + frustum.planes[i].w;
    const float reach = glm::dot(glm::abs(normal), half);
    if (distance < -reach) return 0;
    if (!(distance >= reach)) crossing |= 1U << i;
  }
  for (; crossing != 0 && mask != 0; crossing &= crossing - 1)
    mask &= inside(chunk, frustum.planes[std::countr_zero(crossing)]);
  return mask;
}

}  // namespace

Frustum::Frustum(const glm::mat4& view_projection) {
  const glm::mat4 row = glm::transpose(view_projection);
  for (const glm::vec4& plane :
       {row[3] + row[0], row[3] - row[0], row[3] + row[1], row[3] - row[1], row[3] - row[2], row[2]}) {
    const float length = glm::length(glm::vec3(plane));
    if (length > 0) planes[count++] = plane / length;
  }
}

void cull(const scene::Tables& tables, const Frustum& frustum, uint32_t layers, Wanted wanted,
          std::vector<uint64_t>& mask, std::span<const uint64_t> unbounded) {
  mask.resize(tables.chunks.size());
  for (size_t i = 0; i < mask.size(); ++i) {
    const scene::Chunk& chunk = tables.chunks[i];
    const uint64_t candidates = wanted == Wanted::casters ? chunk.shown & chunk.casts : chunk.shown;
    mask[i] = candidates == 0 ? 0 : cull_chunk(chunk, candidates, frustum);
    if (i < unbounded.size()) mask[i] |= candidates & unbounded[i];
    if (mask[i] != 0 && (chunk.common_layers & layers) == 0) mask[i] &= in_layers(chunk, layers);
  }
}

}  // namespace limn::render
