#pragma once

#include <optional>

#include "compiler/passes/extract_sites.hpp"

namespace limn::passes {

/// A kernel that gives the picture of a `shade` or a `feedback` under this blend, from the same arguments. There is
/// none if the code needs its neighbours or the rasteriser, or if the kernel would have too many bindings.
std::optional<ExtractedSite> draw_as_compute(ir::Module& module, const ExtractedSite& drawn, Blend blend);

}  // namespace limn::passes
