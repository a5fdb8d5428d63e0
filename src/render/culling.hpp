#pragma once

#include <glm/mat4x4.hpp>

#include "scene/tables.hpp"

namespace limn::render {

/// The planes around what a camera sees. Each has its inside where `dot(plane, vec4(point, 1))` is above zero.
struct Frustum {
  explicit Frustum(const glm::mat4& view_projection);

  std::array<glm::vec4, 6> planes{};
  uint32_t count = 0;  ///< There is none for a far plane at infinity.
};

enum class Wanted : uint8_t { shown, casters };

/// Gives `mask` a word for each chunk, with the bits of the objects that may be seen. The `unbounded` are anywhere.
void cull(const scene::Tables& tables, const Frustum& frustum, uint32_t layers, Wanted wanted,
          std::vector<uint64_t>& mask, std::span<const uint64_t> unbounded = {});

}  // namespace limn::render
