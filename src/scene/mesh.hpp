#pragma once

#include "scene/geometry.hpp"

namespace limn::scene {

/// Of triangles whose normals and tangents are complete.
Mesh make_mesh(Geometry geometry);

}  // namespace limn::scene
