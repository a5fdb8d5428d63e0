#pragma once

#include "compiler/passes/site_reports.hpp"

namespace limn::passes {

/// Ends the author's loops once an invocation has taken `targets.loop_budget` turns of them, and reports that where the
/// stage can. A stage whose loops all count between constants is left as it is.
void guard_loops(ir::Module& module, ir::Shader& shader, CodeTargets targets, SiteReports& reports,
                 const SourceMap& sources);

}  // namespace limn::passes
