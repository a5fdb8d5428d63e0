#pragma once

#include <string>

#include "app/session.hpp"

namespace limn::app {

/// Pause, step, restart and screenshot, by key or by button.
class Transport {
 public:
  Transport(sketch::Sketch& sketch, const EntryFile& file);

  void read_keys(const sketch::Input& input);
  void show_buttons();
  /// Whether the frame that is about to run is to be paused. It uses up a step.
  bool holds_frame() { return paused && !std::exchange(step_, false); }
  /// Between frames: takes the screenshot that was asked for.
  Result<> end_frame();
  uint64_t restarts() const { return restarts_; }

  bool paused = false;

 private:
  void step();
  void restart();
  Result<std::string> save(std::string_view png) const;

  sketch::Sketch& sketch_;
  std::string stem_;  ///< Of a screenshot's path.
  bool step_ = false;
  bool screenshot_ = false;
  uint64_t restarts_ = 0;
  std::string notice_;
};

}  // namespace limn::app
