#pragma once

#include <atomic>

namespace limn::app {

/// From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE only set `stop_requested`. If the program has not ended a few
/// seconds after one, because the GPU is stuck, that signal ends it.
void catch_stop_signals();
const std::atomic<bool>& stop_requested();

/// From now on SIGINT does not stop the program. The first sets `line_interrupted`, and a second, before the first has
/// been taken, sets `frame_interrupted`. A signal to stop sets both.
void catch_interrupts();
const std::atomic<bool>& line_interrupted();
const std::atomic<bool>& frame_interrupted();
/// Says whether there was an interrupt, and forgets it.
bool take_interrupt();

/// Ends the program by the signal that was caught, so that a calling shell knows it was interrupted.
void end_by_signal();

}  // namespace limn::app
