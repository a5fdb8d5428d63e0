#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/resources.hpp"
#include "graph/outline.hpp"

namespace limn::graph {

/// A `profile` block. Blocks with one name and one parent are one scope. Its times include those of its children.
struct ProfiledScope {
  std::string_view name;
  uint32_t parent = none;  ///< It comes before its children.
  uint32_t depth = 0;
  size_t passes_before = 0;  ///< How many had been declared when it was first opened.
  double cpu_ms = 0;
  double gpu_ms = 0;
};

/// One run of a `profile` block on the CPU, with its waits.
struct ScopeVisit {
  uint32_t scope;
  double start_ms;  ///< From the frame's start.
  double length_ms;
};

/// A resource as one submission saw it. The two sides of a feedback texture are two of these, with one `id`.
struct ProfiledResource {
  std::string_view name;
  engine::Shape shape;
  engine::ResourceId id;  ///< Null unless the engine holds it.
  bool transient = false;
};

struct ProfiledUse {
  uint32_t resource;
  rhi::Usage usage;
  Mode mode;
  Role role;

  bool clears() const { return mode == Mode::overwrite && (role == Role::color || role == Role::depth); }
};

/// A site that draws in a pass which another site opened.
struct ProfiledSite {
  std::string_view name;
  std::string_view excerpt;
};

struct ProfiledPass {
  std::string_view name;
  std::string_view choices;
  std::string_view file;  ///< Empty if it has no place.
  std::string_view excerpt;
  uint32_t line = 0;
  PassTag tag = PassTag::authored;
  uint32_t scope = none;    ///< The innermost that was open when it was declared.
  uint32_t submission = 0;  ///< Within its frame.
  rhi::WorkCounts work;
  std::span<const ProfiledUse> uses;
  std::span<const ProfiledSite> joined;
  double gpu_ms = 0;          ///< With the barriers before it.
  uint64_t gpu_start_ns = 0;  ///< On the GPU's clock.
};

/// What one frame did. It owns all that it refers to, so it does not depend on the program that drew it.
struct FrameProfile {
  /// Authored, generated and clearing passes, and what they hold.
  struct Physical {
    uint32_t passes = 0;
    uint32_t clears = 0;  ///< Attachments, whether or not a pass goes on to draw into them.
    rhi::WorkCounts work;
  };

  uint64_t number = 0;  ///< Counts all frames from 0, profiled or not.
  std::chrono::steady_clock::time_point start;
  double cpu_ms = 0;     ///< From its start to its last submission, less `waited_ms`.
  double waited_ms = 0;  ///< For the GPU.
  double gpu_ms = 0;     ///< Of all passes.
  bool timed = false;    ///< Otherwise some or all GPU times are missing, and zero.

  rhi::WorkCounts logical;  ///< What the author asked for.
  Physical physical;
  std::vector<ProfiledPass> passes;  ///< All that ran, in order.
  std::vector<ProfiledScope> scopes;
  std::vector<ScopeVisit> visits;
  std::vector<ProfiledResource> resources;
  std::vector<double> submissions_ms;  ///< When each was made, from `start`.
  Arena arena;

  /// The names from the outermost scope in. It is empty for `none`.
  std::vector<std::string_view> path(uint32_t scope) const;
};

std::string_view name_of(PassTag tag);

}  // namespace limn::graph
