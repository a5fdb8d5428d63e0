#pragma once

#include <span>

#include "app/export/page.hpp"

/// Widget variables, as a page knows them.
namespace limn::app {

/// Takes `name=value`, and fails as `run` does, also for a setting that a toy's translation has refused.
Result<Values> parse_values(const ShaderFile& file, std::span<const std::string> settings);

/// The interface `Values`, which completes the bundle `sketch.d.ts`.
std::string declare_values(const Program& program);

}  // namespace limn::app
