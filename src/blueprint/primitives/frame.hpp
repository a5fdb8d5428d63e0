#pragma once

// The frame's course.
// clang-format off
#define LIMN_FRAME_PRIMITIVES(X)                                                                                 \
  X(print, 1, 0, acts)                    /* (line) */                                                           \
  X(reports, 0, 2, reads)                 /* () -> the ReportBuffer, and a number for the site that follows */   \
  X(report_string, 1, 1, reads)           /* (string) -> u32 that stands for it in that buffer */                \
  X(suspend, 0, 0, acts)                  /* until the next tick; the VM serves it */                            \
  X(gpu_sync, 0, 0, acts)                                                                                        \
  X(gpu_request, 0, 0, acts)              /* asks for all that was written so far to become readable */          \
  X(gpu_arrived, 0, 1, acts)              /* () -> bool: whether it has */                                       \
  X(profile_begin, 1, 0, acts)            /* (name) */                                                           \
  X(profile_end, 0, 0, acts)
// clang-format on
