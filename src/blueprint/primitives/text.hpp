#pragma once

// Strings, which the VM serves itself.
// clang-format off
#define LIMN_TEXT_PRIMITIVES(X)                                                                                  \
  X(text_new, 0, 1, acts)                 /* () -> string */                                                     \
  X(text_append, 2, 0, acts)              /* (a string still being built, string) */                             \
  X(text_append_i32, 2, 0, acts)                                                                                 \
  X(text_append_u32, 2, 0, acts)                                                                                 \
  X(text_append_f32, 2, 0, acts)                                                                                 \
  X(text_append_f16, 2, 0, acts)                                                                                 \
  X(text_append_f64, 3, 0, acts)                                                                                 \
  X(text_equal, 2, 1, query)              /* (string, string) -> bool */                                         \
  X(text_length, 1, 1, query)             /* (string) -> i32, in code points */                                  \
  X(stop, 2, 0, acts)                     /* (StopReason, message) ends the program with an error */
// clang-format on
