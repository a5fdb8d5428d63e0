#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace limn::back::js {

/// A literal, laid out to be read, for a line that is indented so many times.
std::string write_data(const nlohmann::ordered_json& data, size_t depth);

}  // namespace limn::back::js
