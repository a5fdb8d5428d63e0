#pragma once

// Making, reading and writing textures. Those that say "any" take all four dimensions.
// clang-format off
#define LIMN_TEXTURE_PRIMITIVES(X)                                                                               \
  X(texture_create, 3, 1, acts)           /* (width, height, TextureFormat) -> Texture */                        \
  X(texture_create_scaled, 2, 1, acts)    /* (scale: f32, TextureFormat) -> Texture that follows the canvas */   \
  X(texture_size, 1, 2, query)            /* (Texture) -> vec2i */                                               \
  X(texture_clear, 5, 0, writes)          /* (any, vec4f); also clears its depth */                              \
  X(texture_read, 3, 4, acts)             /* (Texture, vec2i) -> vec4f */                                        \
  X(texture_write, 7, 0, writes)          /* (Texture, vec2i, vec4f) */                                          \
  X(layered_create, 5, 1, acts)           /* (1 for an array, 2 a cube, 3 a volume; vec3i; TextureFormat) */     \
  X(layered_size, 1, 3, query)            /* (any) -> vec3i */                                                   \
  X(layered_read, 4, 4, acts)             /* (any, vec3i) -> vec4f */                                            \
  X(layered_write, 8, 0, writes)          /* (any, vec3i, vec4f) */                                              \
  X(faces_copy, 7, 0, writes)             /* (CubeTexture, array<Texture, 6> of its side and format) */          \
  X(mips_make, 1, 0, writes)              /* (any) */                                                            \
  X(mips_valid, 1, 1, reads)              /* (any) -> bool: nothing has written it since */                      \
  X(mips_read, 5, 4, acts)                /* (any, vec3i, level) -> vec4f, or zero if there is no such texel */
// clang-format on
