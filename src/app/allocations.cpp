#include "app/allocations.hpp"

#include <execinfo.h>
#include <link.h>

#include <algorithm>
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

bool in_standard_library_or_fmt(void* code) {
  dl_find_object found;  // Unlike `dladdr`, this searches no symbols.
  if (_dl_find_object(code, &found) != 0) return false;
  const char* name = found.dlfo_link_map->l_name;
  return std::strstr(name, "libstdc++") || std::strstr(name, "libfmt");
}

/// Whether the nearest caller outside the standard library and fmt is this program, and not a driver.
[[gnu::noinline]] bool called_by_us(void* caller) {
  if (in_this_program(caller)) return true;
  if (!in_standard_library_or_fmt(caller)) return false;
  std::array<void*, 16> stack{};
  auto* const end = stack.begin() + backtrace(stack.data(), stack.size());
  auto* const outside = std::find_if_not(std::find(stack.begin(), end, caller), end, in_standard_library_or_fmt);
  return outside != end && in_this_program(*outside);
}

void* allocate(std::size_t size, std::size_t alignment, void* caller) {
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
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept try {
  return allocate(size, alignof(std::max_align_t), __builtin_return_address(0));
} catch (const std::bad_alloc&) {
  return nullptr;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }

namespace limn::app {

uint64_t count_allocations(FunctionRef<void()> work) {
  const uint64_t before = count;
  ++counters;
  work();
  --counters;
  return count - before;
}

}  // namespace limn::app
