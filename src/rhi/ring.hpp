#pragma once

#include <cstddef>
#include <optional>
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
  Ring(DeviceState& device, std::string_view label, Usage usage, uint32_t alignment);

  Result<Slice> allocate(uint32_t size) {
    const uint64_t end = head_ + align_up(size, alignment_);
    if (end > limit_) [[unlikely]]
      return allocate_elsewhere(size);
    const Slice slice{bytes_ + head_, buffer_, static_cast<uint32_t>(head_)};
    head_ = end;
    return slice;
  }

  /// Null until the first slice. Any slice can be bound with any size that a uniform binding may have.
  Buffer buffer() const { return buffer_; }
  /// Changes whenever `buffer` does. Bind groups made for an earlier one should be destroyed.
  uint32_t generation() const { return generation_; }
  uint32_t alignment() const { return alignment_; }

 private:
  friend class Device;

  /// Where a submission's slices end. Positions count bytes through all laps of the buffer.
  struct Mark {
    Serial serial;
    uint64_t position;
  };

  /// `serial` is the submission that reads the slices, if there is one.
  void end_transaction(std::optional<Serial> serial);
  void release(Serial completed);

  Result<Slice> allocate_elsewhere(uint32_t size);
  void fit_capacity(uint64_t used);
  /// Gives up the buffer. The next slice makes one of this capacity.
  void drop_buffer(uint64_t capacity);
  void move_head(uint64_t position);

  std::byte* bytes_ = nullptr;
  uint64_t head_ = 0;   ///< The offset of the next slice.
  uint64_t limit_ = 0;  ///< The offset at which the free run ends.
  uint32_t alignment_;
  Buffer buffer_;
  uint32_t generation_ = 0;

  DeviceState& device_;
  std::string_view label_;
  Usage usage_;
  uint64_t capacity_;
  uint64_t lap_ = 0;    ///< The position of offset 0.
  uint64_t tail_ = 0;   ///< The position of the oldest byte in use.
  uint64_t start_ = 0;  ///< The position at which this transaction began.
  std::vector<Mark> marks_;
  std::vector<Buffer> replaced_;
  uint64_t used_in_replaced_ = 0;
  uint64_t used_before_ = 0;  ///< By the last transaction.
  uint32_t quiet_ = 0;        ///< Transactions in a row that needed far less than the capacity.
  uint32_t patience_ = 2;     ///< How many of those it takes to shrink.
};

}  // namespace limn::rhi
