#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace limn {

constexpr uint64_t align_up(uint64_t value, uint64_t power_of_two) {
  return (value + power_of_two - 1) & ~(power_of_two - 1);
}

/// A bump allocator for objects that need no destructor. `reset` keeps the memory, so repeated work stops allocating.
class Arena {
 public:
  /// Memory for one allocation of this size or more is freed after `idle_resets` with no use.
  static constexpr size_t large = size_t{4} << 20U;
  static constexpr uint32_t idle_resets = 64;

  void* allocate(size_t size, size_t alignment) {
    const size_t start = align_up(used_, alignment);
    if (start + size > capacity_) [[unlikely]] {
      return allocate_in_next_block(size);
    }
    used_ = start + size;
    return block_ + start;
  }

  template <class T, class... Args>
  T* make(Args&&... args) {
    return new (allocate_for<T>(1)) T{std::forward<Args>(args)...};
  }

  /// `count` value-initialised objects.
  template <class T>
  std::span<T> make_array(size_t count) {
    T* items = allocate_for<T>(count);
    std::uninitialized_value_construct_n(items, count);
    return {items, count};
  }

  template <class T>
  std::span<T> copy(std::span<const T> source) {
    T* items = allocate_for<T>(source.size());
    std::uninitialized_copy(source.begin(), source.end(), items);
    return {items, source.size()};
  }

  /// Ends the life of everything allocated so far.
  void reset();

 private:
  struct Block {
    std::unique_ptr<std::byte[]> bytes;
    size_t size;
    uint32_t idle = 0;  ///< Resets since a large one was last used.
  };

  template <class T>
  T* allocate_for(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignof(std::max_align_t));
    return static_cast<T*>(allocate(sizeof(T) * count, alignof(T)));  // NOLINT(bugprone-sizeof-expression)
  }

  void* allocate_in_next_block(size_t size);
  void* allocate_large(size_t size);

  std::vector<Block> blocks_;
  std::vector<Block> large_;  ///< By size.
  size_t next_block_ = 0;
  std::byte* block_ = nullptr;
  size_t used_ = 0;
  size_t capacity_ = 0;
};

}  // namespace limn
