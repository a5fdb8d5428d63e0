#include "compiler/passes/site_inputs.hpp"

#include <algorithm>

namespace limn::passes {

std::optional<SiteInputs::Uniform> SiteInputs::uniform(ir::Shader& shader, PathId path) {
  if (path >= member_of_.size()) member_of_.resize(2 * path + 32);
  if (member_of_[path] == 0) {
    const Wire wire = layout_->wire(paths_[path].type);
    const uint32_t offset = wire.offset_after(block_end_);
    if (offset + wire.size > max_block_bytes) return std::nullopt;
    if (block_ == nullptr) {
      block_ = module_->types.declare_structure("Uniforms");
      block_variable_ = add_variable(shader, "uniforms", block_, uniform_group, 0);
    }
    block_end_ = offset + wire.size;
    uniforms_.push_back(path);
    members_.push_back(layout_->member({}, paths_[path].type));
    member_of_[path] = static_cast<uint32_t>(members_.size());
  }
  const uint32_t member = member_of_[path] - 1;
  return Uniform{block_variable_, member, members_[member].type};
}

std::optional<uint32_t> SiteInputs::texture(ir::Shader& shader, PathId path, ShaderStage stage) {
  return bind(shader, {BindingKind::texture, path}, stage);
}

std::optional<uint32_t> SiteInputs::sampler(ir::Shader& shader, uint32_t texture, PathId filter, PathId wrap,
                                            ShaderStage stage) {
  return bind(shader, {BindingKind::sampler, filter, wrap, shader.variables[texture].binding}, stage);
}

std::optional<uint32_t> SiteInputs::bind(ir::Shader& shader, const Resource& resource, ShaderStage stage) {
  const auto index = static_cast<uint32_t>(std::ranges::find(resources_, resource) - resources_.begin());
  const auto in_stage = [&](const Binding& each) {
    return each.kind == resource.kind && (each.stages & stage_bit(stage)) != 0;
  };
  if (index < bindings_.size() && in_stage(bindings_[index])) return variables_[index];
  if (std::ranges::count_if(bindings_, in_stage) == max_bindings_of_a_kind) return std::nullopt;
  if (index == bindings_.size()) {
    const bool is_texture = resource.kind == BindingKind::texture;
    resources_.push_back(resource);
    bindings_.push_back(
        {.name = is_texture ? paths_.name(resource.first) : bindings_[resource.texture].name + ".sampler",
         .kind = resource.kind,
         .texture = resource.texture});
    const ir::TypeRef type = is_texture ? module_->types.image({}, ScalarKind::f32) : ir::sampler_type(false);
    variables_.push_back(add_variable(shader, keep(bindings_.back().name), type, resource_group, index));
  }
  bindings_[index].stages |= stage_bit(stage);
  return variables_[index];
}

std::string_view SiteInputs::keep(std::string_view name) const {
  return {module_->arena.copy(std::span(name)).data(), name.size()};
}

void SiteInputs::describe(Blueprint& blueprint) {
  const uint32_t first = SiteArguments::first_target + blueprint.draw->targets;
  for (size_t i = 0; i < resources_.size(); ++i) {
    bindings_[i].argument = first + static_cast<uint32_t>(arguments_.size());
    arguments_.push_back(resources_[i].first);
    if (resources_[i].kind == BindingKind::sampler) arguments_.push_back(resources_[i].wrap);
  }
  blueprint.bindings = std::move(bindings_);
  if (uniforms_.empty()) return;

  UniformBlock& block = blueprint.uniforms;
  block.fields.reserve(uniforms_.size());
  uint32_t from = first + static_cast<uint32_t>(arguments_.size());
  for (size_t i = 0; i < uniforms_.size(); ++i) members_[i].name = keep(paths_.name(uniforms_[i]));
  module_->types.define(block_, members_);
  for (size_t i = 0; i < uniforms_.size(); ++i) {
    const ir::TypeRef type = paths_[uniforms_[i]].type;
    UniformLayout::describe(block, block_->members[i], type, paths_.origin(uniforms_[i]), from);
    from += type->words;
  }
  arguments_.insert(arguments_.end(), uniforms_.begin(), uniforms_.end());
}

}  // namespace limn::passes
