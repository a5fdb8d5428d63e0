#include "support/allocations.hpp"

#include <execinfo.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>

#include <dlfcn.h>

// The linker's marks around this program's own code.
extern "C" const char __executable_start[];  // NOLINT(readability-identifier-naming)
extern "C" const char etext[];

namespace {

std::atomic<uint64_t> count = 0;
std::atomic<int> counters = 0;

bool in_this_program(const void* code) { return code >= __executable_start && code < etext; }

/// Whether the nearest caller outside the standard library and fmt is this program, and not a driver.
[[gnu::noinline]] bool called_by_us(const void* caller) {
  if (in_this_program(caller)) return true;
  std::array<void*, 16> stack{};
  const int depth = backtrace(stack.data(), stack.size());
  bool reached_caller = false;
  for (int i = 0; i < depth; ++i) {
    reached_caller |= stack[i] == caller;
    if (!reached_caller) continue;
    if (in_this_program(stack[i])) return true;
    Dl_info info{};
    if (dladdr(stack[i], &info) == 0) return false;
    if (!std::strstr(info.dli_fname, "libstdc++") && !std::strstr(info.dli_fname, "libfmt")) return false;
  }
  return false;
}

void* allocate(std::size_t size, std::size_t alignment, const void* caller) {
  if (counters > 0 && called_by_us(caller)) ++count;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment < sizeof(void*) ? sizeof(void*) : alignment, size) != 0) throw std::bad_alloc();
  return memory;
}

}  // namespace

void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t), __builtin_return_address(0)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment), __builtin_return_address(0));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }

namespace limn::test {

uint64_t count_allocations(FunctionRef<void()> work) {
  const uint64_t before = count;
  ++counters;
  work();
  --counters;
  return count - before;
}

}  // namespace limn::test
