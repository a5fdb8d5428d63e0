#include "app/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace limn::app {
namespace {

constexpr unsigned grace_seconds = 5;

std::atomic<int> caught = 0;

void on_stop(int signal) {
  if (caught.exchange(signal) == 0) alarm(grace_seconds);
}

}  // namespace

void catch_stop_signals() {
  std::signal(SIGALRM, [](int) { end_by_signal(); });
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // `nohup` hands that one over ignored.
    if (std::signal(signal, on_stop) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
}

bool stop_requested() { return caught != 0; }

void end_by_signal() {
  std::signal(caught, SIG_DFL);
  std::raise(caught);
}

}  // namespace limn::app
