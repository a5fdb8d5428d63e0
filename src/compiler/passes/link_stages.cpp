#include <algorithm>

#include "compiler/passes/link.hpp"

namespace limn::passes {
namespace {

using namespace ir;

bool has(std::span<const Entry> entries, ShaderStage stage) {
  return std::ranges::count(entries, stage, &Entry::stage) != 0;
}

/// WGSL's default for `flat` is `first`, and `either` may be that too.
bool interpolated_alike(const Varying& a, const Varying& b) {
  return a.interpolation == b.interpolation && (a.sampling == b.sampling || a.interpolation == Interpolation::flat);
}

void check_input(const Entry& giver, const Entry& taker, const Varying& input, Diagnostics& diagnostics) {
  const bool located = input.port >= Port::location;
  if (!located && !input.per_vertex) return;
  const std::string port = input.by_name ? fmt::format("'{}'", input.name)
                           : located     ? fmt::format("@location({})", location_of(input.port))
                                         : "@builtin(position)";
  const auto output = std::ranges::find(giver.outputs, input.port, &Varying::port);
  if (output == giver.outputs.end() ||
      (giver.stage == ShaderStage::tess_control && output->per_vertex != input.per_vertex)) {
    diagnostics.error(input.span, "stage-mismatch", "'{}' takes {}, which '{}' does not give", taker.name, port,
                      giver.name);
    return;
  }
  if (output->declared != input.declared) {
    diagnostics.error(input.span, "stage-mismatch", "'{}' takes {} as {}, but '{}' gives {}", taker.name, port,
                      to_string(input.declared), giver.name, to_string(output->declared));
  } else if (taker.stage == ShaderStage::fragment && !interpolated_alike(*output, input)) {
    diagnostics.error(input.span, "stage-mismatch", "'{}' and '{}' interpolate {} in different ways", giver.name,
                      taker.name, port);
  } else {
    return;
  }
  diagnostics.note(output->span, "it is given here");
}

void check_neighbours(const Entry& giver, const Entry& taker, Diagnostics& diagnostics) {
  if (giver.stage == taker.stage || giver.stage == ShaderStage::compute || taker.stage == ShaderStage::compute) {
    diagnostics.error(taker.span, "stage-mismatch", "the {} stage '{}' and the {} stage '{}' cannot be in one program",
                      name_of(giver.stage), giver.name, name_of(taker.stage), taker.name);
    return;
  }
  const uint32_t given = giver.stage == ShaderStage::tess_control ? giver.vertices_in
                         : giver.stage != ShaderStage::tess_eval  ? 0
                         : giver.domain == PatchDomain::isolines  ? 2
                                                                  : 3;
  if (given != 0 && taker.vertices_in != 0 && given != taker.vertices_in) {
    diagnostics.error(taker.span, "stage-mismatch", "'{}' takes {} vertices, but '{}' gives {}", taker.name,
                      taker.vertices_in, giver.name, given);
  }
  for (const Varying& input : taker.inputs) check_input(giver, taker, input, diagnostics);
}

}  // namespace

void check_stages(const Module& module, std::span<const Entry> entries, Diagnostics& diagnostics) {
  const Entry& first = entries.front();
  if (entries.size() > 1 && has(entries, ShaderStage::tess_control) != has(entries, ShaderStage::tess_eval)) {
    diagnostics.error(first.span, "stage-mismatch", "a program has both tessellation stages, or neither");
    return;
  }
  for (size_t i = 1; i < entries.size(); ++i) check_neighbours(entries[i - 1], entries[i], diagnostics);
  const std::span<const Entry> later = entries.size() > 1 ? entries : module.entries;
  if (first.stage == ShaderStage::vertex && std::ranges::count(first.outputs, Port::position, &Varying::port) == 0 &&
      !has(later, ShaderStage::tess_eval) && !has(later, ShaderStage::geometry)) {
    diagnostics.error(first.span, "missing-output", "a vertex stage must return @builtin(position)");
  }
}

}  // namespace limn::passes
