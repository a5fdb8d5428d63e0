#pragma once

#include <string>

#include "compiler/javascript.hpp"

namespace limn::app {

/// The bytes of the asset `<font>`: the outlines, advances and kerning that the JavaScript core paints text with.
std::string glyph_file(const JavaScript& program);

}  // namespace limn::app
