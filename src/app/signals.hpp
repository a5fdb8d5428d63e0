#pragma once

#include <atomic>

namespace limn::app {

/// From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE only set `stop_requested`. If the program has not ended a few
/// seconds after one, because the GPU is stuck, that signal ends it.
void catch_stop_signals();
const std::atomic<bool>& stop_requested();
/// Ends the program by the signal that was caught, so that a calling shell knows it was interrupted.
void end_by_signal();

}  // namespace limn::app
