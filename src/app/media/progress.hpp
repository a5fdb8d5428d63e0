#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace limn::app {

/// As in `Rendering [#####-----] 60/120  30.0 fps  0:02 left`, in at most `columns`.
std::string progress_line(std::string_view task, uint32_t done, uint32_t total, double seconds, size_t columns);

/// A line on standard error that is written over as work goes on. It shows only on a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// `task` is a literal.
  void begin(std::string_view task, uint32_t total);
  void show(uint32_t done);
  /// Must come before any other output.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool visible_ = false;
  std::string_view task_;
  uint32_t total_ = 0;
  Clock::time_point began_;
  Clock::time_point drawn_;
};

}  // namespace limn::app
