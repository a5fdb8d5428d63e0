#include "limn/camera.hpp"

#include <algorithm>
#include <cmath>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/matrix_access.hpp>

namespace limn {
namespace {

glm::mat4 plain_projection(const Camera& camera, float aspect) {
  const float near = camera.near;
  const float far = camera.far;
  const float focal = camera.height > 0 ? 2 / camera.height : 1 / std::tan(camera.fov / 2);
  glm::mat4 matrix(0);
  matrix[0].x = focal / aspect;
  matrix[1].y = focal;
  if (camera.height > 0) {
    // Depth is linear, so it must end. This far, a float still tells apart a tenth of a pixel.
    const float end = far == std::numeric_limits<float>::infinity() ? near + 1000 * camera.height : far;
    matrix[2].z = 1 / (end - near);
    matrix[3] = {0, 0, end / (end - near), 1};
  } else {
    matrix[2] = {0, 0, near / (far - near), -1};
    matrix[3].z = near + near * matrix[2].z;
  }
  return matrix;
}

/// Measures depth from a plane of clip space, scaled so that its other end just takes in all that was in view
/// (Lengyel). A plane that passes through the eye, or nearly, would leave too little depth, and changes nothing.
glm::dmat4 slanted(const glm::dmat4& projection, glm::dvec4 plane) {
  if (std::abs(plane.z) <= glm::length(glm::dvec3(plane.x, plane.y, plane.w)) / 2) return projection;
  const double widest = std::abs(plane.x) + std::abs(plane.y) + std::max(plane.z, 0.0) + plane.w;
  const glm::dvec4 distance = plane * projection / std::max(widest, 1e-4 * glm::length(plane));
  return glm::row(projection, 2, plane.z < 0 ? glm::row(projection, 3) - distance : distance);
}

}  // namespace

Camera Camera::looking_at(glm::vec3 eye, glm::vec3 target, glm::vec3 up) {
  const glm::vec3 ahead = glm::normalize(target - eye);
  // Looking along `up` leaves the roll open, and any will do.
  if (glm::length(glm::cross(ahead, up)) < 1e-6F)
    up = std::abs(ahead.z) < 0.9F ? glm::vec3(0, 0, -1) : glm::vec3(0, 1, 0);
  return {.view = glm::lookAtRH(eye, target, up)};
}

Camera Camera::mirrored(glm::vec3 point, glm::vec3 normal) const {
  normal = glm::normalize(normal);
  const glm::vec4 plane(normal, -glm::dot(normal, point));
  Camera image = *this;
  image.view *= glm::mat4(1) - glm::outerProduct(glm::vec4(2.0F * normal, 0), plane);
  image.clip = glm::dot(plane, glm::inverse(view)[3]) < 0 ? -plane : plane;
  return image;
}

glm::mat4 Camera::projection_for(float aspect) const {
  const glm::dmat4 whole(projection ? *projection : plain_projection(*this, aspect));
  return clip ? slanted(whole, glm::dvec4(*clip) * glm::inverse(whole * glm::dmat4(view))) : whole;
}

}  // namespace limn
