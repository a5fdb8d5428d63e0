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

constexpr uint32_t outside = ~0U;

/// Of the planes with a bit in `planes`, those that cross the box, or `outside`.
uint32_t crossing(const Box& box, const Frustum& frustum, uint32_t planes) {
  const glm::vec3 center = box.center();
  const glm::vec3 half = box.high - center;
  uint32_t found = 0;
  for (; planes != 0; planes &= planes - 1) {
    const glm::vec4& plane = frustum.planes[std::countr_zero(planes)];
    const float distance = glm::dot(glm::vec3(plane), center) + plane.w;
    const float reach = glm::dot(glm::abs(glm::vec3(plane)), half);
    if (distance < -reach) return outside;
    if (!(distance >= reach)) found |= 1U << std::countr_zero(planes);
  }
  return found;
}

uint64_t cull_chunk(const scene::Chunk& chunk, uint64_t mask, const Frustum& frustum, uint32_t planes) {
  if (planes != 0 && planes != outside) planes = crossing(chunk.bounds, frustum, planes);
  if (planes == outside) return 0;
  for (; planes != 0 && mask != 0; planes &= planes - 1)
    mask &= inside(chunk, frustum.planes[std::countr_zero(planes)]);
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
  const uint32_t planes = crossing(tables.bounds, frustum, (1U << frustum.count) - 1);
  mask.resize(tables.chunks.size());
  for (size_t i = 0; i < mask.size(); ++i) {
    const scene::Chunk& chunk = tables.chunks[i];
    const uint64_t candidates = wanted == Wanted::casters ? chunk.shown & chunk.casts : chunk.shown;
    mask[i] = candidates == 0 ? 0 : cull_chunk(chunk, candidates, frustum, planes);
    if (i < unbounded.size()) mask[i] |= candidates & unbounded[i];
    if (mask[i] != 0 && (chunk.common_layers & layers) == 0) mask[i] &= in_layers(chunk, layers);
  }
}

}  // namespace limn::render
