#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/fail.hpp"
#include "blueprint/primitives.hpp"
#include "blueprint/program.hpp"
#include "limn/result.hpp"
#include "vm/heap.hpp"

namespace limn::vm {

class Machine;

/// The runtime that a program acts on. An error stops the program; if it has no place, the machine gives it the place
/// in the user's code. References among the arguments may be none, when a variable was never given a value.
class Host {
 public:
  virtual Result<> call(Primitive primitive, const Word* arguments, Word* result) = 0;
  /// The program has reached `Bytecode::site_calls[call]`, whose registers are in `frame`.
  virtual Result<> site(uint32_t call, const Word* frame) = 0;
  /// `kernel_fork` has answered true. The machine waits here while copies of it run, and then gets the answer false.
  virtual Result<> fork(const Machine& /*original*/) { return {}; }

 protected:
  ~Host() = default;
};

/// A primitive's answer if it has done nothing, and is to be called again when the machine resumes.
Failure not_yet();

/// One version of a program with its variables, which start as zero. It runs one call at a time.
class Machine final : Roots {
 public:
  static constexpr uint32_t max_call_depth = 10000;
  static constexpr uint32_t max_stack_words = 1U << 24U;

  Machine(std::shared_ptr<const Program> program, Heap& heap, Host& host);
  /// One that is only for `run_as_copy`.
  Machine(Heap& heap, Host& host);
  ~Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  const Program& program() const { return *program_; }

  /// Runs a function to its end. After an error, variables keep what was assigned before it. If the program has
  /// `features`, the host may also call this while it serves a primitive, and garbage may then be collected.
  Result<> call(FunctionIndex function, std::span<const Word> arguments = {}, std::span<Word> result = {});

  /// As `call`, for a function that takes and gives nothing, but it may be left suspended. Either abandons a call that
  /// is suspended.
  Result<> start(FunctionIndex function);
  bool suspended() const { return suspension_.has_value(); }
  /// Goes on with the suspended call, which has the time limit anew.
  Result<> resume();

  /// Goes on from where `original` forked, until a primitive is `not_yet`. Unless it runs `alone` it shares the heap
  /// with other threads, so its code must make no objects. The strings that it builds are its own, and not the heap's.
  Result<> run_as_copy(const Machine& original, bool alone);
  /// One of the heap's, or of its own.
  std::string_view string(Ref ref) const { return is_own(ref) ? own_strings_[ref - first_own] : heap_.string(ref); }

  // While the host serves a primitive or a site:
  /// A hash of the calls that led to it.
  uint64_t call_path() const;
  /// The nearest of them that is in the user's code.
  Span caller() const;

  /// Good until code runs again.
  std::span<Word> variable(const Variable& variable) { return {&memory_[variable.address], variable.words}; }
  void set_environment(const Environment& environment);

  /// A call that runs its own code for longer ends with the error `time-limit`. Zero, the default, means no limit.
  void set_time_limit(std::chrono::duration<double> limit) { time_limit_ = limit; }
  /// While `*flag` is true, a call that keeps running ends with the error `interrupted`. Any thread or signal handler
  /// may set the flag; the machine only reads it. It outlives the machine, or is null.
  void set_interrupt_flag(const std::atomic<bool>* flag) { interrupt_ = flag; }

 private:
  friend class Runtime;

  /// With the stacks, all that a call needs to go on.
  struct Position {
    const Instruction* next;
    uint32_t frame;  ///< From the first frame, in words.
    uint32_t depth;
  };

  /// Above all that the heap gives.
  static constexpr Ref first_own = 0xFF800001;
  static bool is_own(Ref ref) { return ref >= first_own; }

  Ref make_own_string();
  Position enter(FunctionIndex function);
  Result<> call_within(FunctionIndex function, std::span<const Word> arguments, std::span<Word> result);
  Result<> call_at(Position top, FunctionIndex function, std::span<const Word> arguments, std::span<Word> result);
  Result<> run(Position from, bool may_suspend);
  void visit_roots(FunctionRef<void(std::span<const Word>)> visit) const override;

  std::shared_ptr<const Program> program_;
  Heap& heap_;
  Host& host_;
  std::vector<Word> memory_;
  std::vector<const Instruction*> calls_;  ///< Room for the calls that have not returned.
  uint32_t stack_top_;                     ///< Roots end here. It is kept up to date only where the heap may collect.
  std::array<Instruction, 2> start_{};     ///< Calls the function, then halts.
  Position serving_{};                     ///< The last primitive or site, without its frame.
  std::optional<Position> suspension_;
  std::optional<Position> fork_;  ///< Just past the `kernel_fork`.
  bool running_ = false;
  bool collects_ = true;
  bool is_copy_ = false;
  std::vector<std::string> own_strings_;
  std::chrono::duration<double> time_limit_{};
  const std::atomic<bool>* interrupt_ = nullptr;
};

}  // namespace limn::vm
