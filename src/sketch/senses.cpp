#include "sketch/senses.hpp"

#include <algorithm>
#include <cmath>

#include "sketch/records.hpp"

namespace limn::sketch {
namespace {

constexpr double shortest_live_step = 1e-6;
constexpr double longest_live_step = 0.1;

Point middle(Point a, Point b) { return {(a[0] + b[0]) / 2, (a[1] + b[1]) / 2}; }

/// At least a pixel, so that it can divide.
float spread(Point a, Point b) { return std::max(std::hypot(a[0] - b[0], a[1] - b[1]), 1.0F); }

PinchRecord pinch_between(const std::vector<Touch>& before, const std::vector<Touch>& now) {
  if (now.size() < 2) return {};
  PinchRecord pinch{1, middle(now[0].position, now[1].position)};
  const auto first = std::ranges::find(before, now[0].id, &Touch::id);
  const auto second = std::ranges::find(before, now[1].id, &Touch::id);
  if (first == before.end() || second == before.end()) return pinch;
  const Point was = middle(first->position, second->position);
  pinch.delta = {pinch.center[0] - was[0], pinch.center[1] - was[1]};
  pinch.scale = spread(now[0].position, now[1].position) / spread(first->position, second->position);
  return pinch;
}

}  // namespace

void Senses::freeze(Input& input, rhi::Extent canvas, bool offline) {
  pinch_ = pinch_between(input_.touches, input.touches);
  input_ = input;
  input.events.clear();

  freeze_time(input_.step, offline);
  freeze_size(canvas);
  freeze_pointer();
  environment_.focused = input_.focused;
  environment_.visible = input_.visible;
  touches_.clear();
  for (const Touch& touch : input_.touches) {
    append_words(touches_, TouchRecord{touch.id, touch.position, uv_of(touch.position)});
  }
}

void Senses::freeze_time(double step, bool offline) {
  if (!offline) step = step > shortest_live_step ? std::min(step, longest_live_step) : shortest_live_step;
  if (started_ && !input_.paused) time_ += step;
  environment_.time = static_cast<float>(time_);
  environment_.delta = static_cast<float>(step);
}

void Senses::freeze_size(rhi::Extent canvas) {
  const Point size{static_cast<float>(canvas.width), static_cast<float>(canvas.height)};
  if (started_ && size != environment_.size) environment_.resized = 1;
  environment_.size = size;
  environment_.aspect = size[0] / size[1];
}

void Senses::freeze_pointer() {
  const Point position = input_.pointer;
  const Point last = started_ ? environment_.pointer.position : position;
  const bool pressed = input_.events.pointer_pressed || (input_.pointer_down && environment_.pointer.down == 0);
  environment_.pointer = {.position = position,
                          .uv = uv_of(position),
                          .delta = {position[0] - last[0], position[1] - last[1]},
                          .down = input_.pointer_down,
                          .pressed = pressed,
                          .wheel = input_.events.wheel};
}

void Senses::count_frame() {
  ++environment_.frame;
  environment_.reloaded = 0;
  environment_.resized = 0;
}

void Senses::rewind() {
  time_ = 0;
  environment_.time = 0;
  environment_.frame = 0;
}

Ref Senses::touches(vm::Heap& heap) const { return heap.make_list(touches_, false); }

}  // namespace limn::sketch
