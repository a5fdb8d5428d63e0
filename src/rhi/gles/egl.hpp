#pragma once

#include <memory>
#include <vector>

#include "rhi/surface.hpp"

namespace limn::rhi::gles {

/// Contexts that need no display, one for each of the first `most` devices that work. Software comes last.
Result<std::vector<std::unique_ptr<GlContext>>> open_headless_contexts(size_t most, bool debug);

}  // namespace limn::rhi::gles
