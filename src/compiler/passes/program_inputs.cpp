#include "compiler/passes/program_inputs.hpp"

#include <algorithm>

#include "base/hash.hpp"

namespace limn::passes {

using namespace ir;

ProgramInputs::ProgramInputs(Module& module, std::span<const uint32_t> globals, bool captures_state)
    : ShaderInputs(module, nullptr), module_(module), layout_(module.types), captures_state_(captures_state) {
  std::vector<uint32_t> declared(globals.begin(), globals.end());
  std::ranges::stable_sort(declared, {}, [&](uint32_t each) { return module.globals[each].first_declared; });
  for (const uint32_t each : declared) {
    const Global& global = module.globals[each];
    if (!global.in_named_group) continue;
    const PathId path = paths_.intern({.op = Op::global, .immediate = each, .type = global.type}, global.span);
    Group& group = groups_[global.gpu.group];
    if (global.kind == GlobalKind::gpu || global.type->holds_references) {
      group.handles.push_back(path);
    } else {
      add_value(group, path);
    }
  }
}

const Global* ProgramInputs::root_of(PathId path) const {
  while (paths_[path].base != 0 && paths_[path].op != Op::call) path = paths_[path].base;
  return paths_[path].op == Op::global ? &module_.globals[paths_[path].immediate] : nullptr;
}

uint32_t ProgramInputs::group_of(PathId path) const {
  const Global* root = root_of(path);
  return root != nullptr && root->in_named_group ? root->gpu.group : chain_group;
}

/// State has a path even in the entry file, so that no name of the renderer's or of another module's is taken for it.
std::string_view ProgramInputs::name_of(PathId path) {
  const Global* root = root_of(path);
  std::string name = paths_.name(path);
  if (root != nullptr && root->kind == GlobalKind::state && !root->in_named_group)
    name.replace(0, root->gpu.name.size(), (root->name == root->gpu.name ? "package::" : "") + root->name);
  return {module_.arena.copy<char>(name).data(), name.size()};
}

std::optional<Constant> ProgramInputs::first_value(PathId path) const {
  const HostPath& step = paths_[path];
  if (step.op == Op::global) return module_.globals[step.immediate].gpu.first_value;
  const std::optional<Constant> whole = step.op == Op::part ? first_value(step.base) : std::nullopt;
  return whole ? std::optional(whole->part(step.immediate)) : std::nullopt;
}

uint32_t ProgramInputs::add_value(Group& group, PathId path) {
  const auto index = static_cast<uint32_t>(std::ranges::find(group.values, path) - group.values.begin());
  if (index < group.values.size()) return index;
  group.values.push_back(path);
  const Member& member = group.members.emplace_back(layout_.member(name_of(path), paths_[path].type));
  group.end = align_up(group.end, member.alignment) + member.size;
  return index;
}

std::optional<ShaderInputs::Uniform> ProgramInputs::uniform(Shader& shader, PathId path) {
  const uint32_t index = group_of(path);
  Group& group = groups_[index];
  const uint32_t member = add_value(group, path);
  if (group.end > max_block_bytes) return std::nullopt;
  if (group.block == nullptr) {
    group.block = module_.types.declare_structure("Uniforms");
    group.variable = add_variable(shader, named_groups[index], group.block, index, 0);
  }
  return Uniform{group.variable, member, group.members[member].type};
}

std::optional<uint32_t> ProgramInputs::texture(Shader& shader, PathId path, ShaderStage /*stage*/) {
  if (root_of(path) == nullptr) return std::nullopt;
  const auto [known, is_new] = textures_.try_emplace(path);
  if (!is_new) return known->second;
  std::vector<PathId>& handles = groups_[group_of(path)].handles;
  if (std::ranges::count(handles, path) == 0) handles.push_back(path);
  const TypeRef image = module_.types.image({}, ScalarKind::f32);
  return known->second = add_variable(shader, name_of(path), image, group_of(path), 0);
}

std::optional<uint32_t> ProgramInputs::sampler(Shader& shader, uint32_t texture, PathId filter, PathId wrap,
                                               ShaderStage /*stage*/) {
  const auto [known, is_new] = samplers_.try_emplace(
      {texture, static_cast<Filter>(paths_[filter].immediate), static_cast<Wrap>(paths_[wrap].immediate)});
  if (is_new) known->second = add_variable(shader, "sampler", sampler_type(false), shader.variables[texture].group, 0);
  return known->second;
}

std::vector<std::pair<PathId, std::string_view>> ProgramInputs::taken() {
  std::vector<std::pair<PathId, std::string_view>> all;
  for (const Group& group : groups_) {
    for (size_t i = 0; i < group.values.size(); ++i) all.emplace_back(group.values[i], group.members[i].name);
  }
  for (const auto& [path, variable] : textures_) all.emplace_back(path, name_of(path));
  return all;
}

void ProgramInputs::describe_block(const Group& group, Slot& slot) const {
  for (size_t i = 0; i < group.values.size(); ++i) {
    const TypeRef type = paths_[group.values[i]].type;
    const auto from = static_cast<uint32_t>(slot.defaults.size());
    UniformLayout::describe(slot.block, group.block->members[i], type, paths_.origin(group.values[i]), from);
    slot.shape = hash_mix(slot.shape, type->hash);
    slot.defaults.resize(from + type->words);
    if (const std::optional<Constant> first = first_value(group.values[i])) first->write(&slot.defaults[from]);
  }
}

std::vector<Slot> ProgramInputs::finish(Shader& shader) {
  std::vector<Slot> slots(shader.variables.size());
  for (const Group& group : groups_) {
    if (group.block != nullptr) {
      module_.types.define(group.block, group.members);
      describe_block(group, slots[group.variable]);
    }
    uint32_t binding = 1;
    for (const PathId path : group.handles) {
      for (GpuVariable& variable : shader.variables) {
        if (paths_[path].op == Op::global && variable.origin == paths_[path].immediate) variable.binding = binding++;
      }
      const auto texture = textures_.find(path);
      if (texture == textures_.end()) continue;
      shader.variables[texture->second].binding = binding++;
      for (const auto& [key, variable] : samplers_) {
        if (std::get<0>(key) != texture->second) continue;
        shader.variables[variable].binding = binding++;
        slots[variable].name = std::string(shader.variables[texture->second].name) + ".sampler";
        slots[variable].settings = {std::get<1>(key), std::get<2>(key)};
      }
    }
  }
  return slots;
}

}  // namespace limn::passes
