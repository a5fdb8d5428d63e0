#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/arena.hpp"

namespace limn {

/// Hands out parts of `[0, size)`, first fit, and joins those that come back.
class FreeRanges {
 public:
  explicit FreeRanges(uint64_t size) : size_(size), free_{{0, size}} {}

  std::optional<uint64_t> take(uint64_t size, uint64_t alignment) {
    for (auto range = free_.begin(); range != free_.end(); ++range) {
      const Range whole = *range;
      const uint64_t start = align_up(whole.start, alignment);
      if (start + size > whole.end) continue;
      range = free_.erase(range);
      if (start + size < whole.end) range = free_.insert(range, {start + size, whole.end});
      if (whole.start < start) free_.insert(range, {whole.start, start});
      return start;
    }
    return std::nullopt;
  }

  void give_back(uint64_t start, uint64_t size) {
    Range joined{start, start + size};
    auto next = std::ranges::upper_bound(free_, start, {}, &Range::start);
    if (next != free_.end() && next->start == joined.end) {
      joined.end = next->end;
      next = free_.erase(next);
    }
    if (next != free_.begin() && std::prev(next)->end == start) {
      std::prev(next)->end = joined.end;
    } else {
      free_.insert(next, joined);
    }
  }

  bool all_free() const { return free_.size() == 1 && free_[0].end - free_[0].start == size_; }

 private:
  struct Range {
    uint64_t start;
    uint64_t end;
  };

  uint64_t size_;
  std::vector<Range> free_;  ///< In order, and never touching.
};

}  // namespace limn
