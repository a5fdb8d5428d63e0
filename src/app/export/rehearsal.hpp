#pragma once

#include "app/export/subject.hpp"
#include "sketch/media.hpp"
#include "sketch/sketch.hpp"

namespace limn::app {

/// Runs a program on the null backend, to learn which files it loads. It prints nothing, and opens no media.
class Rehearsal {
 public:
  /// The subject and the jobs outlive it.
  static Result<std::unique_ptr<Rehearsal>> create(Subject& subject, Jobs& jobs, double time_limit);

  /// Takes in what has changed, runs a few frames, and gives the errors that then stand. What is read back from the GPU
  /// is zero here, so only a file that cannot be loaded is sure to be one in a browser too. The rest become warnings.
  std::vector<Diagnostic> run();
  void changed(std::string_view path) { sketch_->changed(path); }

  /// The sources and assets that the last run asked for, found or not.
  const sketch::PathSet& paths() const { return paths_; }

 private:
  struct NoMedia final : sketch::MediaHost {
    std::unique_ptr<sketch::MediaSource> open(const sketch::MediaRequest& request) override;
  };

  NoMedia media_;
  std::unique_ptr<rhi::Device> device_;
  std::unique_ptr<sketch::Sketch> sketch_;
  sketch::PathSet paths_;
};

}  // namespace limn::app
