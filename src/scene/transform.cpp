#include "scene/transform.hpp"

#include <algorithm>
#include <array>
#include <glm/gtc/quaternion.hpp>

#include "scene/directions.hpp"
#include "scene/geometry.hpp"

namespace limn::scene {

glm::mat4 to_matrix(const Affine& affine) {
  return glm::transpose(glm::mat4(affine.rows[0], affine.rows[1], affine.rows[2], {0, 0, 0, 1}));
}

Affine to_affine(const glm::mat4& matrix) {
  const glm::mat4 rows = glm::transpose(matrix);
  return {{rows[0], rows[1], rows[2]}};
}

std::optional<glm::quat> facing(glm::vec3 ahead, glm::vec3 up) {
  const std::optional<glm::vec3> back = direction_of(-ahead);
  if (!back) return std::nullopt;
  // Along `up` itself, x stays where it is.
  const glm::vec3 top = direction_across(up, *back).value_or(glm::cross(*back, any_direction_across(*back)));
  return glm::quat_cast(glm::mat3(glm::cross(top, *back), top, *back));
}

Transform decompose(const glm::mat4& matrix) {
  glm::mat3 axes(matrix);
  glm::vec3 scale;
  for (int axis = 0; axis < 3; ++axis) scale[axis] = static_cast<float>(glm::length(glm::dvec3(axes[axis])));

  // An axis that is scaled to nothing has no direction, so the longer ones decide.
  std::array order{0, 1, 2};
  std::ranges::sort(order, std::greater(), [&](int axis) { return scale[axis]; });
  const auto [longest, middle, shortest] = order;
  if (mirrors(matrix)) {
    scale.x = -scale.x;
    axes[0] = -axes[0];
  }
  axes[longest] = direction_of(axes[longest]).value_or(glm::mat3(1)[longest]);
  axes[middle] = direction_across(axes[middle], axes[longest]).value_or(any_direction_across(axes[longest]));
  axes[shortest] = glm::cross(axes[(shortest + 1) % 3], axes[(shortest + 2) % 3]);
  return {matrix[3], to_xyzw(glm::quat_cast(axes)), scale};
}

}  // namespace limn::scene
