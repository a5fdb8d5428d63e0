#include "compiler/passes/program_inputs.hpp"

#include <algorithm>

#include "base/hash.hpp"

namespace limn::passes {

using namespace ir;

ProgramInputs::ProgramInputs(Module& module, std::span<const uint32_t> globals)
    : ShaderInputs(module, nullptr), module_(module) {
  std::vector<uint32_t> declared(globals.begin(), globals.end());
  std::ranges::sort(declared, {}, [&](uint32_t each) { return module.globals[each].first_declared; });
  for (const uint32_t each : declared) {
    const Global& global = module.globals[each];
    if (!global.in_named_group) continue;
    Group& group = groups_[global.gpu.group];
    (global.type->is_handle() || global.type->holds_references ? group.handles : group.values).push_back(each);
  }
  UniformLayout layout(module.types);
  for (Group& group : groups_) {
    std::vector<Member> members;
    uint64_t end = 0;
    for (const uint32_t each : group.values) {
      members.push_back(layout.member(module.globals[each].gpu.name, module.globals[each].type));
      end = align_up(end, members.back().alignment) + members.back().size;
    }
    if (end != 0 && end <= max_block_bytes) group.block = module.types.structure("Uniforms", members);
  }
}

std::optional<ShaderInputs::Uniform> ProgramInputs::uniform(Shader& shader, PathId path) {
  const uint32_t global = paths_[path].immediate;
  const uint32_t index = module_.globals[global].gpu.group;
  Group& group = groups_[index];
  if (group.block == nullptr) return std::nullopt;
  if (!group.variable) group.variable = add_variable(shader, named_groups[index], group.block, index, 0);
  const auto member = static_cast<uint32_t>(std::ranges::find(group.values, global) - group.values.begin());
  return Uniform{*group.variable, member, group.block->part(member)};
}

std::optional<uint32_t> ProgramInputs::texture(Shader& shader, PathId path, ShaderStage /*stage*/) {
  if (paths_[path].op != Op::global) return std::nullopt;
  const GpuVariable& declared = module_.globals[paths_[path].immediate].gpu;
  const auto [known, is_new] = textures_.try_emplace(paths_[path].immediate);
  if (is_new)
    known->second = add_variable(shader, declared.name, module_.types.image({}, ScalarKind::f32), declared.group, 0);
  return known->second;
}

std::optional<uint32_t> ProgramInputs::sampler(Shader& shader, uint32_t texture, PathId filter, PathId wrap,
                                               ShaderStage /*stage*/) {
  const uint32_t global =
      std::ranges::find_if(textures_, [&](const auto& each) { return each.second == texture; })->first;
  const auto [known, is_new] = samplers_.try_emplace(
      {global, static_cast<Filter>(paths_[filter].immediate), static_cast<Wrap>(paths_[wrap].immediate)});
  if (is_new) known->second = add_variable(shader, "sampler", sampler_type(false), shader.variables[texture].group, 0);
  return known->second;
}

void ProgramInputs::describe_block(const Group& group, Slot& slot) const {
  for (size_t i = 0; i < group.values.size(); ++i) {
    const Global& global = module_.globals[group.values[i]];
    const auto from = static_cast<uint32_t>(slot.defaults.size());
    UniformLayout::describe(slot.block, group.block->members[i], global.type, UniformOrigin::declared, from);
    slot.shape = hash_mix(slot.shape, global.type->hash);
    slot.defaults.resize(from + global.type->words);
    if (global.gpu.first_value) global.gpu.first_value->write(&slot.defaults[from]);
  }
}

std::vector<Slot> ProgramInputs::finish(Shader& shader) const {
  std::vector<Slot> slots(shader.variables.size());
  for (const Group& group : groups_) {
    if (group.variable) describe_block(group, slots[*group.variable]);
    uint32_t binding = 1;
    for (const uint32_t global : group.handles) {
      for (GpuVariable& variable : shader.variables) {
        if (variable.origin == global) variable.binding = binding++;
      }
      if (const auto texture = textures_.find(global); texture != textures_.end()) {
        shader.variables[texture->second].binding = binding++;
      }
      for (const auto& [key, variable] : samplers_) {
        if (std::get<0>(key) != global) continue;
        shader.variables[variable].binding = binding++;
        slots[variable].name = std::string(module_.globals[global].gpu.name) + ".sampler";
        slots[variable].settings = {std::get<1>(key), std::get<2>(key)};
      }
    }
  }
  return slots;
}

}  // namespace limn::passes
