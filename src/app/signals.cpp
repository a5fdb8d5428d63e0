#include "app/signals.hpp"

#include <unistd.h>

#include <csignal>

namespace limn::app {
namespace {

constexpr unsigned grace_seconds = 5;

std::atomic<int> caught = 0;
std::atomic<bool> stopping = false;
std::atomic<bool> interrupts_line = false;
std::atomic<bool> interrupts_frame = false;

void on_stop(int signal) {
  caught = signal;
  interrupts_line = interrupts_frame = true;
  if (!stopping.exchange(true)) alarm(grace_seconds);
}

}  // namespace

void catch_stop_signals() {
  std::signal(SIGALRM, [](int) { end_by_signal(); });
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    // `nohup` hands that one over ignored.
    if (std::signal(signal, on_stop) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
}

const std::atomic<bool>& stop_requested() { return stopping; }

void catch_interrupts() {
  std::signal(SIGINT, [](int) {
    if (interrupts_line.exchange(true)) interrupts_frame = true;
  });
}

const std::atomic<bool>& line_interrupted() { return interrupts_line; }
const std::atomic<bool>& frame_interrupted() { return interrupts_frame; }

bool take_interrupt() {
  if (!interrupts_line.exchange(false)) return false;
  interrupts_frame = false;
  if (stopping) interrupts_line = interrupts_frame = true;
  return !stopping;
}

void end_by_signal() {
  std::signal(caught, SIG_DFL);
  std::raise(caught);
}

}  // namespace limn::app
