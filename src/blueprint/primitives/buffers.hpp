#pragma once

// Buffers of all four kinds, and the CPU's side of kernels. A layout is the two words of an `ElementLayout::id`.
// clang-format off
#define LIMN_BUFFER_PRIMITIVES(X)                                                                                \
  X(buffer_create, 4, 1, acts)            /* (BufferKind, layout, length) -> zeroed buffer */                    \
  X(buffer_scratch, 4, 1, acts)           /* the same, but it holds anything */                                  \
  X(buffer_result, 4, 1, acts)            /* (layout, serial, purpose) -> Buffer of one element */               \
  X(buffer_give_back, 1, 0, acts)         /* (scratch buffer), which the next call for its like may return */    \
  X(buffer_in_place, 1, 1, writes)        /* (buffer) -> the same, for kernels to change as a Workspace */       \
  X(buffer_serial, 1, 1, reads)           /* (buffer) -> u32 that stands for it */                                \
  X(buffer_length, 1, 1, query)           /* (buffer) -> i32; of an append list, its capacity */                 \
  X(buffer_is_known, 1, 1, reads)         /* (buffer) -> bool: the CPU has all that was written */               \
  X(buffer_fill, 2, 0, writes)            /* (buffer, list of as many elements) */                               \
  X(buffer_clear, 1, 0, writes)           /* (buffer) */                                                         \
  X(buffer_read, 4, any, reads)           /* (buffer, index, first word, words) -> those of the element */       \
  X(buffer_write, any, 0, writes)         /* (buffer, index, first word, words, those words) */                  \
  X(atomics_apply, 5, 1, writes)          /* (Atomics, AtomicOp, index, value, expected) -> old value */         \
  X(append_push, any, 0, writes)          /* (AppendList, element) */                                            \
  X(append_header, 2, 1, reads)           /* (AppendList, which word of the ListHeader) -> i32 */

#define LIMN_KERNEL_PRIMITIVES(X)                                                                                \
  X(kernels_on_cpu, 0, 1, reads)          /* () -> bool */                                                       \
  X(kernel_fork, 0, 1, reads)             /* () -> bool, after a kernel's site: true in each copy that runs it */ \
  X(kernel_next, 0, 3, reads)             /* () -> the next item; a copy that gets none ends here */
// clang-format on
