#include "compiler/passes/site_inputs.hpp"

#include <algorithm>

namespace limn::passes {

std::optional<SiteInputs::Uniform> SiteInputs::uniform(PathId path) {
  if (path >= member_of_.size()) member_of_.resize(2 * path + 32);
  if (member_of_[path] == 0) {
    const Wire wire = layout_->wire(paths_[path].type);
    const uint32_t offset = wire.offset_after(block_end_);
    if (offset + wire.size > max_block_bytes) return std::nullopt;
    block_end_ = offset + wire.size;
    uniforms_.push_back(path);
    members_.push_back({.type = wire.type, .offset = offset});
    member_of_[path] = static_cast<uint32_t>(members_.size());
  }
  const uint32_t member = member_of_[path] - 1;
  return Uniform{member, members_[member].type};
}

std::optional<uint32_t> SiteInputs::texture(PathId path, ShaderStage stage) {
  return bind({BindingKind::texture, path}, stage);
}

std::optional<uint32_t> SiteInputs::sampler(uint32_t texture, PathId filter, PathId wrap, ShaderStage stage) {
  return bind({BindingKind::sampler, filter, wrap, texture}, stage);
}

std::optional<uint32_t> SiteInputs::bind(const Resource& resource, ShaderStage stage) {
  const auto index = static_cast<uint32_t>(std::ranges::find(resources_, resource) - resources_.begin());
  const auto in_stage = [&](const Binding& each) {
    return each.kind == resource.kind && (each.stages & stage_bit(stage)) != 0;
  };
  if (index < bindings_.size() && in_stage(bindings_[index])) return index;
  if (std::ranges::count_if(bindings_, in_stage) == max_bindings_of_a_kind) return std::nullopt;
  if (index == bindings_.size()) {
    const bool is_texture = resource.kind == BindingKind::texture;
    resources_.push_back(resource);
    bindings_.push_back(
        {.name = is_texture ? paths_.name(resource.first) : bindings_[resource.texture].name + ".sampler",
         .kind = resource.kind,
         .texture = resource.texture});
  }
  bindings_[index].stages |= stage_bit(stage);
  return index;
}

ir::TypeRef SiteInputs::describe(Blueprint& blueprint) {
  const uint32_t first = SiteArguments::first_target + blueprint.draw->targets;
  for (size_t i = 0; i < resources_.size(); ++i) {
    bindings_[i].argument = first + static_cast<uint32_t>(arguments_.size());
    arguments_.push_back(resources_[i].first);
    if (resources_[i].kind == BindingKind::sampler) arguments_.push_back(resources_[i].wrap);
  }
  blueprint.bindings = std::move(bindings_);
  if (uniforms_.empty()) return nullptr;

  UniformBlock& block = blueprint.uniforms;
  block.fields.reserve(uniforms_.size());
  uint32_t from = first + static_cast<uint32_t>(arguments_.size());
  for (size_t i = 0; i < uniforms_.size(); ++i) {
    const PathId path = uniforms_[i];
    const ir::TypeRef type = paths_[path].type;
    const uint32_t offset = members_[i].offset;
    block.fields.push_back(
        {paths_.name(path), to_string(type), paths_.origin(path), offset, layout_->wire(type).size, from, type->words});
    layout_->plan(block.plan, type, from, offset);
    from += type->words;
  }
  arguments_.insert(arguments_.end(), uniforms_.begin(), uniforms_.end());
  block.size = static_cast<uint32_t>(align_up(block_end_, UniformLayout::aggregate_alignment));
  return types_->structure("Uniforms", members_, true);
}

}  // namespace limn::passes
