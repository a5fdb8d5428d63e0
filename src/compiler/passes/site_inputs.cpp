#include "compiler/passes/site_inputs.hpp"

#include <algorithm>

#include "compiler/ir/images.hpp"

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
  return view(shader, path, paths_[path].type->image.dimension, stage);
}

std::optional<uint32_t> SiteInputs::view(ir::Shader& shader, PathId path, TextureDimension dimension,
                                         ShaderStage stage) {
  return bind(shader, {.kind = BindingKind::texture, .first = path, .dimension = dimension}, stage);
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
         .texture = resource.texture,
         .dimension = resource.dimension});
    const ir::TypeRef type =
        is_texture ? module_->types.image({.dimension = resource.dimension}, ScalarKind::f32) : ir::sampler_type(false);
    variables_.push_back(add_variable(shader, keep(bindings_.back().name), type, resource_group, index));
  }
  bindings_[index].stages |= stage_bit(stage);
  return variables_[index];
}

uint32_t SiteInputs::storage(ir::Shader& shader, PathId path, ir::GpuVariable variable) {
  const BindingKind kind = variable.type->is_handle() ? BindingKind::storage_texture : BindingKind::storage_buffer;
  variable.group = resource_group;
  variable.binding = static_cast<uint32_t>(bindings_.size());
  resources_.push_back({kind, path});
  bindings_.push_back({paths_.name(path), kind, variable.access, variable.stages});
  bindings_.back().dimension = variable.type->image.dimension;
  variable.name = keep(bindings_.back().name);
  variables_.push_back(static_cast<uint32_t>(shader.variables.size()));
  shader.variables.push_back(variable);
  return variables_.back();
}

uint32_t SiteInputs::raw_storage(ir::Shader& shader, PathId path, const ir::GpuVariable& declared) {
  ir::GpuVariable variable = declared;
  variable.stages = stage_bit(ShaderStage::compute);
  const uint32_t index = storage(shader, path, variable);
  Binding& binding = bindings_.back();
  binding.raw = true;
  if (declared.type->is_handle()) {
    binding.format = texture_format_of(declared.type->image);
  } else if (!declared.type->is(ir::TypeKind::array) || !declared.type->unsized) {
    binding.least_bytes = declared.type->size;
  }
  return index;
}

std::optional<uint32_t> SiteInputs::raw_sampler(ir::Shader& shader, uint32_t texture, PathId path) {
  const auto setting = [&](uint32_t member) {
    return paths_.intern(
        {.op = ir::Op::part, .immediate = member, .base = path, .type = paths_[path].type->part(member)}, {});
  };
  const PathId filter = setting(0);
  const std::optional<uint32_t> bound = sampler(shader, texture, filter, setting(1), ShaderStage::compute);
  if (bound) binding_of(shader.variables[*bound]).raw = true;
  return bound;
}

std::string_view SiteInputs::keep(std::string_view name) const {
  return {module_->arena.copy(std::span(name)).data(), name.size()};
}

void SiteInputs::describe(Blueprint& blueprint) {
  const uint32_t first = site_->first_capture();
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
