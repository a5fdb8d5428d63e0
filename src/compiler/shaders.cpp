#include "compiler/shaders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "base/fail.hpp"
#include "compiler/back/code.hpp"
#include "compiler/passes/link.hpp"

namespace limn {
namespace {

int rank(ShaderStage stage) { return stage == ShaderStage::fragment ? INT_MAX : static_cast<int>(stage); }

}  // namespace

Shaders::Shaders(std::unique_ptr<ir::Module> module, SourceMap sources, std::shared_ptr<const front::ModuleStore> names)
    : names_(std::move(names)), sources_(std::move(sources)), module_(std::move(module)) {
  for (const ir::Entry& each : module_->entries) {
    entry_by_name_.emplace(each.full_name, entries_.size());
    entries_.push_back({std::string(each.full_name), each.stage, sources_.place(each.span)});
  }
  for (const ir::NamedProgram& each : module_->programs) {
    program_by_name_.emplace(each.name, programs_.size());
    Named& named = programs_.emplace_back(Named{std::string(each.name), {}, sources_.place(each.span)});
    for (const uint32_t entry : each.entries) named.stages.push_back(entries_[entry].name);
  }
  for (const ir::Global& global : module_->globals) {
    if (!global.in_named_group && !global.gpu.is_bound()) continue;
    const auto add = [&](std::string_view name, std::string_view block = {}) {
      variables_.push_back({std::string(name), global.gpu.group});
      if (!block.empty()) variables_.push_back({fmt::format("{}.{}", block, name), global.gpu.group});
    };
    const bool in_block = global.in_named_group && !global.type->is_handle() && !global.type->holds_references;
    add(global.gpu.name, in_block ? named_groups[global.gpu.group] : "");
    if (global.in_named_group || global.gpu.space != ir::AddressSpace::uniform) continue;
    for (const ir::Member& member : global.type->members) add(member.name, global.gpu.name);
  }
}

Shaders::~Shaders() = default;

Result<size_t> Shaders::find_entry(std::string_view name) const {
  if (const auto found = entry_by_name_.find(name); found != entry_by_name_.end()) return found->second;
  std::vector<size_t> alike;
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (module_->entries[i].name == name) alike.push_back(i);
  }
  if (alike.size() == 1) return alike[0];
  if (alike.empty()) return fail("unknown-entry-point", "there is no entry point '{}'", name);
  return fail("unknown-entry-point", "'{}' could be '{}' or '{}'", name, entries_[alike[0]].name,
              entries_[alike[1]].name);
}

Result<Blueprint> Shaders::link(std::span<const std::string> entry_points, CodeTargets targets) const {
  std::vector<ir::Entry> stages;
  for (const std::string& name : entry_points) {
    LIMN_LET(const size_t index, find_entry(name));
    stages.push_back(module_->entries[index]);
  }
  if (stages.empty()) return fail("stage-mismatch", "a program needs at least one stage");
  std::ranges::stable_sort(stages, {}, [](const ir::Entry& each) { return rank(each.stage); });
  Blueprint blueprint{SiteKind::program, fmt::format("{}", fmt::join(entry_points, " + ")),
                      sources_.place(stages[0].span)};

  const std::scoped_lock lock(mutex_);
  Diagnostics diagnostics(sources_);
  passes::check_stages(*module_, stages, diagnostics);
  if (!diagnostics.failed()) {
    ir::Shader shader = passes::link(*module_, std::move(stages), blueprint, diagnostics);
    if (!diagnostics.failed()) back::write_code(*module_, std::move(shader), targets, blueprint, diagnostics);
  }
  if (diagnostics.failed()) return Failure(std::move(diagnostics.take().front()));
  return blueprint;
}

Result<Blueprint> Shaders::link(std::string_view program, CodeTargets targets) const {
  const auto found = program_by_name_.find(program);
  if (found == program_by_name_.end()) return fail("unknown-program", "there is no program '{}'", program);
  const Named* named = &programs_[found->second];
  Result<Blueprint> blueprint = link(named->stages, targets);
  if (blueprint) {
    blueprint->label = named->name;
    blueprint->place = named->place;
  } else {
    blueprint.error().notes.push_back({fmt::format("in the program '{}'", program), named->place});
  }
  return blueprint;
}

}  // namespace limn
