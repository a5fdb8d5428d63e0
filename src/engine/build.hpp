#pragma once

#include <array>
#include <memory>

#include "engine/engine.hpp"
#include "engine/linked_program.hpp"
#include "limn/pipeline.hpp"

namespace limn::engine {

/// A pipeline as one revision of a named program gives it. Its objects go once the frames that use them have finished.
/// Recovery from a lost device gives it new ones, so read `handle` and `layouts` in the frame that uses them.
struct Build {
  Build(std::shared_ptr<Engine> owner, std::shared_ptr<const LinkedProgram> linked, PipelineOptions chosen)
      : engine(std::move(owner)), program(std::move(linked)), options(std::move(chosen)) {}
  Build(const Build&) = delete;
  Build& operator=(const Build&) = delete;
  ~Build();

  /// For a compute stage, to which no option applies.
  Result<> start_kernel();
  /// Checks that the program, the options and the device suit each other, and sets the driver to work.
  Result<> start();
  /// Does that again, on a device that was reopened.
  Result<> create();

  const std::shared_ptr<Engine> engine;
  const std::shared_ptr<const LinkedProgram> program;
  const PipelineOptions options;
  bool is_kernel = false;
  rhi::Pipeline handle;
  /// Null for an empty group. Each uniform buffer takes a dynamic offset.
  std::array<rhi::BindLayout, Group::count> layouts;
};

/// Nothing for those that no texture can have.
std::optional<rhi::Dimension> dimension_of(TextureDimension dimension);
/// What a slot asks of its texture or buffer.
rhi::Usage usage_of(const Slot& slot);

}  // namespace limn::engine
