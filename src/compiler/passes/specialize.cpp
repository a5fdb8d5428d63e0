#include "compiler/passes/specialize.hpp"

#include "compiler/passes/cloner.hpp"
#include "compiler/passes/resolve_arguments.hpp"

namespace limn::passes {

using namespace ir;

Shader specialize(Module& module, std::span<const Entry> entries, const Site* site, ShaderInputs& inputs,
                  Diagnostics& diagnostics, SiteReports* reports) {
  Cloner::Context context{module, site, inputs, diagnostics, reports};
  context.shader.functions.reserve(16);
  context.shader.entries.assign(entries.begin(), entries.end());
  context.operands.reserve(16);
  for (Entry& entry : context.shader.entries) {
    context.entry = &entry;
    context.made.clear();
    const PathId arguments =
        site != nullptr && site->is_parallel_for() ? Cloner::with_own_item(inputs.paths(), 0, 0) : 0;
    const Cloner::Specialization made = Cloner(context, module.functions[entry.function], nullptr).run(arguments);
    if (made.inlined > Cloner::max_inlined_instructions) {
      diagnostics.error(entry.span, "shader-too-large",
                        "with its calls inlined this has more than {} instructions; call in a loop, or split it",
                        Cloner::max_inlined_instructions);
    }
    entry.function = made.function;
  }
  if (!diagnostics.failed()) resolve_arguments(module, context.shader);
  return std::move(context.shader);
}

}  // namespace limn::passes
