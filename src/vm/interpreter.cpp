#include "vm/interpreter.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <functional>

#include "base/check.hpp"
#include "blueprint/opcodes.hpp"

namespace limn::vm {
namespace {

using namespace scalar::storage;

template <class T>
T as(Word word) {
  return std::bit_cast<T>(word);
}

/// The ranges may overlap. `count` is at least 1.
[[gnu::always_inline]] inline void copy_words(Word* to, const Word* from, size_t count) {
  if (count > 4) {
    std::memmove(to, from, count * sizeof(Word));
    return;
  }
  // These four positions cover any count up to four, with no branch to mispredict.
  const size_t last = count - 1;
  const Word w0 = from[0], w1 = from[last / 2], w2 = from[count / 2], w3 = from[last];
  to[0] = w0;
  to[last / 2] = w1;
  to[count / 2] = w2;
  to[last] = w3;
}

/// `Step` is 0 if `right` is one number for all lanes.
template <class Operation, size_t Step, size_t... Lane>
[[gnu::always_inline]] inline void lanewise(Word* to, const Word* left, const Word* right,
                                            std::index_sequence<Lane...> /*lanes*/) {
  const std::array results{Operation()(as<f32>(left[Lane]), as<f32>(right[Lane * Step]))...};
  ((to[Lane] = std::bit_cast<Word>(results[Lane])), ...);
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
#define COMPUTE(name, value) name: A = std::bit_cast<Word>(value); NEXT();

#define SCALAR(kind, name, operands)                                                                         \
  COMPUTE(name##_##kind, scalar::op::name<kind>(as<kind>(B), operands > 1 ? as<kind>(C) : 0, operands > 2 ? as<kind>(D) : 0))
#define SCALARS(name, spelling, operands, kinds, ...) LIMN_FOR_##kinds(SCALAR, name, operands)

#define VECTOR(name, width, Operation, step)                                                                 \
  name##_vec##width: lanewise<Operation, step>(&A, &B, &C, std::make_index_sequence<width>()); NEXT();
#define VECTORS(name, ...) VECTOR(name, 2, __VA_ARGS__) VECTOR(name, 3, __VA_ARGS__) VECTOR(name, 4, __VA_ARGS__)

#define BRANCH(name, kind, condition)                                                                        \
  name: if ([[maybe_unused]] const kind a = as<kind>(A), b = as<kind>(B); condition) { JUMP(); } NEXT();
#define COUNT(name, kind, below) name: if (const Word next = A += D; as<kind>(next) below as<kind>(B)) { JUMP(); } NEXT();

// `FIND(words)` leaves the address in `at`.
#define ACCESS(space, FIND)                                                                                  \
  load_##space:       { FIND(1);         A = *at; }                       NEXT();                            \
  load_many_##space:  { FIND(pc->words); copy_words(&A, at, pc->words); } NEXT();                            \
  store_##space:      { FIND(1);         *at = A; }                       NEXT();                            \
  store_many_##space: { FIND(pc->words); copy_words(at, &A, pc->words); } NEXT();
#define IN_STATIC(words) at = memory + pc->b
#define IN_MEMORY(words) REQUIRE(C < pc->d, bad_index); at = memory + pc->b + C
#define IN_FRAME(words)  REQUIRE(C < pc->d, bad_index); at = frame + pc->b + C
#define IN_LIST(words)                                                                                       \
  REQUIRE(D != 0 && size_t{pc->b} + C + words <= heap.list(D).size(), bad_list); at = heap.list(D).data() + pc->b + C
#define IN_EITHER(words) if (D == 0) { at = memory + pc->b + C; } else { IN_LIST(words); }

bool interpret(Runtime& runtime) {
#define LIMN_OPCODE(name) &&name,
  static const void* const handlers[] = {LIMN_OPCODES};
#undef LIMN_OPCODE

  Heap& heap = runtime.heap;
  const Instruction* pc = runtime.start();
  const Instruction** next_call = runtime.calls;
  Word* memory = runtime.memory;
  Word* frame = runtime.first_frame();
  Word* at = nullptr;
  int64_t fuel = Runtime::full_tank;
  DISPATCH();

  LIMN_SCALAR_OPS(SCALARS)
  VECTORS(add, std::plus<>, 1)
  VECTORS(subtract, std::minus<>, 1)
  VECTORS(multiply, std::multiplies<>, 1)
  VECTORS(scale, std::multiplies<>, 0)
  COMPUTE(select, D != 0 ? C : B)
  COMPUTE(i32_to_f32, static_cast<f32>(as<i32>(B)))
  COMPUTE(u32_to_f32, static_cast<f32>(B))
  COMPUTE(f32_to_i32, scalar::to_integer<i32>(as<f32>(B)))
  COMPUTE(f32_to_u32, scalar::to_integer<u32>(as<f32>(B)))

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
  index:           REQUIRE(C < pc->d, bad_index);                                        A = C * pc->b; NEXT();
  list_index:      REQUIRE(D != 0 && size_t{C} * pc->b < heap.list(D).size(), bad_list); A = C * pc->b; NEXT();
  list_length:     REQUIRE(D != 0, bad_list); A = static_cast<Word>(heap.list(D).size()) / pc->b;       NEXT();
  check_reference: REQUIRE(D != 0, bad_list);                                                           NEXT();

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
primitive:
  REQUIRE(runtime.perform(*pc, frame), failed);
  fuel -= runtime.take_work();
  NEXT();

site:
  REQUIRE(runtime.site(*pc, frame), failed);
  NEXT();

call: {
  const Instruction* const callee = runtime.code + pc->b;
  REQUIRE(--fuel >= 0, refuel);
  REQUIRE(next_call != runtime.calls_end && pc->a + callee->d <= runtime.memory_end - frame, grow_stacks);
  *next_call++ = pc;
  frame += pc->a;
  pc = callee;
  if (pc->c != 0) copy_words(&A, memory + pc->b, pc->c);
  NEXT();
}
enter:
  LIMN_UNREACHABLE();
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
  runtime.locate(pc, next_call);
  return false;
}
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace limn::vm
