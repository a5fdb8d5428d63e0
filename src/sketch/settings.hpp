#pragma once

#include <string_view>
#include <vector>

#include "blueprint/program.hpp"

namespace limn::sketch {

/// A value for a widget variable.
struct Setting {
  uint32_t variable;
  std::vector<Word> value;
};

/// A variable of another module also goes by the end of its name, unless that could mean two.
Result<const Variable*> find_widget(const Program& program, std::string_view name);

/// Reads `name=value`. A slider takes a number in its range, a toggle `true` or `false`, and a colour `r,g,b` in linear
/// values or `#rrggbb` in sRGB, each with an alpha too if the variable has one.
Result<Setting> parse_setting(const Program& program, std::string_view text);

}  // namespace limn::sketch
