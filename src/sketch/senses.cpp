#include "sketch/senses.hpp"

#include <algorithm>

#include "sketch/records.hpp"

namespace limn::sketch {
namespace {

constexpr double shortest_live_step = 1e-6;
constexpr double longest_live_step = 0.1;

bool has_key(const std::vector<std::string>& keys, std::string_view name) {
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  return std::ranges::any_of(keys,
                             [&](std::string_view key) { return std::ranges::equal(key, name, {}, lower, lower); });
}

}  // namespace

void Senses::freeze(Input& input, rhi::Extent canvas, bool offline) {
  input_ = input;
  // Field by field, so that the buffers are kept.
  input.events.pointer_pressed = false;
  input.events.wheel = 0;
  input.events.keys_pressed.clear();
  input.events.text.clear();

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
  if (started_) time_ += step;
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

bool Senses::key_down(std::string_view name) const { return has_key(input_.keys, name) || key_pressed(name); }

bool Senses::key_pressed(std::string_view name) const { return has_key(input_.events.keys_pressed, name); }

Ref Senses::touches(vm::Heap& heap) const { return heap.make_list(touches_, false); }

}  // namespace limn::sketch
