#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <limits>
#include <numbers>

#include "limn/picture.hpp"

namespace limn {

enum class LightKind : uint8_t { directional, point, spot, rectangle };

/// It shines along its node's -z. A rectangle lies in its node's x and y.
struct Light {
  LightKind kind = LightKind::directional;
  glm::vec3 color{1};
  float intensity = 1;  ///< In lux if directional, in nits for a rectangle, and otherwise in candela.
  float range = std::numeric_limits<float>::infinity();
  float inner_angle = 0;  ///< Of a spot, in radians from its axis.
  float outer_angle = std::numbers::pi_v<float> / 4;
  glm::vec2 size{1};  ///< Of a rectangle.
  bool shadows = false;
};

/// Light from all around.
struct Sky {
  /// Longitude across and latitude down, with +x at its middle. Without one, a soft studio is generated.
  Picture picture;
  float intensity = 1;
  float rotation = 0;    ///< Around y, in radians.
  bool visible = false;  ///< Behind the scene, in place of its background.
};

}  // namespace limn
