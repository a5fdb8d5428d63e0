#include "compiler/passes/extract_sites.hpp"

#include <array>

#include "compiler/passes/site_inputs.hpp"
#include "compiler/passes/specialize.hpp"
#include "compiler/passes/stage_rules.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

std::string label_of(SiteKind kind, const Place& place) {
  static constexpr std::array<std::string_view, 4> keywords{"shade", "feedback", "draw", "parallel for"};
  const std::string_view file = std::string_view(place.file).substr(place.file.rfind('/') + 1);
  return fmt::format("{} at {}:{}", keywords[static_cast<size_t>(kind)], file, place.line);
}

ExtractedSite extract(Module& module, const Site& site, SiteInputs& inputs, Diagnostics& diagnostics) {
  Blueprint blueprint{.kind = site.kind, .place = diagnostics.sources().place(site.span), .draw = site.draw};
  blueprint.label = label_of(site.kind, blueprint.place);
  const std::array entries{Entry{ShaderStage::vertex, site.vertex, "vertex_main", site.span},
                           Entry{ShaderStage::fragment, site.fragment, "fragment_main", site.span}};
  Shader shader = specialize(module, entries, &site, inputs, diagnostics);
  inputs.describe(blueprint);
  blueprint.features = features_of(shader);
  DrawState& draw = *blueprint.draw;
  for (const Varying& input : shader.entries[0].inputs) {
    if (input.port >= Port::location) draw.attributes.push_back(static_cast<MeshAttribute>(location_of(input.port)));
  }
  std::ranges::sort(draw.attributes);
  draw.discards = std::ranges::any_of(shader.functions, [](const Function& function) {
    return std::ranges::count(function.code, Op::discard, &Instruction::op) != 0;
  });
  return {std::move(shader), std::move(blueprint)};
}

/// `inputs` has an entry for each site of the function, and `first` is the index of the first one's blueprint.
void pass_inputs(Module& module, Function& host, std::span<const SiteInputs> inputs, uint32_t first) {
  uint32_t next = 0;
  rewrite(module, host,
          [&](Builder& build, const Instruction& instruction, Builder::Operands given) -> std::optional<ValueId> {
            if (instruction.op != Op::site) return std::nullopt;
            const Builder::Operands kept = given.first(module.sites[instruction.immediate].first_capture());
            std::vector<ValueId> operands = inputs[next].evaluate(build, given);
            operands.insert(operands.begin(), kept.begin(), kept.end());
            return build.emit(Op::site, instruction.type, operands, first + next++);
          });
}

}  // namespace

std::vector<ExtractedSite> extract_sites(Module& module, Diagnostics& diagnostics) {
  std::vector<ExtractedSite> extracted;
  extracted.reserve(module.sites.size());
  UniformLayout layout(module.types);
  std::vector<SiteInputs> inputs;
  for (Function& function : module.functions) {
    const auto first = static_cast<uint32_t>(extracted.size());
    inputs.clear();
    for (const Instruction& instruction : function.code) {
      if (instruction.op != Op::site) continue;
      const Site& site = module.sites[instruction.immediate];
      extracted.push_back(extract(module, site, inputs.emplace_back(module, site, layout), diagnostics));
    }
    if (!inputs.empty() && !diagnostics.failed()) pass_inputs(module, function, inputs, first);
  }
  return extracted;
}

}  // namespace limn::passes
