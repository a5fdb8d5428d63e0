#pragma once

#include <vector>

#include "blueprint/blueprint.hpp"
#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"

namespace limn::passes {

struct ExtractedSite {
  ir::Shader shader;
  Blueprint blueprint;       ///< All but its code and its hash.
  bool onto_canvas = false;  ///< As far as the code says.
};

/// Makes a self-contained shader of each site, and finds what it captures. Each `site` instruction is left with the
/// operands that the blueprint describes, and with the index of its site in the result.
std::vector<ExtractedSite> extract_sites(ir::Module& module, CodeTargets targets, Diagnostics& diagnostics);

}  // namespace limn::passes
