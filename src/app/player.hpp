#pragma once

#include "app/interface/interface.hpp"
#include "app/session.hpp"
#include "app/window.hpp"
#include "watch/watcher.hpp"

namespace limn::app {

/// Runs a session's frames on time, with or without a window, and watches its files.
class Player {
 public:
  static Result<std::unique_ptr<Player>> create(const EntryFile& file, const RunOptions& options,
                                                sketch::SketchOptions console = plain_console());

  Session& session() { return *session_; }
  /// Whether the window was closed, or a signal asked to stop.
  bool ended() const;

  Result<sketch::FrameReport> frame();
  /// Sleeps until it is time for the next frame, or until that has a save to show.
  void rest() { session_->sketch().idle_until(deadline_); }

 private:
  Result<sketch::FrameReport> headless_frame();
  Result<sketch::FrameReport> window_frame();
  void start_clock();

  std::unique_ptr<Window> window_;
  sketch::Panel panel_;
  std::unique_ptr<Session> session_;
  std::unique_ptr<rhi::Surface> surface_;
  std::unique_ptr<watch::Watcher> watcher_;
  std::optional<Interface> interface_;
  sketch::Input input_;
  sketch::Clock::time_point started_;
  sketch::Clock::time_point deadline_;
};

}  // namespace limn::app
