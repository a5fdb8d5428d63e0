#pragma once

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include "rhi/types.hpp"

namespace limn::rhi {

enum class ObjectKind : uint8_t { buffer, texture, view, sampler, shader, bind_layout, bind_group, pipeline };
inline constexpr size_t object_kind_count = static_cast<size_t>(ObjectKind::pipeline) + 1;

/// Commands as the backend got them, in abandoned encoders too.
struct CommandCounts {
  uint64_t encoders = 0;
  uint64_t render_passes = 0;
  uint64_t transitions = 0;  ///< Less those that cost nothing.
  uint64_t pipelines = 0;
  uint64_t bind_groups = 0;
  uint64_t draws = 0;
  uint64_t dispatches = 0;
  uint64_t copies = 0;  ///< With writes and clears.
};

/// Lets a test see and steer a device on the null backend, which runs no commands and reads back zeroes.
struct NullProbe {
  /// While set, a submission finishes only when the device waits for it, or when `finished` is raised.
  bool hold_submissions = false;
  Serial finished = 0;
  /// So many of the next submits fail with `out-of-memory`.
  uint32_t failing_submits = 0;
  /// So many of the next buffers and textures fail with `out-of-memory`.
  uint32_t failing_allocations = 0;
  /// So many of the next pipelines fail to build, with `pipeline-failed`.
  std::atomic<uint32_t> failing_pipelines = 0;
  /// While set, every submit and wait fails with `device-lost`.
  bool lost = false;
  /// What each draw, dispatch and copy takes on the clock that timers read.
  uint64_t command_nanoseconds = 0;

  CommandCounts encoded;
  uint64_t submits = 0;
  uint64_t abandons = 0;  ///< Of open encoders.
  uint64_t stalls = 0;    ///< Waits for a submission that had not finished.

  /// While set, `log` gets a line for each event. That allocates. A line is one of:
  /// `create <label>`, `destroy <label>`, `pass <label>`, `pipeline <label>`, `draw <count>x<instances>`, `dispatch`,
  /// `copy to <label>`, `transition <label>`, `submit` or `abandon`. Only buffers, textures and views log their lives.
  bool logging = false;
  std::vector<std::string> log;

  /// Objects of the backend, so one counts as destroyed only when the GPU is done with it.
  uint64_t created(ObjectKind kind) const { return creations[static_cast<size_t>(kind)]; }
  uint64_t destroyed(ObjectKind kind) const { return destructions[static_cast<size_t>(kind)]; }
  uint64_t alive(ObjectKind kind) const { return created(kind) - destroyed(kind); }

  std::array<std::atomic<uint64_t>, object_kind_count> creations{};
  std::array<std::atomic<uint64_t>, object_kind_count> destructions{};
};

}  // namespace limn::rhi
