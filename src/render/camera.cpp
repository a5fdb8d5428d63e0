#include "limn/camera.hpp"

#include <cmath>
#include <glm/ext/matrix_transform.hpp>

namespace limn {

Camera Camera::looking_at(glm::vec3 eye, glm::vec3 target, glm::vec3 up) {
  const glm::vec3 ahead = glm::normalize(target - eye);
  // Looking along `up` leaves the roll open, and any will do.
  if (glm::length(glm::cross(ahead, up)) < 1e-6F) up = {up.z, up.x, -up.y};
  return {.view = glm::lookAtRH(eye, target, up)};
}

glm::mat4 Camera::projection_for(float aspect) const {
  if (projection) return *projection;
  const float focal = height > 0 ? 2 / height : 1 / std::tan(fov / 2);
  glm::mat4 matrix(0);
  matrix[0].x = focal / aspect;
  matrix[1].y = focal;
  if (height > 0) {
    // Depth is linear, so it must end. This far, a float still tells apart a tenth of a pixel.
    const float end = far == std::numeric_limits<float>::infinity() ? near + 1000 * height : far;
    matrix[2].z = 1 / (end - near);
    matrix[3] = {0, 0, end / (end - near), 1};
  } else {
    matrix[2] = {0, 0, near / (far - near), -1};
    matrix[3].z = near + near * matrix[2].z;
  }
  return matrix;
}

}  // namespace limn
