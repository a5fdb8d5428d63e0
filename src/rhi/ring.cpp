#include "rhi/ring.hpp"

#include <algorithm>
#include <bit>

#include "rhi/state.hpp"

namespace limn::rhi {
namespace {

constexpr uint64_t least_capacity = 1 << 20;
constexpr uint64_t tail_room = max_uniform_binding_bytes;
constexpr uint32_t most_patience = 1024;

uint64_t most_capacity(const DeviceState& device) {
  return std::min<uint64_t>(device.adapter.limits.buffer_bytes, 1 << 30) - tail_room;
}

}  // namespace

Ring::Ring(DeviceState& device, std::string_view label, Usage usage, uint32_t alignment)
    : alignment_(alignment), device_(device), label_(label), usage_(usage), capacity_(least_capacity) {
  marks_.reserve(16);
}

void Ring::move_head(uint64_t position) {
  lap_ = position - position % capacity_;
  head_ = position - lap_;
  limit_ = buffer_ ? std::min(capacity_, tail_ + capacity_ - lap_) : 0;
}

Result<Slice> Ring::allocate_elsewhere(uint32_t size) {
  const uint64_t wanted = align_up(size, alignment_);
  if (wanted > most_capacity(device_)) {
    return fail("buffer-too-large", "{} bytes do not fit in the {}; the limit is {}", size, label_,
                most_capacity(device_));
  }
  if (buffer_ && lap_ + wanted <= tail_) {
    move_head(lap_ + capacity_);
    return allocate(size);
  }
  const uint64_t capacity = std::min(std::max(buffer_ ? 2 * capacity_ : capacity_, wanted), most_capacity(device_));
  LIMN_LET(const Buffer created, device_.create_buffer({label_, capacity + tail_room, usage_}, Memory::upload));
  drop_buffer(capacity);
  buffer_ = created;
  bytes_ = device_.buffers[created]->bytes;
  move_head(0);
  return allocate(size);
}

void Ring::drop_buffer(uint64_t capacity) {
  if (buffer_) replaced_.push_back(buffer_);
  used_in_replaced_ += lap_ + head_ - start_;
  buffer_ = {};
  bytes_ = nullptr;
  ++generation_;
  capacity_ = capacity;
  marks_.clear();
  tail_ = start_ = 0;
  move_head(0);
}

void Ring::end_transaction(std::optional<Serial> serial) {
  const uint64_t used = used_in_replaced_ + lap_ + head_ - start_;
  if (serial && lap_ + head_ != start_) {
    start_ = lap_ + head_;
    marks_.push_back({*serial, start_});
  }
  move_head(start_);
  fit_capacity(used);
  used_in_replaced_ = 0;
  for (const Buffer buffer : replaced_) device_.retire(device_.buffers, buffer);
  replaced_.clear();
}

// A load that repeats gets room for every frame in flight at once, so that the ring does not grow later, when the GPU
// first falls behind. A single large load is let go soon; one that comes back is kept for longer each time.
void Ring::fit_capacity(uint64_t used) {
  const auto room_for = [&](uint64_t bytes) {
    const uint64_t room = std::bit_ceil(bytes * (device_.frames_in_flight + 1));
    return std::clamp(room, least_capacity, most_capacity(device_));
  };
  const uint64_t steady = room_for(std::min(used, used_before_));
  used_before_ = used;
  quiet_ = 4 * room_for(used) <= capacity_ ? quiet_ + 1 : 0;
  if (steady > capacity_) {
    drop_buffer(steady);
  } else if (quiet_ >= patience_) {
    patience_ = std::min(8 * patience_, most_patience);
    quiet_ = 0;
    drop_buffer(room_for(used));
  }
}

void Ring::release(Serial completed) {
  const auto unfinished = std::ranges::find_if(marks_, [&](const Mark& mark) { return mark.serial > completed; });
  if (unfinished == marks_.begin()) return;
  tail_ = std::prev(unfinished)->position;
  marks_.erase(marks_.begin(), unfinished);
  if (tail_ == lap_ + head_) {
    // Starting over keeps to the bytes that are most likely in the cache.
    tail_ = start_ = 0;
    move_head(0);
  } else {
    move_head(lap_ + head_);
  }
}

}  // namespace limn::rhi
