#include "compiler/back/spirv.hpp"

#include <algorithm>

#include "compiler/back/spirv_function.hpp"
#include "compiler/passes/lower.hpp"

namespace limn::back {
namespace {

using namespace ir;
using ir::Instruction;

void lower(Module& module, Function& function) {
  static constexpr std::array lowerings{
      &passes::lower_division,    &passes::lower_shifts,   &passes::lower_ranges,
      &passes::lower_exponents,   &passes::lower_images,   &passes::lower_conversions,
      &passes::lower_integer_dot, &passes::lower_indexing, &passes::lower_pointer_arguments,
  };
  passes::lower(module, function, lowerings);
}

/// Writes the functions that `out` lacks, which are all but `written`.
std::vector<uint32_t> finish(SpirvModule& out, Module& module, Shader& shader, std::span<const FunctionId> written) {
  std::vector<FunctionId> rest;
  rest.reserve(shader.functions.size());
  for (FunctionId id = 0; id < shader.functions.size(); ++id) {
    if (std::ranges::binary_search(written, id)) continue;
    lower(module, shader.functions[id]);
    rest.push_back(id);
  }
  SpirvEntries entries(out, shader);
  write_functions(out, &entries, module, shader, rest);
  Section entry_points = entries.entry_points();
  return out.finish(entry_points);
}

bool have_same_code(const Function& first, const Function& second) {
  const auto same = [](const Instruction& a, const Instruction& b) {
    return a.op == b.op && a.immediate == b.immediate && a.operand_count == b.operand_count && a.type == b.type;
  };
  return first.parameters == second.parameters && first.operands == second.operands &&
         std::ranges::equal(first.code, second.code, same);
}

}  // namespace

std::vector<uint32_t> write_spirv(Module& module, Shader shader) {
  SpirvModule out(shader);
  return finish(out, module, shader, {});
}

std::pair<std::vector<uint32_t>, std::vector<uint32_t>> write_spirv(Module& module, Shader shader, Shader twin) {
  std::vector<FunctionId> shared;
  for (FunctionId id = 0; id < twin.functions.size(); ++id) {
    const bool is_entry = std::ranges::count(shader.entries, id, &Entry::function) != 0;
    if (is_entry || !have_same_code(shader.functions[id], twin.functions[id])) continue;
    lower(module, shader.functions[id]);
    shared.push_back(id);
  }
  SpirvModule out(shader);
  write_functions(out, nullptr, module, shader, shared);
  SpirvModule other = out.fork(twin);
  return {finish(out, module, shader, shared), finish(other, module, twin, shared)};
}

}  // namespace limn::back
