#pragma once

// What comes from outside the program.
// clang-format off
#define LIMN_ASSET_PRIMITIVES(X)                                                                                 \
  X(shape_create, 6, 1, acts)             /* (ShapeRecord) -> Mesh, the same one for equal records */            \
  X(file_found, 1, 1, acts)               /* (path) -> bool */                                                   \
  X(image_load, 2, 1, acts)               /* (path, data: bool) -> Texture */                                    \
  X(media_open, 3, 1, acts)               /* (MediaKind, path, device) -> Texture, one for equal arguments */    \
  X(mesh_load, 1, 1, acts)                /* (path) -> Mesh */                                                   \
  X(model_load, 1, 1, acts)               /* (path) -> Model */
// clang-format on
