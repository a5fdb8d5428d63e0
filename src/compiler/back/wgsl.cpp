#include "compiler/back/wgsl.hpp"

#include <array>

#include "compiler/back/wgsl_module.hpp"
#include "compiler/passes/lower_for_text.hpp"

namespace limn::back {
namespace {

/// Tint's limit.
constexpr size_t max_statement_depth = 127;

}  // namespace

void name_entry_points(ir::Module& module, ir::Shader& shader) {
  Namer names(wgsl_vocabulary(), Namer::Scope::module);
  for (ir::Entry& entry : shader.entries) {
    const std::string name = names.claim(entry.name);
    if (name != entry.name) entry.name = {module.arena.copy(std::span(name)).data(), name.size()};
  }
}

std::string write_wgsl(ir::Module& module, ir::Shader shader, ShaderFeatures features, Diagnostics& diagnostics) {
  static constexpr std::array lowerings{
      &passes::lower_unordered_ranges,  &passes::lower_exponents,        &passes::lower_constant_indices,
      &passes::lower_pointer_arguments, &passes::lower_exchange_results,
  };
  for (ir::Function& function : shader.functions) {
    passes::merge_short_circuits(module, function);
    passes::lower(module, function, lowerings);
  }
  passes::flatten_uniforms(module, shader, passes::UniformRules::wgsl);
  for (ir::Function& function : shader.functions) passes::hide_constants(module, function);

  const std::vector<Effect> effects = effects_of(shader);
  WgslModule text(module, shader, effects);
  std::string written = text.finish(features);
  if (text.deepest().depth > max_statement_depth) {
    diagnostics.error(
        text.deepest().span, "target-lacks",
        "webgpu lacks 'deep-nesting', which this needs; move some of the blocks around it into a function");
  }
  return written;
}

}  // namespace limn::back
