#pragma once

// The frame's course.
// clang-format off
#define LIMN_FRAME_PRIMITIVES(X)                                                                                 \
  X(print, 1, 0, acts)                    /* (line) */                                                           \
  X(gpu_sync, 0, 0, acts)
// clang-format on
