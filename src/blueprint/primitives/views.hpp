#pragma once

// What features and pipelines do with a view. All but the first start with its lease. Those that act may run the
// program's own functions. std/pipeline.limn has the signatures.
// clang-format off
#define LIMN_VIEW_PRIMITIVES(X)                                                                                  \
  X(view_plan, 5, 0, acts)                /* how the scene that is drawn next is to be recorded */               \
  X(view_color, 1, 1, query)                                                                                     \
  X(view_depth, 1, 1, query)                                                                                     \
  X(view_encoding, 1, 1, query)                                                                                  \
  X(view_replace_color, 3, 0, acts)                                                                              \
  X(view_transient, 5, 1, acts)                                                                                  \
  X(view_history, 4, 3, acts)                                                                                    \
  X(view_with_mips, 2, 1, acts)                                                                                  \
  X(view_cull, 2, 2, acts)                                                                                       \
  X(view_shadows, 3, 0, acts)                                                                                    \
  X(view_list, 6, 2, acts)                                                                                       \
  X(view_ordered_list, 6, 2, acts)                                                                               \
  X(view_count, 3, 1, acts)                                                                                      \
  X(view_draw, 2, 0, acts)                                                                                       \
  X(view_pass, 12, 0, acts)                                                                                      \
  X(view_apply, 5, 0, acts)                                                                                      \
  X(view_present, 4, 0, acts)                                                                                    \
  X(view_forward, 2, 0, acts)                                                                                    \
  X(view_open, any, 0, acts)
// clang-format on
