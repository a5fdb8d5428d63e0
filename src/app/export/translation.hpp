#pragma once

#include <span>
#include <string>

#include "blueprint/source.hpp"

namespace limn::app {

/// In the form that `compiler/shipped/format.hpp` gives. `translation` is null after an error.
std::string encode_translation(const Source* translation, std::span<const Diagnostic> diagnostics);

}  // namespace limn::app
