#pragma once

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <optional>

namespace limn::scene {

/// The unit vector along `vector`, if it has a direction. Doubles keep the squares of very small lengths.
inline std::optional<glm::vec3> direction_of(glm::dvec3 vector) {
  const double squared = glm::dot(vector, vector);
  if (!std::isnormal(squared)) return std::nullopt;
  return glm::vec3(vector * (1 / std::sqrt(squared)));
}

/// The direction of the part of `vector` that lies across `normal`, unless that part is only rounding error.
inline std::optional<glm::vec3> direction_across(glm::vec3 vector, glm::vec3 normal) {
  const glm::vec3 across = vector - normal * glm::dot(normal, vector);
  if (glm::dot(across, across) <= 1e-6F * glm::dot(vector, vector)) return std::nullopt;
  return direction_of(across);
}

inline glm::vec3 any_direction_across(glm::vec3 normal) {
  return *direction_across(std::abs(normal.x) < 0.9F ? glm::vec3(1, 0, 0) : glm::vec3(0, 0, -1), normal);
}

/// The direction that a triangle faces, if it has any area.
inline std::optional<glm::vec3> face_normal(glm::vec3 a, glm::vec3 b, glm::vec3 c) {
  return direction_of(glm::cross(glm::dvec3(b - a), glm::dvec3(c - a)));
}

}  // namespace limn::scene
