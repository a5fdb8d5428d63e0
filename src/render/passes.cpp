#include "render/passes.hpp"

#include <algorithm>

#include "base/succeed.hpp"

namespace limn::render {

using graph::Script;

void Passes::begin(rhi::Extent size) {
  ++number_;
  size_ = size;
  viewport_ = {0, 0, static_cast<float>(size.width), static_cast<float>(size.height)};
  layout_ = {};
  build_ = nullptr;
  vertices_ = {};
  indices_ = {};
  uses_.clear();
}

void Passes::open(const PassTargets& targets) {
  const engine::Shape first = graph_.shape(targets.colors[0] ? targets.colors[0] : targets.depth);
  begin(first.size());
  is_open_ = true;
  targets_ = targets;
  layout_ = {.samples = first.samples, .depth = static_cast<bool>(targets.depth)};
  for (; layout_.count < targets.colors.size() && targets.colors[layout_.count]; ++layout_.count)
    layout_.formats[layout_.count] = graph_.shape(targets.colors[layout_.count]).format;
}

void Passes::declare_uses(graph::PassBuilder& pass, graph::Version replaced) const {
  for (const auto& [resource, usage] : uses_) {
    const graph::Texture latest = graph_.latest(graph::Texture{resource});
    const bool is_replaced = replaced && resource.resource == replaced.resource;
    const graph::Mode mode = is_replaced ? graph::Mode::overwrite : graph::Mode::modify;
    writes(usage) ? void(pass.write(latest, usage, mode)) : pass.read(latest, usage);
  }
}

void Passes::close(Result<> outcome) {
  is_open_ = false;
  graph::ScenePass pass = graph_.add_scene_pass(targets_.label);
  if (!outcome) return pass.refuse(Failure(std::move(outcome.error())));
  declare_uses(pass);
  for (uint32_t i = 0; i < layout_.count; ++i) {
    const graph::Texture color = graph_.latest(targets_.colors[i]);
    graph::Texture resolved = i == 0 && targets_.resolve ? graph_.latest(targets_.resolve) : graph::Texture();
    resolved ? pass.color(color, targets_.clear, resolved) : pass.color(color, targets_.clear);
  }
  if (targets_.depth) {
    const graph::Texture depth = graph_.latest(targets_.depth);
    targets_.write_depth ? void(pass.depth(depth, targets_.clear_depth)) : pass.read_only_depth(depth);
  }
  script_.give_to(pass);
}

void Passes::reset() {
  is_open_ = false;
  script_.clear();
}

Result<> Passes::set_viewport(rhi::Rect rect) {
  if (rect.width == 0 || rect.height == 0 || uint64_t{rect.x} + rect.width > size_.width ||
      uint64_t{rect.y} + rect.height > size_.height) {
    return fail("bad-viewport", "a viewport of {}x{} at ({}, {}) is not a part of a target of {}x{}", rect.width,
                rect.height, rect.x, rect.y, size_.width, size_.height);
  }
  viewport_ = {static_cast<float>(rect.x), static_cast<float>(rect.y), static_cast<float>(rect.width),
               static_cast<float>(rect.height)};
  return succeed();
}

Result<> Passes::viewport(rhi::Rect rect) {
  LIMN_TRY(set_viewport(rect));
  script_.commands.emplace_back(Script::SetViewport{rect});
  script_.commands.emplace_back(Script::SetScissor{rect});
  return succeed();
}

Result<bool> Passes::use(const ProgramRequest& program, const RasterState& state) {
  LIMN_LET(const engine::Build* build, programs_.pipeline(program, layout_, state));
  if (std::exchange(build_, build) == build) return false;
  script_.commands.emplace_back(build->handle);
  return true;
}

Result<> Passes::bind(Scopes scopes, uint32_t first_group) {
  for (uint32_t index = first_group; index < Group::count; ++index) {
    if (build_->layouts[index]) LIMN_TRY(bind_group(scopes, index));
  }
  return succeed();
}

const Value* Passes::find(Scopes scopes, const engine::Variable& variable) const {
  for (const Values& scope : scopes) {
    for (const Value& value : scope) {
      if (value.name.hash() == variable.name) return &value;
    }
  }
  return variable.name == viewport_value_.name.hash() ? &viewport_value_ : nullptr;
}

Result<> Passes::bind_group(Scopes scopes, uint32_t index) {
  const engine::GroupLayout& layout = *build_->program->groups[index];
  const size_t slots = layout.slots.size();
  given_.assign(slots, nullptr);
  for (const engine::Variable& variable : layout.variables) {
    if (variable.field != engine::Variable::no_field) continue;
    const Value* value = find(scopes, variable);
    if (value && value->type.kind > ValueType::Kind::raw) given_[variable.slot] = value;
  }

  const auto first_input = static_cast<uint32_t>(script_.inputs.size());
  Script::SetGroup set{index, static_cast<uint32_t>(script_.groups.size())};
  blocks_.assign(slots, nullptr);
  for (size_t i = 0; i < slots; ++i) {
    const Slot& slot = layout.slots[i];
    const bool is_block = slot.kind == SlotKind::uniform_buffer;
    if (is_block && !given_[i]) {
      LIMN_LET(const rhi::Slice slice, graph_.engine().device().uniforms().allocate(slot.block.size));
      blocks_[i] = slice.data;
      std::ranges::copy(layout.defaults[i], slice.data);
      script_.inputs.push_back({.arena = slice.buffer, .bytes = slot.block.size});
      set.offsets[set.count++] = slice.offset;
      continue;
    }
    if (is_block) set.offsets[set.count++] = 0;
    LIMN_LET(const graph::GroupInput input, input_for(slot, given_[i]));
    script_.inputs.push_back(input);
  }

  for (const engine::Variable& variable : layout.variables) {
    std::byte* const block = blocks_[variable.slot];
    const Value* value = block && variable.field != engine::Variable::no_field ? find(scopes, variable) : nullptr;
    if (!value) continue;
    if (value->key == variable.exact) {
      std::memcpy(block + variable.offset, value->data, variable.size);
    } else {
      LIMN_TRY(layout.check(variable, *value));
      layout.write(variable, *value, block);
    }
  }
  script_.groups.push_back(
      {build_->program->blueprint.label, build_->layouts[index], first_input, static_cast<uint32_t>(slots)});
  script_.commands.emplace_back(set);
  return succeed();
}

Result<graph::GroupInput> Passes::input_for(const Slot& slot, const Value* value) {
  using Kind = ValueType::Kind;
  const bool is_sampler = slot.kind == SlotKind::sampler || slot.kind == SlotKind::comparison_sampler;
  if (!value && slot.kind != SlotKind::sampler) {
    return fail("missing-binding", "`{}` of `{}` has been given no value", slot.name, build_->program->blueprint.label);
  }
  const bool is_buffer = slot.kind == SlotKind::uniform_buffer || slot.kind == SlotKind::storage_buffer;
  if (value && (is_sampler != (value->type.kind == Kind::sampler) || is_buffer != (value->type.kind == Kind::buffer)))
    return fail("wrong-type", "`{}` takes a {}", slot.name, is_sampler ? "sampler" : is_buffer ? "buffer" : "texture");

  graph::GroupInput input{.usage = engine::usage_of(slot)};
  if (is_sampler) {
    Sampler sampler = value ? *static_cast<const Sampler*>(value->data) : Sampler();
    if (slot.settings) sampler = {slot.settings->filter, slot.settings->wrap};
    LIMN_LET(input.sampler, graph_.engine().bindings().sampler(sampler));
  } else if (is_graph_texture(*value)) {
    input.resource = *static_cast<const graph::Texture*>(value->data);
  } else {
    LIMN_LET(input.resource, resource_of_(*value));
  }
  if (slot.kind == SlotKind::uniform_buffer) input.bytes = slot.block.size;
  if (!is_sampler) declare(input.resource, input.usage);
  return input;
}

graph::Version Passes::declare(graph::Version resource, rhi::Usage usage) {
  if (resource.resource >= declared_.size()) declared_.resize(resource.resource + 1);
  Declared& declared = declared_[resource.resource];
  if (std::exchange(declared.pass, number_) != number_) declared.usage = rhi::Usage::undefined;
  if (!has_all(declared.usage, usage)) uses_.emplace_back(resource, usage);
  declared.usage |= usage;
  return resource;
}

void Passes::vertices(uint32_t slot, graph::Buffer buffer) {
  if (std::exchange(vertices_[slot], buffer) == buffer) return;
  script_.commands.emplace_back(Script::SetVertices{slot, declare(buffer, rhi::Usage::vertex)});
}

void Passes::indices(graph::Buffer buffer) {
  if (std::exchange(indices_, buffer) == buffer) return;
  script_.commands.emplace_back(Script::SetIndices{rhi::IndexFormat::uint32, declare(buffer, rhi::Usage::index)});
}

Result<> Passes::cover(const ProgramRequest& program, Scopes scopes, const RasterState& state) {
  LIMN_TRY(use(program, state));
  LIMN_TRY(bind(scopes));
  script_.commands.emplace_back(Script::OneDraw{{.count = 3}, false});
  return succeed();
}

graph::Texture Passes::fullscreen(graph::Label label, const ProgramRequest& program, graph::Texture target,
                                  Values values) {
  open({.label = label, .colors = {target}});
  close(cover(program, {&values, 1}));
  return graph_.latest(target);
}

void Passes::dispatch(graph::Label label, const ProgramRequest& program, graph::Texture target, rhi::Rect area,
                      Scopes scopes) {
  begin(graph_.shape(target).size());
  Result<> outcome =
      set_viewport(area).and_then([&] { return use(program, {}); }).and_then([&](bool) { return bind(scopes); });
  graph::ComputePass pass = graph_.add_compute_pass(label);
  if (!outcome) return pass.refuse(Failure(std::move(outcome.error())));
  declare_uses(pass, size_ == rhi::Extent{area.width, area.height} ? target : graph::Texture());
  const auto& workgroup = build_->program->interface().workgroup;
  script_.give_to(pass, {(area.width - 1) / workgroup[0] + 1, (area.height - 1) / workgroup[1] + 1, 1});
}

}  // namespace limn::render
