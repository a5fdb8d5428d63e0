#pragma once

#include <cstdint>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <limits>
#include <optional>

namespace limn {

inline constexpr uint32_t all_layers = ~0U;

/// It looks along its own -z, with y up. The picture's aspect is that of its target.
struct Camera {
  /// From the world to the camera. It may mirror.
  glm::mat4 view{1};
  float fov = 0.8F;  ///< The vertical angle, in radians: between 0 and pi.
  /// If above 0, there is no perspective, and the camera sees this much of y.
  float height = 0;
  float near = 0.05F;
  float far = std::numeric_limits<float>::infinity();  ///< Without perspective, infinity is 1,000 heights.
  /// In place of the four above. Depth is reversed: 1 at the near plane, and 0 at the far.
  std::optional<glm::mat4> projection;
  uint32_t layers = all_layers;  ///< It sees the nodes that are in any of these.
  /// A plane of the world. It sees only where `dot(*clip, vec4(point, 1))` is above 0. The plane takes the place of the
  /// near one, or of the far one if the camera is on the side that it sees, and so depth is slanted. One that the
  /// camera sees nearly edge on would leave no depth, so there `surface_of` discards instead.
  std::optional<glm::vec4> clip;

  static Camera looking_at(glm::vec3 eye, glm::vec3 target, glm::vec3 up = {0, 1, 0});
  /// What this camera sees in a mirror through `point`, at the pixels where it sees that. All behind it is clipped.
  Camera mirrored(glm::vec3 point, glm::vec3 normal) const;
  glm::mat4 projection_for(float aspect) const;
};

}  // namespace limn
