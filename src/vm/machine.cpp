#include "vm/machine.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "base/check.hpp"
#include "base/hash.hpp"
#include "blueprint/opcodes.hpp"
#include "vm/interpreter.hpp"

namespace limn::vm {

Failure not_yet() { return Failure(Diagnostic{.id = Runtime::not_yet_id}); }

Machine::Machine(std::shared_ptr<const Program> program, Heap& heap, Host& host)
    : program_(std::move(program)), heap_(heap), host_(host), stack_top_(program_->bytecode.static_words()) {
  constexpr uint32_t first_stack_words = 1024;
  constexpr uint32_t first_call_depth = 32;
  const Bytecode& bytecode = program_->bytecode;
  if (program_->features) {  // Only addresses, until the stacks grow into them.
    memory_.reserve(stack_top_ + max_stack_words);
    calls_.reserve(max_call_depth);
  }
  memory_.resize(stack_top_ + first_stack_words);
  calls_.resize(first_call_depth);
  std::ranges::copy(bytecode.tables, memory_.begin() + bytecode.tables_address);
  for (const StringConstant& string : bytecode.strings) memory_[string.address] = heap_.make_string(string.text);
  heap_.add_roots(*this);
}

Machine::Machine(Heap& heap, Host& host) : heap_(heap), host_(host), stack_top_(0), is_copy_(true) {
  heap_.add_roots(*this);
}

Machine::~Machine() { heap_.remove_roots(*this); }

Result<> Machine::call(FunctionIndex function, std::span<const Word> arguments, std::span<Word> result) {
  return running_ ? call_within(function, arguments, result) : call_at({}, function, arguments, result);
}

/// Runs above the call that is under way, whose pointers stay good because the stacks cannot move.
Result<> Machine::call_within(FunctionIndex function, std::span<const Word> arguments, std::span<Word> result) {
  LIMN_CHECK(program_->features != nullptr);
  const Position top{nullptr, stack_top_ - program_->bytecode.static_words(), serving_.depth};
  if (top.frame + program_->bytecode.functions[function].result_words + arguments.size() > max_stack_words)
    return fail("stack-overflow", "local values leave no room for this call");
  const std::tuple outer{start_, serving_, stack_top_};
  Result<> ran = call_at(top, function, arguments, result);
  std::tie(start_, serving_, stack_top_) = outer;
  running_ = true;
  return ran;
}

Result<> Machine::call_at(Position top, FunctionIndex function, std::span<const Word> arguments,
                          std::span<Word> result) {
  const FunctionCode& callee = program_->bytecode.functions[function];
  LIMN_CHECK(arguments.size() == callee.parameter_words && result.size() <= callee.result_words);
  const uint32_t base = program_->bytecode.static_words() + top.frame;
  const size_t first_argument = base + callee.result_words;
  memory_.resize(std::max(memory_.size(), first_argument + arguments.size()));
  std::ranges::copy(arguments, memory_.data() + first_argument);
  top.next = enter(function).next;
  LIMN_TRY(run(top, false));
  std::copy_n(memory_.data() + base, result.size(), result.begin());
  return {};
}

Result<> Machine::start(FunctionIndex function) {
  LIMN_CHECK(program_->bytecode.functions[function].parameter_words == 0);
  return run(enter(function), true);
}

uint64_t Machine::call_path() const {
  uint64_t path = reinterpret_cast<uintptr_t>(serving_.next);
  for (const Instruction* call : std::span(calls_).first(serving_.depth))
    path = hash_mix(path, reinterpret_cast<uintptr_t>(call));
  return path;
}

Span Machine::caller() const {
  const Bytecode& bytecode = program_->bytecode;
  const auto span_of = [&](const Instruction* at) {
    return bytecode.spans[at == start_.data() ? at->b : at - bytecode.code.data()];
  };
  Span span = span_of(serving_.next);
  for (uint32_t depth = serving_.depth; !bytecode.sources.in_user_code(span) && depth > 0;)
    span = span_of(calls_[--depth]);
  return bytecode.sources.in_user_code(span) ? span : span_of(serving_.next);
}

Result<> Machine::resume() {
  LIMN_CHECK(suspension_.has_value());
  return run(*suspension_, true);
}

Machine::Position Machine::enter(FunctionIndex function) {
  start_ = {{{.op = Opcode::call, .b = program_->bytecode.functions[function].entry}, {.op = Opcode::halt}}};
  return {start_.data(), 0, 0};
}

Result<> Machine::run(Position from, bool may_suspend) {
  suspension_.reset();
  running_ = true;
  Runtime runtime(*this, may_suspend);
  bool finished = interpret(runtime, from.next, from.frame, from.depth);
  Result<> copies;
  while (fork_) {
    copies = host_.fork(*this);
    from = *std::exchange(fork_, std::nullopt);
    if (!copies) break;
    runtime.first_frame()[from.frame + from.next[-1].a] = 0;
    finished = interpret(runtime, from.next, from.frame, from.depth);
  }
  finished &= runtime.pass_on_moves();
  running_ = false;
  if (suspension_) return {};
  stack_top_ = program_->bytecode.static_words();
  return finished || !copies ? std::move(copies) : runtime.take_error();
}

Result<> Machine::run_as_copy(const Machine& original, bool alone) {
  program_ = original.program_;
  memory_ = original.memory_;
  calls_ = original.calls_;
  start_ = original.start_;
  calls_[0] = start_.data();
  time_limit_ = original.time_limit_;
  interrupt_ = original.interrupt_;
  collects_ = alone;
  Result<> ran = run(*original.fork_, true);
  program_.reset();
  return ran;
}

/// A kernel can keep a string nowhere but on the stack, and has few at a time.
Ref Machine::make_own_string() {
  const auto stack = std::span(memory_).first(stack_top_).subspan(program_->bytecode.static_words());
  Ref ref = first_own;
  while (std::ranges::find(stack, ref) != stack.end()) ++ref;
  own_strings_.resize(std::max<size_t>(own_strings_.size(), ref - first_own + 1));
  own_strings_[ref - first_own].clear();
  return ref;
}

void Machine::set_environment(const Environment& environment) {
  std::memcpy(memory_.data(), &environment, sizeof environment);
}

void Machine::visit_roots(FunctionRef<void(std::span<const Word>)> visit) const {
  if (!program_) return;
  const std::span<const Word> memory = memory_;
  const Bytecode& bytecode = program_->bytecode;
  for (const Variable& variable : program_->variables) {
    if (variable.holds_references) visit(memory.subspan(variable.address, variable.words));
  }
  for (const StringConstant& string : bytecode.strings) visit(memory.subspan(string.address, 1));
  visit(memory.first(stack_top_).subspan(bytecode.static_words()));
}

}  // namespace limn::vm
