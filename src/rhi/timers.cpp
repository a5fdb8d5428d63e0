#include "rhi/state.hpp"

namespace limn::rhi {
namespace {

/// WebGPU's limit for a query set.
constexpr uint32_t max_stamps = 4096;

}  // namespace

Result<Timer> Device::create_timer(uint32_t capacity) {
  LIMN_TRY(require(Capability::timestamps, "a timer"));
  if (capacity == 0 || capacity > max_stamps) {
    return fail("out-of-range", "a timer holds 1 to {} stamps, not {}", max_stamps, capacity);
  }
  LIMN_LET(Owned<TimerObject> timer,
           state_->driver.order([&](Backend& backend) { return backend.create_timer(capacity); }));
  timer->times.resize(capacity);
  return state_->timers.add(std::move(timer));
}

void Encoder::stamp(Timer timer) {
  device_.encode([&](Commands& commands) -> Result<> {
    Recording& recording = device_.recording;
    if (recording.pass) return fail("pass-open", "a stamp must come outside a render pass");
    LIMN_LET(TimerObject* const object, device_.timers.need(timer));
    if (std::ranges::find(recording.timers, object) == recording.timers.end()) {
      recording.timers.push_back(object);
      object->stamps = 0;
      object->written_by = device_.submitted + 1;
    }
    if (object->stamps == object->times.size()) {
      return fail("out-of-range", "the timer has room for only {} stamps", object->times.size());
    }
    commands.stamp(*object, object->stamps++);
    return {};
  });
}

std::span<const uint64_t> Device::read(Timer timer) {
  TimerObject* object = state_->timers.get(timer);
  if (!object || object->stamps == 0) return {};
  if (object->written_by > state_->completed && object->written_by > completed()) return {};
  if (!state_->driver.read(*object)) return {};
  const std::span<const uint64_t> times = std::span(object->times).first(object->stamps);
  // A counter of few bits may have wrapped.
  return std::ranges::is_sorted(times) ? times : std::span<const uint64_t>();
}

}  // namespace limn::rhi
