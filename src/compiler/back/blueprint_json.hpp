#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "blueprint/blueprint.hpp"

namespace limn::back {

/// As docs/blueprints.schema.json has it, with its WGSL.
nlohmann::ordered_json describe_blueprint(std::string_view name, const Blueprint& blueprint);

}  // namespace limn::back
