#pragma once

#include <optional>
#include <string_view>

#include "sketch/input.hpp"
#include "vm/heap.hpp"

namespace limn::sketch {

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

  const Environment& environment() const { return environment_; }
  bool key_down(std::string_view name) const;
  bool key_pressed(std::string_view name) const;
  std::string_view text() const { return input_.events.text; }
  /// A new `list<TouchRecord>`.
  Ref touches(vm::Heap& heap) const;

 private:
  void freeze_time(double step, bool offline);
  void freeze_size(rhi::Extent canvas);
  void freeze_pointer();
  Point uv_of(Point position) const { return {position[0] / environment_.size[0], position[1] / environment_.size[1]}; }

  Input input_;
  Environment environment_{};
  std::vector<Word> touches_;
  double time_ = 0;
  bool started_ = false;
};

}  // namespace limn::sketch
