#pragma once

#include "scene/geometry.hpp"

/// Shapes are centred on the origin, with y up. Seen from outside, an image on one reads the right way round.
namespace limn::scene {

inline constexpr int max_segments = 2048;

/// Each face shows the whole image.
Result<Geometry> make_cube(glm::vec3 edges);

/// `segments` goes around the y axis, then from pole to pole. The middle of the image faces +z.
Result<Geometry> make_sphere(float radius, glm::ivec2 segments);

/// Lies in x and z and faces up. The top of the image is towards -z.
Result<Geometry> make_plane(glm::vec2 extent, glm::ivec2 segments);

/// `segments` goes around the y axis, then around the tube.
Result<Geometry> make_torus(float ring_radius, float tube_radius, glm::ivec2 segments);

}  // namespace limn::scene
