#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace limn::scene {

/// Lengthens an array that has an item for each node. It keeps less spare room than a vector would.
template <class Item>
void lengthen(std::vector<Item>& items, size_t size) {
  if (size > items.capacity()) items.reserve(size + size / 8);
  if (size > items.size()) items.resize(size);
}

/// A set of indices, whose cost follows how many it holds.
class Marks {
 public:
  /// Makes room for the indices below `count`.
  void allow(size_t count) {
    lengthen(marked_, count);
    list_.reserve(marked_.capacity());
  }

  void add(uint32_t index) {
    if (marked_[index] == Mark::yes) return;
    marked_[index] = Mark::yes;
    list_.push_back(index);
  }

  bool empty() const { return list_.empty(); }

  /// Visits each once, and forgets them.
  void drain(auto visit) {
    for (const uint32_t index : list_) {
      marked_[index] = Mark::no;
      visit(index);
    }
    list_.clear();
  }

 private:
  enum class Mark : uint8_t { no, yes };

  std::vector<Mark> marked_;
  std::vector<uint32_t> list_;
};

/// Hands out indices from 0, and again those that come back.
class Slots {
 public:
  uint32_t take() {
    if (free_.empty()) return count_++;
    const uint32_t index = free_.back();
    free_.pop_back();
    return index;
  }
  void give_back(uint32_t index) { free_.push_back(index); }
  uint32_t count() const { return count_; }

 private:
  std::vector<uint32_t> free_;
  uint32_t count_ = 0;
};

}  // namespace limn::scene
