#pragma once

#include "sketch/input.hpp"
#include "vm/heap.hpp"

namespace limn::sketch {

/// Has the words of `Pinch` in `std/environment.limn`.
struct PinchRecord {
  Word active = 0;
  Point center{};
  Point delta{};
  float scale = 1;
};

/// Time and input as a program sees them: the same from the start of a frame to its end.
class Senses {
 public:
  /// Takes the input's events.
  void freeze(Input& input, rhi::Extent canvas, bool offline);
  /// Time stands at zero until a program has started.
  void start_clock() { started_ = true; }
  void note_reload() { environment_.reloaded = 1; }
  /// `frame()` has seen the environment. A reload or a resize is news until then.
  void count_frame();
  /// Time and the count of frames start again.
  void rewind();

  const Environment& environment() const { return environment_; }
  const Input& input() const { return input_; }
  const PinchRecord& pinch() const { return pinch_; }
  /// `env.time`, before it was rounded.
  double time() const { return time_; }
  /// A new `list<TouchRecord>`.
  Ref touches(vm::Heap& heap) const;

 private:
  void freeze_time(double step, bool offline);
  void freeze_size(rhi::Extent canvas);
  void freeze_pointer();
  Point uv_of(Point position) const { return {position[0] / environment_.size[0], position[1] / environment_.size[1]}; }

  Input input_;
  Environment environment_{};
  PinchRecord pinch_;
  std::vector<Word> touches_;
  double time_ = 0;
  bool started_ = false;
};

}  // namespace limn::sketch
