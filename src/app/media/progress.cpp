#include "app/media/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

namespace limn::app {
namespace {

constexpr std::chrono::milliseconds redraw_interval(100);
constexpr size_t longest_bar = 30;

size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

}  // namespace

std::string progress_line(std::string_view task, uint32_t done, uint32_t total, double seconds, size_t columns) {
  const int64_t left = std::llround(seconds * (total - done) / std::max(done, 1U));
  const std::string figures =
      fmt::format("{}/{}  {:.1f} fps  {}:{:02} left", done, total, done / seconds, left / 60, left % 60);
  const size_t words = task.size() + figures.size() + 4;
  const size_t length = std::min(longest_bar, columns - std::min(columns, words));
  const size_t filled = length * done / total;
  return fmt::format("{} [{}{}] {}", task, std::string(filled, '#'), std::string(length - filled, '-'), figures)
      .substr(0, columns);
}

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::begin(std::string_view task, uint32_t total) {
  task_ = task;
  total_ = total;
  began_ = drawn_ = Clock::now();
}

void ProgressBar::show(uint32_t done) {
  if (!on_terminal_) return;
  const Clock::time_point now = Clock::now();
  // A bar that output has cleared comes back at once, but one for a short task never appears.
  if (now < (visible_ ? drawn_ : began_) + redraw_interval) return;
  drawn_ = now;
  visible_ = true;
  const double seconds = std::chrono::duration<double>(now - began_).count();
  std::fprintf(stderr, "\r%s\x1b[K", progress_line(task_, done, total_, seconds, terminal_columns() - 1).c_str());
}

void ProgressBar::clear() {
  if (std::exchange(visible_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace limn::app
