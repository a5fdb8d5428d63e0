#include "compiler/back/spirv.hpp"

#include <array>

#include "compiler/back/spirv_function.hpp"
#include "compiler/passes/lower.hpp"

namespace limn::back {

std::vector<uint32_t> write_spirv(ir::Module& module, ir::Shader shader) {
  static constexpr std::array lowerings{
      &passes::lower_division,    &passes::lower_shifts,   &passes::lower_ranges,
      &passes::lower_exponents,   &passes::lower_images,   &passes::lower_conversions,
      &passes::lower_integer_dot, &passes::lower_indexing, &passes::lower_pointer_arguments,
  };
  for (ir::Function& function : shader.functions) passes::lower(module, function, lowerings);
  SpirvModule out(shader);
  SpirvEntries entries(out, shader);
  write_functions(out, entries, module, shader);
  Section entry_points = entries.entry_points();
  return out.finish(entry_points);
}

}  // namespace limn::back
