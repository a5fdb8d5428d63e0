#pragma once

#include "blueprint/bytecode.hpp"
#include "blueprint/scalar_ops.hpp"

// In the comments, a letter is the register that the operand names and `#` marks the operand itself.
// An f64 is in that register and the next. An f16 is held as an f32.
// An instruction reads all that it needs before it writes. Those that may collect garbage get the frame's top in #d.
// clang-format off

/// `a` is loaded or stored, as one to four words or as `words`.
#define LIMN_SIZED_OPCODES(X, name) X(name##_1) X(name##_2) X(name##_3) X(name##_4) X(name##_many)
#define LIMN_ACCESS_OPCODES(X, space) LIMN_SIZED_OPCODES(X, load_##space) LIMN_SIZED_OPCODES(X, store_##space)

/// Arithmetic on two, three and four f32 in a row.
#define LIMN_VECTOR_OPCODES(X, name) X(name##_vec2) X(name##_vec3) X(name##_vec4)
/// a = b op c, where c is a vector and then where it is one number.
#define LIMN_VECTOR_OPERATOR(X, name) LIMN_VECTOR_OPCODES(X, name) LIMN_VECTOR_OPCODES(X, name##_number)

#define LIMN_PLAIN_OPCODES(X)                                                                                    \
  X(move)                            /* a = b */                                                                 \
  X(move_pair)                       /* a = b, then c = d */                                                     \
  X(move_many)                       /* a = b */                                                                 \
  X(set)                             /* a = #b */                                                                \
  X(select)                          /* a = d ? c : b */                                                         \
  X(i32_to_f32) X(u32_to_f32) X(f32_to_i32) X(f32_to_u32)                                                        \
  X(i32_to_f64) X(u32_to_f64) X(f64_to_i32) X(f64_to_u32) X(f32_to_f64) X(f64_to_f32) X(f64_to_f16)              \
  LIMN_VECTOR_OPERATOR(X, add)       LIMN_VECTOR_OPERATOR(X, subtract)                                           \
  LIMN_VECTOR_OPERATOR(X, multiply)  LIMN_VECTOR_OPERATOR(X, divide)                                             \
  LIMN_VECTOR_OPCODES(X, dot)        /* a = the sum of b * c, from the first lane on */                          \
  LIMN_VECTOR_OPCODES(X, plus_scaled)  /* a = d + b * c, where c is one number. Products are always rounded. */  \
  LIMN_VECTOR_OPCODES(X, minus_scaled) /* a = d - b * c */                                                       \
  X(minus_product_f32)               /* a = d - b * c */                                                         \
  X(product_minus_f32)               /* a = b * c - d */                                                         \
  X(plus_product_word)               /* a = d + b * c, for either kind of integer */                             \
  LIMN_ACCESS_OPCODES(X, static)     /* memory[#b] */                                                            \
  LIMN_ACCESS_OPCODES(X, memory)     /* memory[#b + c * stride], where c must be below #d */                     \
  LIMN_ACCESS_OPCODES(X, frame)      /* frame[#b + c * stride], where c must be below #d */                      \
  LIMN_ACCESS_OPCODES(X, list)       /* word #b + c * stride of the list d */                                    \
  LIMN_ACCESS_OPCODES(X, pointer)    /* word #b + c of the list d, or of the memory if d is none */              \
  X(index)                           /* a = c * stride, where c must be below #d */                              \
  X(list_index)                      /* a = c * stride, where the list d must have an element c */               \
  X(offset)                          /* a = #b + c */                                                            \
  X(frame_address)                   /* a = where frame[#b + c] is in the memory */                              \
  X(check_reference)                 /* d must not be none */                                                    \
  X(copy)                            /* #c words to the pointer a from the pointer b */                          \
  X(clear)                           /* #c words at the pointer a */                                             \
  X(list_length)                     /* a = how many elements of #b words the list d has */                      \
  X(list_new)                        /* a = a list of #c words from b */                                         \
  X(list_of_references_new)                                                                                      \
  X(list_push)                       /* onto the list a, #c words from b */                                      \
  X(list_resize)                     /* the list a to b elements of #c words */                                  \
  X(primitive)                       /* Primitive #b, with its result at a and its arguments at c */             \
  X(site)                            /* the SiteCall #b */                                                       \
  X(call)                            /* the `enter` at #b, whose frame starts at a */                            \
  X(enter)                           /* a frame of #d words, with #c constants from memory[#b] at a */           \
  X(move_and_leave)                  /* a = b first */                                                           \
  X(leave)                                                                                                       \
  X(halt)

