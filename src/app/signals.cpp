#include "app/signals.hpp"

#include <unistd.h>

#include <csignal>

namespace limn::app {
namespace {

constexpr unsigned grace_seconds = 5;

std::atomic<int> caught = 0;
std::atomic<bool> stopping = false;

void on_stop(int signal) {
  caught = signal;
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

void end_by_signal() {
  std::signal(caught, SIG_DFL);
  std::raise(caught);
}

}  // namespace limn::app
