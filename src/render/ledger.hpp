#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace limn::render {

/// Says when something was put on the device. Zero is never.
using Stamp = uint64_t;

/// Tells whether work still stands: it is of this transaction or of one that was submitted, and no memory has been lost
/// since. So a cache only stamps what it records, and needs no code for rolling back or for recovery.
class Ledger {
 public:
  Stamp now() const { return now_; }

  bool stands(Stamp stamp) const {
    if (stamp >= void_.back().end) return true;
    return stamp < std::ranges::upper_bound(void_, stamp, {}, &Range::end)->start;
  }

  void commit() { ++now_; }
  void roll_back() {
    if (void_.back().end != now_) void_.push_back({now_, now_});
    void_.back().end = ++now_;
  }
  void lose_all() { void_.assign(1, {0, ++now_}); }

 private:
  struct Range {
    Stamp start;
    Stamp end;
  };

  Stamp now_ = 1;
  std::vector<Range> void_{{0, 1}};
};

}  // namespace limn::render
