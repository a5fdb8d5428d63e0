// What can be asked of a pipeline, a program and a layout.

#include "limn/pipeline.hpp"

#include <algorithm>

#include "engine/live_pipelines.hpp"
#include "live/state.hpp"

namespace limn {

using live::Access;

Group::Group(std::string_view name) {
  const auto found = std::ranges::find(named_groups, name);
  index_ = found != named_groups.end() ? static_cast<uint32_t>(found - named_groups.begin()) : count;
}

uint32_t BindLayout::index() const { return state_->index; }
std::span<const LayoutEntry> BindLayout::entries() const { return state_->entries; }
bool BindLayout::operator==(const BindLayout& other) const { return state_->signature == other.state_->signature; }

ShaderFeatures ProgramInfo::features() const { return state_->blueprint.features; }
bool ProgramInfo::has(ShaderStage stage) const { return state_->has(stage); }
const VertexLayout& ProgramInfo::vertex_layout() const { return state_->vertex_layout; }
uint32_t ProgramInfo::patch_size() const { return state_->interface().patch_size; }

Result<BindLayout> ProgramInfo::layout(Group group) const {
  if (group.index() < Group::count) return Access::wrap<BindLayout>(state_->groups[group.index()]);
  return fail("unknown-group", "a group is `frame`, `material`, `draw`, or a number below {}", Group::count);
}

BuiltPipeline Pipeline::current() const {
  return state_ ? Access::wrap<BuiltPipeline>(state_->current) : BuiltPipeline();
}

std::optional<Diagnostic> Pipeline::error() const { return state_ ? state_->error : std::nullopt; }

Result<ProgramInfo> Pipeline::program() const {
  if (!state_) return fail("null-handle", "the pipeline is null or was released");
  return Access::wrap<ProgramInfo>(state_->current->program);
}

Result<BindLayout> Pipeline::layout(Group group) const {
  return program().and_then([&](const ProgramInfo& info) { return info.layout(group); });
}

VertexLayout Pipeline::vertex_layout() const {
  return state_ ? state_->current->program->vertex_layout : VertexLayout();
}

}  // namespace limn
