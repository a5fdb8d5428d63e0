#include "compiler/passes/extract_sites.hpp"

#include <array>

#include "compiler/passes/call_order.hpp"
#include "compiler/passes/guard_loops.hpp"
#include "compiler/passes/kernel_on_host.hpp"
#include "compiler/passes/kernel_stage.hpp"
#include "compiler/passes/specialize.hpp"
#include "compiler/passes/stage_rules.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

std::string label_of(const Site& site, const Place& place) {
  static constexpr std::array<std::string_view, 4> keywords{"shade", "feedback", "draw", "parallel for"};
  const std::string_view file = std::string_view(place.file).substr(place.file.rfind('/') + 1);
  const bool dispatches = site.kind == SiteKind::compute && !site.is_parallel_for();
  const std::string_view what = site.compute.generated ? "counts"
                                : dispatches           ? site.kernel.name
                                                       : keywords[static_cast<size_t>(site.kind)];
  return fmt::format("{} at {}:{}", what, file, place.line);
}

void describe_draw(const Shader& shader, DrawState& draw) {
  for (const Varying& input : shader.entries[0].inputs) {
    if (input.port >= Port::location) draw.attributes.push_back(static_cast<MeshAttribute>(location_of(input.port)));
  }
  std::ranges::sort(draw.attributes);
  draw.discards = std::ranges::any_of(shader.functions, [](const Function& function) {
    return std::ranges::count(function.code, Op::discard, &Instruction::op) != 0;
  });
}

void describe_dispatch(const Shader& shader, ComputeState& compute) {
  compute.workgroups = {{shader.entries[0].workgroup}};
  for (const GpuVariable& variable : shader.variables) {
    if (variable.space == AddressSpace::workgroup)
      compute.workgroup_bytes += static_cast<uint32_t>(align_up(variable.type->size, 16));
  }
}

class Extractor {
 public:
  Extractor(Module& module, CodeTargets targets, Diagnostics& diagnostics)
      : module_(module), targets_(targets), diagnostics_(diagnostics), layout_(module.types) {}

  std::vector<ExtractedSite> run() && {
    if (module_.sites.empty()) return {};
    std::vector<FunctionId> roots = state_roots(module_);
    for (const Export& each : module_.exports) roots.push_back(each.function);
    std::vector<bool> runs(module_.functions.size());
    for (const FunctionId id : callees_first(module_, roots)) runs[id] = true;

    extracted_.reserve(module_.sites.size());
    for (FunctionId id = 0; id < runs.size(); ++id) {
      Function& function = module_.functions[id];
      if (std::ranges::count(function.code, Op::site, &Instruction::op) == 0) continue;
      // The function stays whole meanwhile, in case one of its sites calls it.
      Function replaced;
      Builder build(module_, replaced);
      transcribe(build, function, [&](Builder&, const Instruction& each, Builder::Operands given) {
        return each.op == Op::site ? std::optional(replace(build, module_.sites[each.immediate], given, runs[id]))
                                   : std::nullopt;
      });
      function.code = std::move(replaced.code);
      function.operands = std::move(replaced.operands);
    }
    return std::move(extracted_);
  }

 private:
  ValueId replace(Builder& build, const Site& site, Builder::Operands given, bool runs) {
    // Some functions of `std/` have a site for when the host calls them, and kernels have no use for that.
    if (!runs && !diagnostics_.sources().in_user_code(site.span)) return 0;
    SiteInputs inputs(module_, site, layout_);
    extracted_.push_back(extract(site, inputs));
    if (diagnostics_.failed()) return build.emit(Op::site, none_type());
    std::vector<ValueId> operands = inputs.evaluate(build, given);
    operands.insert(operands.begin(), given.begin(), given.begin() + site.first_capture());
    build.emit(Op::site, none_type(), operands, static_cast<uint32_t>(extracted_.size() - 1));
    if (runs && site.is_parallel_for()) emit_kernel_loop(build, site, extracted_.back().shader, given);
    return 0;
  }

  ExtractedSite extract(const Site& site, SiteInputs& inputs) {
    Blueprint blueprint{.kind = site.kind, .place = diagnostics_.sources().place(site.span)};
    blueprint.label = label_of(site, blueprint.place);
    const bool draws = site.kind != SiteKind::compute;
    const std::array stages{Entry{ShaderStage::vertex, site.vertex, "vertex_main", site.span},
                            Entry{ShaderStage::fragment, site.fragment, "fragment_main", site.span}};
    SiteReports reports(module_, site, inputs, diagnostics_.sources());
    Shader shader = specialize(module_, draws ? std::span<const Entry>(stages) : std::span(&site.kernel, 1), &site,
                               inputs, diagnostics_, &reports);
    if (diagnostics_.failed()) return {};

    if (draws) {
      describe_draw(shader, blueprint.draw.emplace(site.draw));
    } else {
      describe_kernel(site, shader, inputs, blueprint.compute.emplace(site.compute));
    }
    AccessBinder binder(module_, site, inputs, shader);
    const bool float_atomics = targets_.float_atomics && !targets_.wgsl;
    if (!binder.run(!draws && blueprint.compute->items_per_invocation > 1, float_atomics, diagnostics_)) return {};
    guard_loops(module_, shader, targets_, reports, diagnostics_.sources());
    blueprint.reporting = reports.finish(shader);
    if (site.is_parallel_for()) add_kernel_stage(module_, *blueprint.compute, inputs, binder, shader);
    if (binder.out_of_room()) {
      diagnostics_.error(site.span, "uniforms-too-large",
                         "this site captures more than {} KiB; keep large data in a buffer",
                         ShaderInputs::max_block_bytes / 1024);
    }
    inputs.describe(blueprint);
    blueprint.features = features_of(shader);
    return {std::move(shader), std::move(blueprint), site.onto_canvas};
  }

  void describe_kernel(const Site& site, const Shader& shader, SiteInputs& inputs, ComputeState& compute) {
    compute.generated |= !diagnostics_.sources().in_user_code(site.span);
    if (!site.is_parallel_for()) return describe_dispatch(shader, compute);
    plan_kernel(shader, inputs.accesses(), compute);
    compute.makes_objects = makes_objects(module_, site);
  }

  Module& module_;
  CodeTargets targets_;
  Diagnostics& diagnostics_;
  UniformLayout layout_;
  std::vector<ExtractedSite> extracted_;
};

}  // namespace

std::vector<ExtractedSite> extract_sites(Module& module, CodeTargets targets, Diagnostics& diagnostics) {
  return Extractor(module, targets, diagnostics).run();
}

}  // namespace limn::passes
