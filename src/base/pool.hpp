#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/check.hpp"

namespace limn {

/// Names an object in a `Pool`. Zero is null, and a handle to a removed object never matches a later one.
template <class Tag>
struct Handle {
  uint32_t index = 0;
  uint32_t generation = 0;

  explicit operator bool() const { return generation != 0; }
  bool operator==(const Handle&) const = default;
  uint64_t bits() const { return uint64_t{generation} << 32U | index; }
};

/// Owns objects by handle. Adding may move them, so pointers last only until the next `add`.
template <class T, class H = Handle<T>>
class Pool {
 public:
  H add(T value) {
    if (free_.empty()) {
      free_.push_back(static_cast<uint32_t>(slots_.size()));
      slots_.emplace_back();
    }
    const uint32_t index = free_.back();
    free_.pop_back();
    slots_[index].value.emplace(std::move(value));
    return {index, ++slots_[index].generation};
  }

  /// Null if the handle is null or stale.
  const T* find(H handle) const {
    if (handle.index >= slots_.size()) return nullptr;
    const Slot& slot = slots_[handle.index];
    return slot.generation == handle.generation && slot.value ? &*slot.value : nullptr;
  }
  T* find(H handle) { return const_cast<T*>(std::as_const(*this).find(handle)); }

  const T& operator[](H handle) const {
    const T* value = find(handle);
    LIMN_CHECK(value != nullptr);
    return *value;
  }
  T& operator[](H handle) { return const_cast<T&>(std::as_const(*this)[handle]); }

  T remove(H handle) {
    T value = std::move((*this)[handle]);
    slots_[handle.index].value.reset();
    free_.push_back(handle.index);
    return value;
  }

  size_t size() const { return slots_.size() - free_.size(); }

  /// Calls `visit(handle, object)` for each object. `visit` may remove objects, but not add any.
  template <class Visit>
  void for_each(Visit visit) {
    for (uint32_t index = 0; index < slots_.size(); ++index) {
      if (slots_[index].value) visit(H{index, slots_[index].generation}, *slots_[index].value);
    }
  }

 private:
  struct Slot {
    uint32_t generation = 0;
    std::optional<T> value;
  };

  std::vector<Slot> slots_;
  std::vector<uint32_t> free_;
};

}  // namespace limn
