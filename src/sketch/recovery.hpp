#pragma once

#include <cstdint>

#include "limn/result.hpp"

namespace limn::sketch {

/// Decides what becomes of a program when its device is lost. It may be the cause, so it gets only so many restarts.
class Losses {
 public:
  void count_frame() { ++quiet_frames_; }

  /// Gives the warning to restart with, or the error to stop with.
  Diagnostic count_loss() {
    if (quiet_frames_ > frames_to_forgive) in_a_row_ = 0;
    quiet_frames_ = 0;
    if (++in_a_row_ > most_restarts) {
      return {.id = "device-lost",
              .message =
                  "the device was lost again and again, so the program stops until it is saved; "
                  "it may ask for too much in one frame",
              .fault = Fault::system};
    }
    return {.id = "device-restored",
            .message = "the device was lost with all that the program had drawn and computed, so it starts again",
            .severity = Severity::warning};
  }

 private:
  static constexpr uint32_t most_restarts = 2;
  static constexpr uint64_t frames_to_forgive = 600;

  uint32_t in_a_row_ = 0;
  uint64_t quiet_frames_ = 0;
};

}  // namespace limn::sketch
