#pragma once

#include <cstddef>
#include <vector>

#include "limn/result.hpp"
#include "rhi/types.hpp"

namespace limn::rhi {

struct DeviceState;

/// Bytes that the CPU writes and this transaction's commands read.
struct Slice {
  std::byte* data = nullptr;  ///< Ordinary cached memory, holding garbage.
  Buffer buffer;
  uint32_t offset = 0;
};

/// Hands out aligned slices of one buffer, and takes them back when their submission has finished.
///
/// When the buffer is full, or far too large, another replaces it. A replaced buffer stays usable until the transaction
/// ends, so the slices of one transaction may lie in several buffers.
class Ring {
 public:
  Result<Slice> allocate(uint32_t size) {
    const uint64_t end = head_ + align_up(size, alignment_);
    if (end > limit_) [[unlikely]]
      return allocate_elsewhere(size);
    const Slice slice{bytes_ + head_, buffer_, static_cast<uint32_t>(head_)};
    head_ = end;
    return slice;
  }

  Buffer buffer() const { return buffer_; }
  /// Changes whenever `buffer` does. Bind groups made for an earlier one should be destroyed.
  uint32_t generation() const { return generation_; }
  uint32_t alignment() const { return alignment_; }

 private:
  Result<Slice> allocate_elsewhere(uint32_t size);

  std::byte* bytes_ = nullptr;
  uint64_t head_ = 0;
  uint64_t limit_ = 0;
  uint32_t alignment_ = 0;
  Buffer buffer_;
  uint32_t generation_ = 0;
};

}  // namespace limn::rhi
