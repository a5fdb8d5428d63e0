#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/fail.hpp"
#include "rhi/ring.hpp"
#include "sites/site.hpp"

namespace limn::sites {

/// A transaction's draws, with their uniform blocks. Room is taken ahead in pieces, so that adding one cannot fail.
class DrawList {
 public:
  explicit DrawList(rhi::Ring& ring) : ring_(ring) {}

  bool has_room(const Site& site) const { return uint64_t{offset_} + site.stride <= end_of_room_ && next_ != end_; }

  /// It may change `arena`.
  Result<> make_room(const Site& site) {
    if (next_ == end_) {
      const size_t count = size();
      draws_.resize(std::max<size_t>(2 * count, 256));
      next_ = draws_.data() + count;
      end_ = draws_.data() + draws_.size();
    }
    if (has_room(site)) return {};
    const uint32_t bytes = std::max(site.stride, piece_);
    LIMN_LET(const rhi::Slice slice, ring_.allocate(bytes));
    arena_ = slice.buffer;
    arena_bytes_ = slice.data - slice.offset;
    offset_ = slice.offset;
    end_of_room_ = offset_ + bytes;
    piece_ = std::min(2 * piece_, largest_piece);
    return {};
  }

  void add(const Site& site, const Word* frame, uint32_t count, uint32_t instances) {
    const uint32_t offset = std::exchange(offset_, offset_ + site.stride);
    *next_++ = {offset, count, instances};
    __builtin_prefetch(arena_bytes_ + offset + 2048, 1);  // The processor stops fetching ahead at each page's end.
    site.packer.pack(frame, arena_bytes_ + offset);
  }

  void clear() {
    next_ = draws_.data();
    offset_ = end_of_room_ = 0;
    piece_ = first_piece;
  }

  /// Where the next block goes.
  rhi::Buffer arena() const { return arena_; }
  size_t size() const { return next_ - draws_.data(); }
  std::span<const rhi::RunDraw> range(size_t first, size_t end) const { return {&draws_[first], end - first}; }

 private:
  static constexpr uint32_t first_piece = 4 << 10;
  static constexpr uint32_t largest_piece = 256 << 10;

  rhi::RunDraw* next_ = nullptr;
  rhi::RunDraw* end_ = nullptr;
  std::byte* arena_bytes_ = nullptr;
  uint32_t offset_ = 0;
  uint32_t end_of_room_ = 0;
  uint32_t piece_ = first_piece;
  rhi::Buffer arena_;
  rhi::Ring& ring_;
  std::vector<rhi::RunDraw> draws_;
};

}  // namespace limn::sites
