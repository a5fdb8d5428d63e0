#pragma once

// What lives on the device.
// clang-format off
#define LIMN_RESOURCE_PRIMITIVES(X)                                                                              \
  X(texture_create, 3, 1, acts)           /* (width, height, TextureFormat) -> Texture */                        \
  X(texture_create_scaled, 2, 1, acts)    /* (scale: f32, TextureFormat) -> Texture that follows the canvas */   \
  X(texture_size, 1, 2, query)            /* (Texture) -> vec2i */                                               \
  X(texture_clear, 5, 0, writes)          /* (Texture, vec4f); also clears its depth */                          \
  X(texture_read, 3, 4, acts)             /* (Texture, vec2i) -> vec4f */                                        \
  X(texture_write, 7, 0, writes)          /* (Texture, vec2i, vec4f) */                                          \
  X(fresh_canvas, 0, 1, acts)             /* () -> Texture: the canvas, cleared to opaque black */               \
  X(mesh_create, 2, 1, acts)              /* (list<VertexRecord>, list<u32>) -> Mesh */                          \
  X(mesh_counts, 1, 2, query)             /* (Mesh) -> vec2i: vertices, indices */
// clang-format on
