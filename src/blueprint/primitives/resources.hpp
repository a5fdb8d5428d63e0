#pragma once

#include "blueprint/primitives/textures.hpp"

// What lives on the device.
// clang-format off
#define LIMN_RESOURCE_PRIMITIVES(X)                                                                              \
  LIMN_TEXTURE_PRIMITIVES(X)                                                                                     \
  X(fresh_canvas, 0, 1, acts)             /* () -> Texture: the canvas, cleared to opaque black */               \
  X(mesh_create, 2, 1, acts)              /* (list<VertexRecord>, list<u32>) -> Mesh */                          \
  X(mesh_counts, 1, 2, query)             /* (Mesh) -> vec2i: vertices, indices */
// clang-format on
