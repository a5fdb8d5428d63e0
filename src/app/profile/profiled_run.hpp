#pragma once

#include <memory>

#include "app/session.hpp"

namespace limn::app {

/// A sketch that runs as in a render, with the profiler on, and shows its frames to no one.
class ProfiledRun {
 public:
  /// With `keeps_output`, what the sketch prints goes to standard error.
  static Result<ProfiledRun> create(const SessionOptions& options, bool keeps_output);

  /// Any status but `ok` has been reported, and ends the run.
  Result<Status> frame();

  sketch::Sketch& sketch() { return session_->sketch(); }
  const InputFiles& inputs() const { return session_->inputs(); }
  const rhi::Adapter& adapter() { return session_->device().adapter(); }

 private:
  std::unique_ptr<Session> session_;
  sketch::Input input_;
};

}  // namespace limn::app
