#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/build.hpp"
#include "engine/definitions.hpp"

namespace limn::engine {

struct LivePipeline {
  using Outcome = Result<std::shared_ptr<const Build>>;

  std::shared_ptr<const Link> link;
  std::shared_ptr<const Build> current;
  std::optional<Diagnostic> error;
  std::optional<Outcome> next;  ///< What a coming sync point will make of it.
};

/// Keeps an engine's pipelines up with their definitions. It holds none of them alive.
class LivePipelines {
 public:
  LivePipelines(Definitions& definitions, OnDiagnostic warn) : definitions_(definitions), warn_(std::move(warn)) {}

  /// Waits until it is built. The pipeline holds `engine`.
  Result<std::shared_ptr<LivePipeline>> request(const std::shared_ptr<Engine>& engine, const ProgramName& name,
                                                PipelineOptions options, TextureFormat window);

  /// For the sync point. Starts the builds that edits call for and, once none is unfinished, puts them all in force.
  void sync();
  /// Waits until `sync` would do both.
  void catch_up();

  uint64_t builds() const { return builds_; }

 private:
  void start_rebuilds();
  LivePipeline::Outcome rebuild(const LivePipeline& pipeline, const Link::Outcome& linked);
  LivePipeline::Outcome start_build(std::shared_ptr<Engine> engine, std::shared_ptr<const LinkedProgram> program,
                                    PipelineOptions options);
  /// Whether no build is unfinished.
  bool finish_rebuilds(bool wait);
  void settle(LivePipeline& pipeline);

  Definitions& definitions_;
  OnDiagnostic warn_;
  std::vector<std::weak_ptr<LivePipeline>> pipelines_;
  uint64_t revision_ = 0;
  bool rebuilding_ = false;
  uint64_t builds_ = 0;
};

}  // namespace limn::engine
