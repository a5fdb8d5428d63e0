#include "base/arena.hpp"

#include <algorithm>
#include <bit>

namespace limn {

void Arena::reset() {
  next_block_ = 0;
  block_ = nullptr;
  used_ = capacity_ = 0;
  for (Block& block : large_) ++block.idle;
  std::erase_if(large_, [](const Block& block) { return block.idle > idle_resets; });
}

void* Arena::allocate_large(size_t size) {
  const auto fitting = std::ranges::lower_bound(large_, size, {}, &Block::size);
  auto block = std::find_if(fitting, large_.end(), [](const Block& each) { return each.idle > 0; });
  if (block == large_.end()) {
    // With room to spare, for a size that grows from one round to the next.
    const size_t rounded = std::bit_ceil(size);
    block = large_.insert(std::ranges::lower_bound(large_, rounded, {}, &Block::size),
                          {std::make_unique_for_overwrite<std::byte[]>(rounded), rounded});
  }
  block->idle = 0;
  return block->bytes.get();
}

void* Arena::allocate_in_next_block(size_t size) {
  if (size >= large) return allocate_large(size);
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
