#include "compiler/shaders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "base/fail.hpp"
#include "compiler/back/code.hpp"
#include "compiler/passes/features.hpp"
#include "compiler/passes/link.hpp"
#include "compiler/passes/named_ports.hpp"
#include "compiler/passes/tailoring.hpp"

namespace limn {
namespace {

int rank(ShaderStage stage) { return stage == ShaderStage::fragment ? INT_MAX : static_cast<int>(stage); }

template <class Item>
Result<const Item*> find_named(const std::vector<Item>& items, std::string_view name, std::string_view id,
                               std::string_view what) {
  if (const auto exact = std::ranges::find(items, name, &Item::full_name); exact != items.end()) return &*exact;
  for (const bool standard : {false, true}) {
    const auto fits = [&](const Item& each) { return each.standard == standard && each.name == name; };
    const auto first = std::ranges::find_if(items, fits);
    if (first == items.end()) continue;
    const auto second = std::find_if(first + 1, items.end(), fits);
    if (second == items.end()) return &*first;
    return fail(id, "'{}' could be '{}' or '{}'", name, first->full_name, second->full_name);
  }
  return fail(id, "there is no {} '{}'", what, name);
}

Result<const ir::NamedProgram*> find_program(const ir::Module& module, std::string_view name) {
  return find_named(module.programs, name, "unknown-program", "program");
}

Result<const ir::Callable*> find_link(const ir::Module& module, std::string_view name) {
  return find_named(module.chainables, name, "unknown-function", "@surface or @pixel_effect function");
}

std::vector<std::string> stages_of(const ir::Module& module, const ir::NamedProgram& program) {
  std::vector<std::string> stages;
  stages.reserve(program.entries.size());
  for (const uint32_t entry : program.entries) stages.emplace_back(module.entries[entry].full_name);
  return stages;
}

}  // namespace

Shaders::Shaders(std::unique_ptr<ir::Module> module, SourceMap sources, std::shared_ptr<const front::ModuleStore> names)
    : names_(std::move(names)), sources_(std::move(sources)), module_(std::move(module)) {
  for (const ir::Entry& each : module_->entries) {
    if (!each.standard) entries_.push_back({std::string(each.full_name), each.stage, sources_.place(each.span)});
  }
  for (const ir::NamedProgram& each : module_->programs) {
    (each.standard ? standard_programs_ : programs_)
        .push_back({std::string(each.name), stages_of(*module_, each), sources_.place(each.span)});
  }
  for (const ir::Callable& each : module_->chainables) {
    chainables_.push_back({std::string(each.full_name),
                           each.kind == CallKind::surface ? ChainKind::surface : ChainKind::pixel_effect,
                           passes::describe_parameters(each), sources_.place(each.span),
                           passes::moves_vertices(*module_, each), passes::needs_fragments(*module_, each)});
  }
  for (const ir::Global& global : module_->globals) {
    if (!global.in_named_group && !global.gpu.is_bound()) continue;
    const auto add = [&](std::string_view name, std::string_view block = {}) {
      variables_.push_back({std::string(name), global.gpu.group});
      if (!block.empty()) variables_.push_back({fmt::format("{}.{}", block, name), global.gpu.group});
    };
    const bool in_block = global.kind != ir::GlobalKind::gpu && !global.type->holds_references;
    add(global.gpu.name, in_block ? named_groups[global.gpu.group] : "");
    if (global.type->holds_references) {
      const ir::TypeRef held = global.type->is(ir::TypeKind::box) ? global.type->element : global.type;
      for (const ir::Member& member : held->members) add(fmt::format("{}.{}", global.gpu.name, member.name));
    }
    if (global.gpu.space != ir::AddressSpace::uniform) continue;
    for (const ir::Member& member : global.type->members) add(member.name, global.gpu.name);
  }
}

Shaders::~Shaders() = default;

bool Shaders::has_program(std::string_view name) const { return find_program(*module_, name).has_value(); }

Result<const Shaders::Chainable*> Shaders::find_chainable(std::string_view name) const {
  LIMN_LET(const ir::Callable* found, find_link(*module_, name));
  return &chainables_[static_cast<size_t>(found - module_->chainables.data())];
}

Result<Blueprint> Shaders::link(std::span<const std::string> entry_points, CodeTargets targets,
                                const Variant& variant) const {
  std::vector<ir::Entry> stages;
  for (const std::string& name : entry_points) {
    LIMN_LET(const ir::Entry* entry, find_named(module_->entries, name, "unknown-entry-point", "entry point"));
    stages.push_back(*entry);
  }
  std::vector<const ir::Callable*> chain;
  for (const std::string& name : variant.chain) {
    LIMN_LET(chain.emplace_back(), find_link(*module_, name));
  }
  if (stages.empty()) return fail("stage-mismatch", "a program needs at least one stage");
  std::ranges::stable_sort(stages, {}, [](const ir::Entry& each) { return rank(each.stage); });
  Blueprint blueprint{SiteKind::program, fmt::format("{}", fmt::join(entry_points, " + ")),
                      sources_.place(stages[0].span)};

  const std::scoped_lock lock(mutex_);
  Diagnostics diagnostics(sources_);
  passes::Tailoring tailoring(*module_, variant.flags, chain, diagnostics);
  passes::match_named_ports(*module_, stages);
  passes::check_stages(*module_, stages, diagnostics);
  for (ir::Entry& stage : stages) tailoring.fit(stage);
  if (!diagnostics.failed()) {
    passes::ProgramInputs inputs = passes::inputs_for(*module_, stages, !chain.empty());
    ir::Shader shader = passes::link(*module_, std::move(stages), inputs, blueprint, diagnostics);
    if (!diagnostics.failed()) back::write_code(*module_, std::move(shader), targets, blueprint, diagnostics);
  }
  if (diagnostics.failed()) return Failure(std::move(diagnostics.take().front()));
  return blueprint;
}

Result<Blueprint> Shaders::link(std::string_view program, CodeTargets targets, const Variant& variant) const {
  LIMN_LET(const ir::NamedProgram* named, find_program(*module_, program));
  Result<Blueprint> blueprint = link(stages_of(*module_, *named), targets, variant);
  if (blueprint) {
    blueprint->label = named->name;
    blueprint->place = sources_.place(named->span);
  } else {
    blueprint.error().notes.push_back({fmt::format("in the program '{}'", program), sources_.place(named->span)});
  }
  return blueprint;
}

}  // namespace limn
