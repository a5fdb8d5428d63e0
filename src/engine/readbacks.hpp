#pragma once

#include <span>
#include <vector>

#include "base/pool.hpp"
#include "engine/transients.hpp"

namespace limn::engine {

using ReadbackId = Handle<struct ReadbackTag>;

/// Brings textures and buffers back to the CPU. A readback ends in `take` or `cancel`, or with its transaction if that
/// is rolled back.
class Readbacks {
 public:
  Readbacks(rhi::Device& device, Transients& transients) : device_(device), transients_(transients) {}
  ~Readbacks();
  Readbacks(const Readbacks&) = delete;
  Readbacks& operator=(const Readbacks&) = delete;

  /// Makes room for the contents of a resource of this shape. The transaction must go on to `encode` it.
  /// Of a buffer, it may be a part that starts at `offset`.
  Result<ReadbackId> open(const Shape& shape, uint64_t offset = 0);
  /// `source` is ready as a `copy_source`.
  void encode(rhi::Encoder& encoder, ReadbackId id, const Allocation& source) const;

  /// Whether `take` would not wait.
  bool finished(ReadbackId id);
  /// Whether `take` would succeed, by waiting if `wait` allows that and the device can.
  bool can_take(ReadbackId id, bool wait) { return (wait && device_.adapter().blocks) || finished(id); }
  /// Whether any that was submitted has not finished.
  bool under_way();
  /// Waits for the GPU if it must, and fills `contents`, in tight rows.
  Result<> take(ReadbackId id, std::span<std::byte> contents);
  /// Ignores a readback that has ended.
  void cancel(ReadbackId id);

  void commit(rhi::Serial serial);
  void roll_back();
  /// For a lost device. `take` reports the loss for each readback that is under way.
  void lose_all();

 private:
  struct Readback {
    Shape source;
    uint64_t offset;
    Transients::Loan loan;
    rhi::Serial serial = 0;  ///< Zero until it is submitted.
    Result<> mapping;
  };

  rhi::Device& device_;
  Transients& transients_;
  Pool<Readback, ReadbackId> readbacks_;
  std::vector<ReadbackId> unsubmitted_;
};

}  // namespace limn::engine
