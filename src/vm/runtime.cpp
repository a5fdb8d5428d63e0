#include "vm/runtime.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/check.hpp"
#include "base/utf8.hpp"
#include "blueprint/opcodes.hpp"
#include "blueprint/primitive_table.hpp"

namespace limn::vm {
namespace {

/// One unit of fuel pays for touching about this much memory.
constexpr size_t bytes_per_fuel = 32;

int64_t index_value(IndexKind kind, Word index) {
  return kind == IndexKind::i32 ? int64_t{static_cast<int32_t>(index)} : int64_t{index};
}

/// The number with the fewest decimal digits that rounds to this f16.
double shortest_half(Word bits) {
  const double half = std::bit_cast<float>(bits);
  if (half == 0 || !std::isfinite(half)) return half;
  for (int place = static_cast<int>(std::floor(std::log10(std::abs(half))));; --place) {
    const double unit = std::pow(10.0, std::abs(place));
    const double units = place < 0 ? half * unit : half / unit;
    const double nearest = std::nearbyint(units);
    // At a power of two the gap below is the narrower, so the farther neighbour may fit where the nearer does not.
    for (const double digits : {nearest, nearest + (units > nearest ? 1 : -1)}) {
      const double number = place < 0 ? digits / unit : digits * unit;
      if (scalar::to_half(number) == half) return number;
    }
  }
}

}  // namespace

Runtime::Runtime(Machine& machine, bool may_suspend)
    : heap(machine.heap_), code(machine.program().bytecode.code.data()), machine_(machine), may_suspend_(may_suspend) {
  find_stacks();
  if (timed()) started_ = Clock::now();
}

void Runtime::find_stacks() {
  memory = machine_.memory_.data();
  memory_end = memory + machine_.memory_.size();
  calls = machine_.calls_.data();
  calls_end = calls + machine_.calls_.size();
}

bool Runtime::grow_stacks(Word*& frame, const Instruction**& next_call, uint32_t words) {
  const size_t depth = next_call - calls;
  const size_t base = first_frame() - memory;
  const size_t used = frame - first_frame();
  if (depth >= Machine::max_call_depth) {
    return stop(fail("stack-overflow", "calls are nested more than {} deep; check that the recursion ends",
                     Machine::max_call_depth));
  }
  if (used + words > Machine::max_stack_words) {
    return stop(fail("stack-overflow", "local values need more than {} MiB; keep large arrays in a list instead",
                     Machine::max_stack_words * sizeof(Word) >> 20U));
  }
  if (next_call == calls_end) machine_.calls_.resize(std::min<size_t>(depth * 2, Machine::max_call_depth));
  machine_.memory_.resize(std::max(machine_.memory_.size(), base + std::bit_ceil(used + words)));
  find_stacks();
  frame = first_frame() + used;
  next_call = calls + depth;
  return true;
}

bool Runtime::may_go_on() {
  if (interrupted()) return stop(fail("interrupted", "the program was interrupted here"));
  if (!timed() || Clock::now() - started_ <= machine_.time_limit_) return true;
  return stop(fail("time-limit", "the program ran for more than {} s without returning; check that this code ends",
                   machine_.time_limit_.count()));
}

bool Runtime::stop(Diagnostic&& error) {
  error_ = std::move(error);
  return false;
}

bool Runtime::fail_none() {
  return stop(fail("none-reference", "this list or reference was never given a value; assign one before using it"));
}

bool Runtime::fail_shrunk() {
  return stop(fail("out-of-range", "the list has become too short for the element that this points to"));
}

void Runtime::fail_index(const Instruction& instruction, Word index, size_t length) {
  stop(fail("out-of-range", "index {} is out of range for a length of {}", index_value(instruction.index, index),
            length));
}

void Runtime::fail_list(const Instruction& instruction, const Word* frame) {
  const Ref list = frame[instruction.d];
  if (list == 0) {
    fail_none();
  } else if (instruction.index == IndexKind::offset) {
    fail_shrunk();
  } else {
    fail_index(instruction, frame[instruction.c], heap.list(list).size() / instruction.stride);
  }
}

void Runtime::leave(const Instruction* current, const Word* frame, const Instruction* const* next_call) {
  const bool repeats = error_ && error_->id == not_yet_id;
  if (error_ && !repeats) return locate(current, next_call);
  const bool forks = !repeats && static_cast<Primitive>(current->b) == Primitive::kernel_fork;
  if (current->op == Opcode::primitive && (may_suspend_ || forks)) {
    (forks ? machine_.fork_ : machine_.suspension_) = {repeats ? current : current + 1,
                                                       static_cast<uint32_t>(frame - first_frame()),
                                                       static_cast<uint32_t>(next_call - calls)};
    return;
  }
  stop(fail("cannot-await", "only 'frame', 'setup' and initialisers can wait; 'gpu.sync()' works here"));
  locate(current, next_call);
}

void Runtime::locate(const Instruction* current, const Instruction* const* next_call) {
  if (error_->place.line != 0) return;
  note_position(*current, next_call);
  error_->place = machine_.program().bytecode.sources.place(machine_.caller());
}

Word* Runtime::follow(const Word* pointer, uint32_t words) {
  work_ += words * sizeof(Word) / bytes_per_fuel;
  if (pointer[0] == 0) return memory + pointer[1];
  std::vector<Word>& list = heap.list(pointer[0]);
  if (size_t{pointer[1]} + words <= list.size()) return list.data() + pointer[1];
  fail_shrunk();
  return nullptr;
}

bool Runtime::make_room(size_t bytes) {
  if (!heap.crowded() && heap.has_room(bytes)) return true;
  heap.collect();
  work_ += full_tank;
  if (heap.has_room(bytes)) return true;
  return stop(fail("out-of-memory", "the program holds more than {} objects or {} MiB of lists and strings; keep fewer",
                   Heap::max_objects, Heap::max_bytes >> 20U));
}

template <class Buffer>
bool Runtime::reserve(Buffer& buffer, size_t size) {
  if (size <= buffer.capacity()) return true;
  constexpr size_t unit = sizeof(typename Buffer::value_type);
  constexpr size_t limit = Heap::max_object_bytes / unit;
  if (size > limit) {
    return stop(fail("out-of-memory", "a list or a string cannot grow past {} MiB", Heap::max_object_bytes >> 20U));
  }
  const size_t capacity = std::clamp(buffer.capacity() * 2, size, limit);
  const size_t growth = (capacity - buffer.capacity()) * unit;
  if (!make_room(growth)) return false;
  buffer.reserve(capacity);
  heap.note_growth(growth);
  return true;
}

bool Runtime::push(Ref list, std::span<const Word> element) {
  if (list == 0) return fail_none();
  std::vector<Word>& words = heap.list(list);
  if (!reserve(words, words.size() + element.size())) return false;
  words.insert(words.end(), element.begin(), element.end());
  work_ += element.size_bytes() / bytes_per_fuel;
  return true;
}

bool Runtime::resize(Ref list, int64_t length, uint32_t stride) {
  if (list == 0) return fail_none();
  if (length < 0) return stop(fail("bad-argument", "a list cannot have a length of {}", length));
  std::vector<Word>& words = heap.list(list);
  const size_t size = static_cast<size_t>(length) * stride;
  if (!reserve(words, size)) return false;
  work_ += (size - std::min(size, words.size())) * sizeof(Word) / bytes_per_fuel;
  words.resize(size);
  return true;
}

std::string* Runtime::grow(Ref string, size_t added) {
  if (Machine::is_own(string)) return &machine_.own_strings_[string - Machine::first_own];
  std::string& buffer = heap.string_buffer(string);
  return reserve(buffer, buffer.size() + added) ? &buffer : nullptr;
}

bool Runtime::append(Ref string, Ref tail) {
  const size_t added = machine_.string(tail).size();
  std::string* const buffer = grow(string, added);
  if (buffer == nullptr) return false;
  *buffer += machine_.string(tail);  // Looked up again, because a collection may have moved its characters.
  work_ += added / bytes_per_fuel;
  return true;
}

template <class T>
bool Runtime::append_number(Ref string, T value) {
  if (std::isnan(value)) value = std::numeric_limits<T>::quiet_NaN();  // Its sign depends on the processor.
  std::array<char, 32> digits{};
  const std::string_view text(digits.data(), fmt::format_to(digits.data(), "{}", value));
  std::string* const buffer = grow(string, text.size());
  if (buffer != nullptr) *buffer += text;
  return buffer != nullptr;
}

bool Runtime::call_host(Primitive primitive, const Word* arguments, Word* result) {
  const PrimitiveInfo& info = primitive_info(primitive);
  if (info.result_words > 0 && info.effect != PrimitiveEffect::reads && machine_.collects_ && !make_room(0))
    return false;
  // Only what acts on the world can take long, and the clock costs more than the other primitives do.
  const bool stops_clock = timed() && info.effect == PrimitiveEffect::acts;
  const Clock::time_point before = stops_clock ? Clock::now() : Clock::time_point();
  const bool served = succeeded(machine_.host_.call(primitive, arguments, result));
  if (stops_clock) started_ += Clock::now() - before;
  work_ += interrupted() ? full_tank : 16;
  return served;
}

bool Runtime::call_primitive(Primitive primitive, const Word* arguments, Word* result) {
  const auto text = [&](size_t argument) {
    const std::string_view string = machine_.string(arguments[argument]);
    work_ += string.size() / bytes_per_fuel;
    return string;
  };
  switch (primitive) {
    case Primitive::text_new:
      if (!machine_.is_copy_ && !make_room(0)) return false;
      *result = machine_.is_copy_ ? machine_.make_own_string() : heap.make_string({});
      return true;
    case Primitive::text_append: return append(arguments[0], arguments[1]);
    case Primitive::text_append_i32: return append_number(arguments[0], std::bit_cast<int32_t>(arguments[1]));
    case Primitive::text_append_u32: return append_number(arguments[0], arguments[1]);
    case Primitive::text_append_f32: return append_number(arguments[0], std::bit_cast<float>(arguments[1]));
    case Primitive::text_append_f16: return append_number(arguments[0], shortest_half(arguments[1]));
    case Primitive::text_append_f64:
      return append_number(arguments[0], std::bit_cast<double>(std::array{arguments[1], arguments[2]}));
    case Primitive::text_equal: *result = text(0) == text(1); return true;
    case Primitive::text_length: *result = count_code_points(text(0)); return true;
    case Primitive::suspend: return false;
    case Primitive::node_moved: return put_off_move(arguments[0]);
    case Primitive::kernel_fork: return call_host(primitive, arguments, result) && *result == 0;
    case Primitive::stop: {
      static constexpr std::array ids{"assertion", "bad-argument", "missing-file"};  // By `StopReason`.
      return stop(fail(ids.at(arguments[0]), "{}", text(1)));
    }
    default: return call_host(primitive, arguments, result);
  }
}

bool Runtime::pass_on_moves() {
  if (move_count_ == 0) return true;
  moves_[std::exchange(move_count_, 0)] = 0;
  return call_host(Primitive::node_moved, moves_.data(), nullptr);
}

bool Runtime::perform(const Instruction& instruction, Word* frame, const Instruction* const* next_call) {
  note_position(instruction, next_call);
  const auto [op, words, index, a, b, c, d, stride] = instruction;
  set_top(frame + d);
  if (move_count_ != 0 && !pass_on_moves()) return false;
  switch (op) {
    case Opcode::copy: {
      const Word* from = follow(frame + b, c);
      Word* to = from != nullptr ? follow(frame + a, c) : nullptr;
      if (to != nullptr) std::memmove(to, from, c * sizeof(Word));
      return to != nullptr;
    }
    case Opcode::clear: {
      Word* to = follow(frame + a, c);
      if (to != nullptr) std::fill_n(to, c, 0);
      return to != nullptr;
    }
    case Opcode::list_new:
    case Opcode::list_of_references_new:
      if (!make_room(c * sizeof(Word))) return false;
      frame[a] = heap.make_list({frame + b, c}, op == Opcode::list_of_references_new);
      return true;
    case Opcode::list_push: return push(frame[a], {frame + b, c});
    case Opcode::list_resize: return resize(frame[a], index_value(index, frame[b]), c);
    case Opcode::primitive: return call_primitive(static_cast<Primitive>(b), frame + c, frame + a);
    default: LIMN_UNREACHABLE();
  }
}

}  // namespace limn::vm