/// X(name, kind, condition): goes #c instructions on if the condition holds for the registers a and b.
#define LIMN_BRANCH_OPCODES(X)                                                                                   \
  X(jump_if, u32, a != 0)                 X(jump_unless, u32, a == 0)                                            \
  X(jump_equal, u32, a == b)              X(jump_not_equal, u32, a != b)                                         \
  X(jump_less_i32, i32, a < b)            X(jump_not_less_i32, i32, a >= b)                                      \
  X(jump_less_u32, u32, a < b)            X(jump_not_less_u32, u32, a >= b)                                      \
  X(jump_equal_f32, f32, a == b)          X(jump_not_equal_f32, f32, a != b)                                     \
  X(jump_less_f32, f32, a < b)            X(jump_not_less_f32, f32, !(a < b))                                    \
  X(jump_less_equal_f32, f32, a <= b)     X(jump_not_less_equal_f32, f32, !(a <= b))                            \
  X(jump_less_f64, f64, a < b)            X(jump_not_less_f64, f64, !(a < b))                                    \
  X(jump_less_equal_f64, f64, a <= b)     X(jump_not_less_equal_f64, f64, !(a <= b))

#define LIMN_JUMP_OPCODES(X)                                                                                     \
  X(jump)                            /* #c instructions on */                                                    \
  X(count_i32) X(count_u32)          /* a += d, then as jump_less */                                             \
  X(count_through_i32)               /* the same, but it also jumps when a equals b */

/// Expands `LIMN_OPCODE(name)` for every opcode, in order. A scalar one, such as `add_f32`, is a = op(b, c, d).
#define LIMN_OPCODES                                                                                             \
  LIMN_BRANCH_OPCODES(LIMN_BRANCH_OPCODE) LIMN_JUMP_OPCODES(LIMN_OPCODE) LIMN_PLAIN_OPCODES(LIMN_OPCODE)         \
  LIMN_SCALAR_OPS(LIMN_SCALAR_OPCODES)
#define LIMN_BRANCH_OPCODE(name, ...) LIMN_OPCODE(name)
#define LIMN_SCALAR_OPCODES(name, spelling, operands, kinds, ...) LIMN_FOR_##kinds(LIMN_SCALAR_OPCODE, name)
#define LIMN_SCALAR_OPCODE(kind, name) LIMN_OPCODE(name##_##kind)
// clang-format on

namespace limn {

enum class Opcode : uint16_t {
#define LIMN_OPCODE(name) name,
  LIMN_OPCODES
#undef LIMN_OPCODE
};

/// `enter` copies constants so many at a time, and its frame has room for the excess.
inline constexpr uint32_t constants_per_step = 4;
/// How many opcodes `LIMN_SIZED_OPCODES` declares.
inline constexpr uint32_t access_sizes = 5;

/// For opcodes that the tables above declare in a row.
constexpr Opcode operator+(Opcode first, uint32_t steps) {
  return static_cast<Opcode>(static_cast<uint32_t>(first) + steps);
}

constexpr bool is_branch(Opcode op) { return op < Opcode::jump; }
constexpr bool has_target(Opcode op) { return op <= Opcode::count_through_i32; }
constexpr bool is_access(Opcode op) { return op >= Opcode::load_static_1 && op <= Opcode::store_pointer_many; }
/// The branch that is taken just when this one is not.
constexpr Opcode opposite(Opcode branch) { return static_cast<Opcode>(static_cast<uint32_t>(branch) ^ 1U); }

}  // namespace limn
