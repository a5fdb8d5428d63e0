#include "base/arena.hpp"

#include <algorithm>

namespace limn {

void Arena::reset() {
  next_block_ = 0;
  block_ = nullptr;
  used_ = capacity_ = 0;
}

void* Arena::allocate_in_next_block(size_t size) {
  while (next_block_ < blocks_.size() && blocks_[next_block_].size < size) ++next_block_;
  if (next_block_ == blocks_.size()) {
    const size_t block_size = std::max(size, blocks_.empty() ? size_t{16384} : blocks_.back().size * 2);
    blocks_.push_back({std::make_unique_for_overwrite<std::byte[]>(block_size), block_size});
  }
  const Block& block = blocks_[next_block_++];
  block_ = block.bytes.get();
  capacity_ = block.size;
  used_ = size;
  return block_;
}

}  // namespace limn
