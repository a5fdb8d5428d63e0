#include "vm/interpreter.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/check.hpp"
#include "blueprint/opcodes.hpp"
#include "blueprint/primitive_table.hpp"

namespace limn::vm {
namespace {

using namespace scalar::storage;

/// The value that starts at a register.
template <class T>
[[gnu::always_inline]] inline T as(const Word& first) {
  T value;
  std::memcpy(&value, &first, sizeof value);
  return value;
}

template <class T>
[[gnu::always_inline]] inline void put(Word& first, T value) {
  std::memcpy(&first, &value, sizeof value);
}

template <size_t Count>
using Lanes = std::make_index_sequence<Count>;

/// Word by word: a wide load of registers that were just written one at a time would stall. The ranges may overlap.
template <size_t... Lane>
[[gnu::always_inline]] inline void copy_lanes(Word* to, const Word* from, std::index_sequence<Lane...> /*lanes*/) {
  const std::array words{from[Lane]...};
  ((to[Lane] = words[Lane]), ...);
}

/// The ranges may overlap. `count` is at least 1.
[[gnu::always_inline]] inline void copy_words(Word* to, const Word* from, size_t count) {
  if (count <= 4) {
    // These four positions cover any count up to four, with no branch to mispredict.
    const size_t last = count - 1;
    const Word w0 = from[0], w1 = from[last / 2], w2 = from[count / 2], w3 = from[last];
    to[0] = w0;
    to[last / 2] = w1;
    to[count / 2] = w2;
    to[last] = w3;
  } else if (count <= 8) {
    const Word w0 = from[0], w1 = from[1], w2 = from[2], w3 = from[3];
    copy_lanes(to + count - 4, from + count - 4, Lanes<4>());
    to[0] = w0;
    to[1] = w1;
    to[2] = w2;
    to[3] = w3;
  } else {
    std::memmove(to, from, count * sizeof(Word));
  }
}

/// Stores `value(lane)` for each lane, once all are computed.
template <class Value, size_t... Lane>
[[gnu::always_inline]] inline void lanewise(Word* to, Value value, std::index_sequence<Lane...> /*lanes*/) {
  const std::array results{value(Lane)...};
  ((to[Lane] = std::bit_cast<Word>(results[Lane])), ...);
}

template <size_t... Lane>
[[gnu::always_inline]] inline f32 dot(const Word* left, const Word* right, std::index_sequence<Lane...> /*lanes*/) {
  return (... + (as<f32>(left[Lane]) * as<f32>(right[Lane])));
}

}  // namespace

// Every handler ends in a dispatch of its own, which the processor predicts far better than one shared switch.
// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#define A frame[pc->a]
#define B frame[pc->b]
#define C frame[pc->c]
#define D frame[pc->d]
#define DISPATCH() goto* handlers[static_cast<size_t>(pc->op)]
#define NEXT() goto* handlers[static_cast<size_t>((++pc)->op)]
#define REQUIRE(condition, failure) if (!(condition)) [[unlikely]] goto failure
#define JUMP() REQUIRE(--fuel >= 0, refuel); pc += static_cast<int32_t>(pc->c); DISPATCH()
#define COMPUTE(name, value) name: put(A, value); NEXT();

#define SCALAR(kind, name, operands)                                                                         \
  COMPUTE(name##_##kind, scalar::op::name<kind>(as<kind>(B), operands > 1 ? as<kind>(C) : 0, operands > 2 ? as<kind>(D) : 0))
#define SCALARS(name, spelling, operands, kinds, ...) LIMN_FOR_##kinds(SCALAR, name, operands)

// `value` is that of the lane `i`.
#define LANE(operand, i) as<f32>((&operand)[i])
#define VECTOR(name, width, value)                                                                           \
  name##_vec##width: lanewise(&A, [=](size_t i) { return value; }, Lanes<width>()); NEXT();
#define VECTORS(name, value) VECTOR(name, 2, value) VECTOR(name, 3, value) VECTOR(name, 4, value)
#define VECTOR_OPERATOR(name, op) VECTORS(name, LANE(B, i) op LANE(C, i)) VECTORS(name##_number, LANE(B, i) op LANE(C, 0))

#define BRANCH(name, kind, condition)                                                                        \
  name: if ([[maybe_unused]] const kind a = as<kind>(A), b = as<kind>(B); condition) { JUMP(); } NEXT();
#define COUNT(name, kind, below) name: if (const Word next = A += D; as<kind>(next) below as<kind>(B)) { JUMP(); } NEXT();

// `FIND(words)` leaves the address in `at`.
#define SIZED(name, FIND, to, from)                                                                          \
  name##_1:    { FIND(1);         *to = *from; }                      NEXT();                                \
  name##_2:    { FIND(2);         copy_lanes(to, from, Lanes<2>()); } NEXT();                                \
  name##_3:    { FIND(3);         copy_lanes(to, from, Lanes<3>()); } NEXT();                                \
  name##_4:    { FIND(4);         copy_lanes(to, from, Lanes<4>()); } NEXT();                                \
  name##_many: { FIND(pc->words); copy_words(to, from, pc->words); }  NEXT();
#define ACCESS(space, FIND) SIZED(load_##space, FIND, &A, at) SIZED(store_##space, FIND, at, &A)
#define STEPS (size_t{C} * pc->stride)
#define IN_STATIC(words) at = memory + pc->b
#define IN_MEMORY(words) REQUIRE(C < pc->d, bad_index); at = memory + pc->b + STEPS
#define IN_FRAME(words)  REQUIRE(C < pc->d, bad_index); at = frame + pc->b + STEPS
#define IN_LIST(words)                                                                                       \
  REQUIRE(D != 0 && pc->b + STEPS + words <= heap.list(D).size(), bad_list); at = heap.list(D).data() + pc->b + STEPS
#define IN_EITHER(words) if (D == 0) { at = memory + pc->b + C; } else { IN_LIST(words); }

bool interpret(Runtime& runtime, const Instruction* pc, uint32_t frame_offset, uint32_t depth) {
#define LIMN_OPCODE(name) &&name,
  static const void* const handlers[] = {LIMN_OPCODES};
#undef LIMN_OPCODE

  Heap& heap = runtime.heap;
  const Instruction** next_call = runtime.calls + depth;
  Word* memory = runtime.memory;
  Word* frame = runtime.first_frame() + frame_offset;
  Word* at = nullptr;
  int64_t fuel = Runtime::full_tank;
  DISPATCH();

  LIMN_SCALAR_OPS(SCALARS)
  VECTOR_OPERATOR(add, +)
  VECTOR_OPERATOR(subtract, -)
  VECTOR_OPERATOR(multiply, *)
  VECTOR_OPERATOR(divide, /)
  VECTORS(plus_scaled, LANE(D, i) + LANE(B, i) * LANE(C, 0))
  VECTORS(minus_scaled, LANE(D, i) - LANE(B, i) * LANE(C, 0))
  COMPUTE(dot_vec2, dot(&B, &C, Lanes<2>()))
  COMPUTE(dot_vec3, dot(&B, &C, Lanes<3>()))
  COMPUTE(dot_vec4, dot(&B, &C, Lanes<4>()))
  COMPUTE(minus_product_f32, as<f32>(D) - as<f32>(B) * as<f32>(C))
  COMPUTE(product_minus_f32, as<f32>(B) * as<f32>(C) - as<f32>(D))
  COMPUTE(plus_product_word, D + B * C)
  COMPUTE(select, D != 0 ? C : B)
  COMPUTE(i32_to_f32, static_cast<f32>(as<i32>(B)))
  COMPUTE(u32_to_f32, static_cast<f32>(B))
  COMPUTE(f32_to_i32, scalar::to_integer<i32>(as<f32>(B)))
  COMPUTE(f32_to_u32, scalar::to_integer<u32>(as<f32>(B)))
  COMPUTE(i32_to_f64, static_cast<f64>(as<i32>(B)))
  COMPUTE(u32_to_f64, static_cast<f64>(B))
  COMPUTE(f64_to_i32, scalar::to_integer<i32>(as<f64>(B)))
  COMPUTE(f64_to_u32, scalar::to_integer<u32>(as<f64>(B)))
  COMPUTE(f32_to_f64, static_cast<f64>(as<f32>(B)))
  COMPUTE(f64_to_f32, static_cast<f32>(as<f64>(B)))
  COMPUTE(f64_to_f16, static_cast<f32>(scalar::to_half(as<f64>(B))))

  COMPUTE(set, pc->b)
  COMPUTE(move, B)
  move_pair: A = B; C = D; NEXT();
  move_many: copy_words(&A, &B, pc->words); NEXT();

  ACCESS(static, IN_STATIC)
  ACCESS(memory, IN_MEMORY)
  ACCESS(frame, IN_FRAME)
  ACCESS(list, IN_LIST)
  ACCESS(pointer, IN_EITHER)
  COMPUTE(offset, pc->b + C)
  COMPUTE(frame_address, static_cast<Word>(frame - memory) + pc->b + C)
  index:           REQUIRE(C < pc->d, bad_index);                            A = C * pc->stride; NEXT();
  list_index:      REQUIRE(D != 0 && STEPS < heap.list(D).size(), bad_list); A = C * pc->stride; NEXT();
  list_length:     REQUIRE(D != 0, bad_list); A = static_cast<Word>(heap.list(D).size()) / pc->b; NEXT();
  check_reference: REQUIRE(D != 0, bad_list);                                                     NEXT();

  LIMN_BRANCH_OPCODES(BRANCH)
  COUNT(count_i32, i32, <)
  COUNT(count_u32, u32, <)
  COUNT(count_through_i32, i32, <=)
  jump: JUMP();
  // clang-format on

list_push:
  if (pc->c == 1 && A != 0 && heap.list(A).size() != heap.list(A).capacity()) {
    heap.list(A).push_back(B);
    NEXT();
  }
copy:
clear:
list_new:
list_of_references_new:
list_resize:
perform:
  REQUIRE(runtime.perform(*pc, frame, next_call), failed);
  fuel -= runtime.take_work();
  NEXT();

primitive:
  if (static_cast<Primitive>(pc->b) != Primitive::node_moved || !runtime.put_off_move(C)) goto perform;
  NEXT();

site:
  REQUIRE(runtime.site(*pc, frame, next_call), failed);
  NEXT();

call: {
  const Instruction* const callee = runtime.code + pc->b;
  REQUIRE(--fuel >= 0, refuel);
  REQUIRE(next_call != runtime.calls_end && pc->a + callee->d <= static_cast<size_t>(runtime.memory_end - frame),
          grow_stacks);
  *next_call++ = pc;
  frame += pc->a;
  pc = callee;
  Word* const constants = &A;
  const Word* const table = memory + pc->b;
  for (size_t done = 0, count = pc->c; done < count; done += constants_per_step) {
    std::memmove(constants + done, table + done, constants_per_step * sizeof(Word));
  }
  NEXT();
}
enter:
  LIMN_UNREACHABLE();
move_and_leave:
  A = B;
leave:
  pc = *--next_call;
  frame -= pc->a;
  NEXT();
halt:
  return true;

grow_stacks: {
  // Copies, so that the originals can stay in the processor's registers.
  Word* moved_frame = frame;
  const Instruction** moved_call = next_call;
  REQUIRE(runtime.grow_stacks(moved_frame, moved_call, pc->a + runtime.code[pc->b].d), failed);
  frame = moved_frame;
  next_call = moved_call;
  memory = runtime.memory;
  goto call;
}
refuel:
  REQUIRE(runtime.may_go_on(), failed);
  fuel = Runtime::full_tank;
  if (has_target(pc->op)) pc += static_cast<int32_t>(pc->c);
  DISPATCH();

bad_index:
  runtime.fail_index(*pc, C, pc->d);
  goto failed;
bad_list:
  runtime.fail_list(*pc, frame);
failed:
  runtime.leave(pc, frame, next_call);
  return false;
}
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace limn::vm
