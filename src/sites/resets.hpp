#pragma once

#include <optional>
#include <vector>

#include "blueprint/program.hpp"

namespace limn::sites {

/// The state code of the running program that loaded an asset which has changed since.
struct StaleCode {
  std::vector<uint32_t> initializers;
  bool setup = false;
};

struct ResetPlan {
  /// For each variable of the new program, the old one whose value it takes. If there is none, its initialiser runs.
  std::vector<std::optional<uint32_t>> kept;
  bool runs_setup = false;

  bool runs_code() const;
};

/// Decides what a save keeps. From an empty program, that is nothing.
ResetPlan plan_resets(const Program& before, const Program& after, const StaleCode& stale = {});

}  // namespace limn::sites
