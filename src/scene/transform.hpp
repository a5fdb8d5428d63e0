#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

namespace limn::scene {

/// Scales, then rotates, then translates.
struct Transform {
  glm::vec3 translation{0};
  glm::vec4 rotation{0, 0, 0, 1};  ///< A quaternion, as x, y, z, w. Its length does not matter.
  glm::vec3 scale{1};
};

glm::mat4 to_matrix(const Transform& transform);

/// Any shear is lost. A mirror becomes a negative scale in x.
Transform decompose(const glm::mat4& matrix);

}  // namespace limn::scene
