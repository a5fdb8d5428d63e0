#pragma once

// What the user does.
// clang-format off
#define LIMN_INPUT_PRIMITIVES(X)                                                                                 \
  X(key_down, 1, 1, query)                /* (name) -> bool */                                                   \
  X(key_pressed, 1, 1, query)             /* (name) -> bool, true for one frame */                               \
  X(typed_text, 0, 1, query)              /* () -> string */                                                     \
  X(touches, 0, 1, query)                 /* () -> list<TouchRecord> */
// clang-format on
