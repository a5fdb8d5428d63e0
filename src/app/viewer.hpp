#pragma once

#include <string>
#include <string_view>

#include "app/commands.hpp"

namespace limn::app {

/// What a resolver calls the sketch that shows a model.
inline constexpr std::string_view viewer_entry = "<viewer>.limn";

bool is_model(std::string_view path);

/// The source of that sketch, which hands the options to `std/viewer.limn`. The paths of the model and the environment
/// are its resolver's.
std::string write_viewer(std::string_view model, const ModelOptions& options = {},
                         const std::optional<Background>& background = {});

}  // namespace limn::app
