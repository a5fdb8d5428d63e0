#pragma once

#include <glm/vec2.hpp>

#include "limn/camera.hpp"
#include "render/inputs.hpp"

namespace limn::render {

/// A camera, as it is for a picture of one shape.
struct Lens {
  /// Refuses a camera whose matrices are not finite, or have no inverse.
  static Result<Lens> of(const Camera& camera, float aspect);

  /// Adds the values of `std/render/view.limn` that it knows.
  void supply(Inputs& inputs) const;

  glm::mat4 view;
  glm::mat4 projection;
  glm::mat4 unclipped;  ///< The projection as it would be with no `Camera::clip`.
  glm::mat4 view_projection;
  glm::mat4 inverse_view_projection;
  glm::vec4 eye;
  /// `Camera::clip`, if the projection could not take it.
  std::optional<glm::vec4> cut;
  bool mirrors;  ///< Front faces wind clockwise in its picture.
};

}  // namespace limn::render
