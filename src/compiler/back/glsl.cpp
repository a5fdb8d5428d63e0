#include "compiler/back/glsl.hpp"

#include <array>

#include "compiler/back/glsl_module.hpp"
#include "compiler/passes/lower_for_text.hpp"

namespace limn::back {

std::vector<std::string> write_glsl(ir::Module& module, ir::Shader shader) {
  // NVIDIA's GL compiler (580) can take `uint(b)` to be signed, so conversions of bools are spelled out too.
  static constexpr std::array lowerings{
      &passes::lower_division,    &passes::lower_shifts,       &passes::lower_unordered_ranges,
      &passes::lower_exponents,   &passes::lower_base_samples, &passes::lower_conversions,
      &passes::lower_integer_dot, &passes::lower_indexing,     &passes::lower_column_arguments,
  };
  for (ir::Function& function : shader.functions) {
    passes::merge_short_circuits(module, function);
    passes::lower(module, function, lowerings);
    passes::lower(module, function, std::array{&passes::lower_components, &passes::lower_nested_bounds});
    passes::lower_switch_continues(module, function);
  }
  passes::flatten_uniforms(module, shader, passes::UniformRules::std140);

  const std::vector<Effect> effects = effects_of(shader);
  std::vector<std::string> texts;
  texts.reserve(shader.entries.size());
  for (const ir::Entry& entry : shader.entries) texts.push_back(GlslModule(module, shader, effects, entry).finish());
  return texts;
}

}  // namespace limn::back
