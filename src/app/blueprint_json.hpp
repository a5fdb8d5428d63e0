#pragma once

#include <span>
#include <string>

#include "app/shader_file.hpp"

namespace limn::app {

/// The document that docs/blueprints.schema.json describes. Each blueprint has its WGSL.
std::string blueprints_to_json(std::span<const NamedBlueprint> blueprints);

}  // namespace limn::app
