#pragma once

#include <chrono>
#include <optional>
#include <utility>

#include "base/fail.hpp"
#include "vm/machine.hpp"

namespace limn::vm {

/// One run of a machine: all that the interpreter leaves out of its loop, because it is slow or rare.
/// A function that returns false or null has suspended the call or recorded an error, and `leave` must follow.
class Runtime {
 public:
  /// Jumps and calls between two looks at the clock.
  static constexpr int64_t full_tank = 1 << 15;

  static constexpr std::string_view not_yet_id = "not-yet";

  Runtime(Machine& machine, bool may_suspend);

  Word* first_frame() const { return memory + machine_.program().bytecode.static_words(); }

  /// Makes room for one more call, with a frame of `words`. Both stacks may move, and the arguments with them.
  [[gnu::cold]] bool grow_stacks(Word*& frame, const Instruction**& next_call, uint32_t words);
  /// Fails if the call is interrupted or out of time.
  [[gnu::cold]] bool may_go_on();
  /// Runs an instruction that makes or grows an object, moves a block or calls a primitive.
  bool perform(const Instruction& instruction, Word* frame, const Instruction* const* next_call);
  /// `node_moved` costs less than a call of the host does, so its calls wait here until anything else is performed or
  /// the run ends. False if there is no room, and then `perform` takes it.
  bool put_off_move(Ref node) {
    if (move_count_ + 1 == moves_.size()) return false;
    moves_[move_count_++] = node;
    return true;
  }
  bool pass_on_moves();
  /// The fuel that `perform` has used since this was last asked.
  int64_t take_work() { return std::exchange(work_, 0); }

  [[gnu::always_inline]] bool site(const Instruction& instruction, Word* frame, const Instruction* const* next_call) {
    note_position(instruction, next_call);
    set_top(frame + instruction.d);
    return succeeded(machine_.host_.site(instruction.b, frame));
  }

  [[gnu::cold]] void fail_index(const Instruction& instruction, Word index, size_t length);
  /// For an instruction that found its list `d` missing or too short.
  [[gnu::cold]] void fail_list(const Instruction& instruction, const Word* frame);
  /// Notes where a suspended call is to go on, or gives the error its place.
  [[gnu::cold]] void leave(const Instruction* current, const Word* frame, const Instruction* const* next_call);
  Failure take_error() { return Failure(std::move(*error_)); }

  Heap& heap;
  const Instruction* const code;
  Word* memory = nullptr;
  const Word* memory_end = nullptr;
  const Instruction** calls = nullptr;
  const Instruction** calls_end = nullptr;

 private:
  using Clock = std::chrono::steady_clock;

  void find_stacks();
  void locate(const Instruction* current, const Instruction* const* next_call);
  void note_position(const Instruction& instruction, const Instruction* const* next_call) {
    machine_.serving_.next = &instruction;
    machine_.serving_.depth = static_cast<uint32_t>(next_call - calls);
  }
  void set_top(const Word* top) { machine_.stack_top_ = static_cast<uint32_t>(top - memory); }
  bool timed() const { return machine_.time_limit_.count() > 0; }
  bool interrupted() const { return machine_.interrupt_ != nullptr && machine_.interrupt_->load(); }
  [[gnu::always_inline]] bool succeeded(Result<>&& result) { return result || stop(std::move(result.error())); }
  [[gnu::cold]] bool stop(Diagnostic&& error);
  bool stop(Failure&& failure) { return stop(std::move(failure.value())); }
  bool fail_none();
  bool fail_shrunk();

  Word* follow(const Word* pointer, uint32_t words);
  bool make_room(size_t bytes);
  template <class Buffer>
  bool reserve(Buffer& buffer, size_t size);
  bool push(Ref list, std::span<const Word> element);
  bool resize(Ref list, int64_t length, uint32_t stride);
  std::string* grow(Ref string, size_t added);
  bool append(Ref string, Ref tail);
  template <class T>
  bool append_number(Ref string, T value);
  bool call_primitive(Primitive primitive, const Word* arguments, Word* result);
  bool call_host(Primitive primitive, const Word* arguments, Word* result);

  Machine& machine_;
  bool may_suspend_;
  Clock::time_point started_;  ///< Moved on by the time that the host takes.
  int64_t work_ = 0;
  std::optional<Diagnostic> error_;
  size_t move_count_ = 0;
  std::array<Ref, 128> moves_;
};

}  // namespace limn::vm
