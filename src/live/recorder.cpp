#include "live/recorder.hpp"

#include <algorithm>
#include <bit>

#include "base/succeed.hpp"
#include "live/core.hpp"

namespace limn::live {
namespace {

constexpr uint32_t largest_piece = 256 << 10;

engine::TargetLayout targets_of(const PipelineOptions& options) {
  engine::TargetLayout layout{.count = static_cast<uint8_t>(options.colors.size()),
                              .samples = static_cast<uint8_t>(options.samples),
                              .depth = options.depth != DepthConvention::none};
  std::ranges::copy(options.colors, layout.formats.begin());
  return layout;
}

std::string describe(const engine::TargetLayout& layout, DepthConvention depth) {
  constexpr std::array depths{"no", "standard", "reversed"};
  std::string text = layout.count == 0 ? "no colour, " : "";
  for (uint32_t i = 0; i < layout.count; ++i) text += fmt::format("{}, ", format_info(layout.formats[i]).name);
  return text + fmt::format("{} depth and {} sample{}", depths[static_cast<size_t>(depth)], layout.samples,
                            layout.samples == 1 ? "" : "s");
}

}  // namespace

uint64_t Recorder::open_pass(const PassOptions& options) {
  close_pass();
  accepting_ = open_ = ++passes_;
  const std::span<const char> label = core_.graph.arena().copy(std::span(options.label));
  targets_ = {.label = {label.data(), label.size()},
              .convention = options.depth,
              .clear = options.clear,
              .clear_depth = options.clear_depth};
  check(choose_targets(options));
  return open_;
}

Result<> Recorder::choose_targets(const PassOptions& options) {
  graph::Graph& graph = core_.graph;
  engine::TargetLayout& layout = targets_.layout;
  const auto import = [&](const Texture& texture) -> Result<graph::Texture> {
    LIMN_TRY(check_own(core_, Access::state(texture).get()));
    return graph::Texture{Access::state(texture)->import(graph)};
  };
  const auto used = static_cast<uint8_t>(std::ssize(options.colors) - std::ranges::count(options.colors, Texture()));
  for (; layout.count < used; ++layout.count) {
    LIMN_LET(targets_.colors[layout.count], import(options.colors[layout.count]));
  }
  if (options.depth_texture) {
    LIMN_LET(targets_.depth, import(options.depth_texture));
  } else if (used == 0) {
    if (!core_.window) return fail("no-window", "names no target, and the frame has no window");
    targets_.colors[layout.count++] = graph.latest(core_.window);
  }
  for (uint32_t i = 0; i < layout.count; ++i) layout.formats[i] = graph.shape(targets_.colors[i]).format;

  layout.depth = options.depth != DepthConvention::none;
  if (targets_.depth && !layout.depth)
    return fail("target-mismatch", "has a depth texture, so it needs a `depth` convention");
  if (options.samples != 1 && (options.samples != 4 || !options.clear || targets_.depth)) {
    return fail("bad-sample-count", "must have 1 sample, or else 4, a colour to clear with and no depth texture");
  }
  layout.samples = static_cast<uint8_t>(options.samples);
  if (layout.depth && !targets_.depth) {
    const rhi::Extent size = graph.shape(targets_.colors[0]).size();
    targets_.depth =
        graph.create_texture("depth", engine::texture_shape(size, TextureFormat::depth32float, layout.samples));
  }
  return {};
}

void Recorder::close_pass() {
  drop_pipeline();
  open_ = 0;
  if (std::exchange(accepting_, 0) == 0) return;
  graph::Graph& graph = core_.graph;
  graph::ScenePass pass = graph.add_scene_pass({targets_.label});
  for (const auto& [resource, usage] : uses_) {
    writes(usage) ? void(pass.write(resource, usage)) : pass.read(resource, usage);
  }
  for (graph::Texture color : std::span(targets_.colors).first(targets_.layout.count)) {
    engine::Shape shape = graph.shape(color);
    shape.samples = targets_.layout.samples;
    shape.samples == 1 ? pass.color(color, targets_.clear)
                       : pass.color(graph.create_texture("samples", shape), targets_.clear, color);
  }
  const float farthest = targets_.convention == DepthConvention::reversed ? 0 : 1;
  if (targets_.depth) pass.depth(targets_.depth, targets_.clear_depth ? graph::Load<float>(farthest) : graph::keep);
  script_.give_to(pass);
  uses_.clear();
}

void Recorder::reset() {
  script_.clear();
  uses_.clear();
  held_.clear();
  room_ = {};
}

bool Recorder::turn_away(uint64_t pass) {
  if (pass != open_ && pass != refused_pass)
    core_.refuse(fail("pass-closed", "a pass is used after another began or its frame ended"));
  return false;
}

void Recorder::refuse(Diagnostic& error) {
  error.message = fmt::format("pass `{}`: {}", targets_.label, error.message);
  if (build_ && error.place.file.empty()) error.place = build_->program->blueprint.place;
  core_.refuse(Failure(std::move(error)));
  drop_pipeline();
  accepting_ = 0;
}

void Recorder::end_run() {
  if (std::exchange(run_change_, no_run) == no_run) return;
  std::get<Script::Run>(script_.commands.back()).end = script_.run_draws();
}

void Recorder::add(const Script::Command& command) {
  end_run();
  script_.commands.push_back(command);
}

void Recorder::drop_pipeline() {
  end_run();
  build_ = nullptr;
  habit_.count = Habit::none;
}

Result<const engine::Build*> Recorder::pipeline() const {
  if (build_) return build_;
  return fail("no-pipeline", "needs a pipeline first; call `use`");
}

Result<> Recorder::use(const std::shared_ptr<const engine::Build>& build) {
  if (!build) return fail("null-handle", "uses a pipeline that is null or was released");
  if (build->engine.get() != &core_.engine) return fail("wrong-engine", "uses a pipeline of another engine");
  build_ = build.get();
  const engine::TargetLayout wanted = targets_of(build->options);
  if (wanted != targets_.layout || build->options.depth != targets_.convention) {
    return fail("target-mismatch", "has {}, but the pipeline of {} is for {}",
                describe(targets_.layout, targets_.convention), build->program->blueprint.label,
                describe(wanted, build->options.depth));
  }
  held_.push_back(build);
  add(build->handle);
  habit_.count = Habit::none;
  vertices_ = {};
  indices_ = nullptr;
  changed_ = new_pipeline;
  for (const auto& group : build->program->groups) {
    std::vector<Binding>& bindings = bindings_[group->index];
    bindings.clear();
    for (const std::vector<std::byte>& defaults : group->defaults) {
      bindings.push_back({.contents = defaults.data(), .size = static_cast<uint32_t>(defaults.size())});
      changed_ |= resources_of(group->index);
    }
  }
  return succeed();
}

Result<> Recorder::renew(Binding& binding, uint32_t group) {
  rhi::Ring& ring = core_.device->uniforms();
  const auto stride = static_cast<uint32_t>(align_up(binding.size, ring.alignment()));
  if (room_.end - room_.offset < stride) {
    const uint32_t bytes = std::max(stride, room_.next_piece);
    LIMN_LET(const rhi::Slice slice, ring.allocate(bytes));
    room_ = {slice.data - slice.offset, slice.buffer, slice.offset, slice.offset + bytes,
             std::min(2 * room_.next_piece, largest_piece)};
    habit_.count = Habit::none;
  }
  changed_ |= std::exchange(binding.arena, room_.arena) == room_.arena ? offsets_of(group) : resources_of(group);
  binding.offset = std::exchange(room_.offset, room_.offset + stride);
  binding.block = room_.arena_bytes + binding.offset;
  copy_words(binding.block, std::exchange(binding.contents, binding.block), binding.size);
  binding.own_until = draws_;
  return succeed();
}

Result<> Recorder::bind(BindGroupState* group) {
  LIMN_LET(const engine::Build* build, pipeline());
  if (!group) return fail("null-handle", "binds a null group");
  if (group->core.get() != &core_) return fail("wrong-engine", "binds a group of another engine");
  const engine::GroupLayout& layout = *build->program->groups[group->layout->index];
  if (layout.signature != group->layout->signature) {
    return fail("stale-bind-group", "{} of {} {}; make it again from the pipeline's layout", layout.title(),
                build->program->blueprint.label, layout.difference(*group->layout));
  }
  if (habit_.change == offsets_of(layout.index)) habit_.count = Habit::none;
  if (layout.defaults_hash != group->defaults_hash) group->take_defaults(layout);
  const bool placed = std::exchange(group->placed_in, core_.open_frame) == core_.open_frame;
  for (size_t slot = 0; slot < group->entries.size(); ++slot) {
    BindGroupState::Entry& entry = group->entries[slot];
    Binding& binding = bindings_[layout.index][slot];
    const auto& [resource, sampler] = entry.argument;
    if (!placed && resource) held_.push_back(resource);
    if (!placed && !resource && binding.size != 0) {
      LIMN_LET(entry.placed, core_.device->uniforms().allocate(binding.size));
      std::ranges::copy(entry.block, entry.placed.data);
    }
    const rhi::Slice block = resource ? rhi::Slice{} : entry.placed;
    const bool same = binding.resource == resource.get() && binding.sampler == sampler && binding.arena == block.buffer;
    changed_ |= same ? offsets_of(layout.index) : resources_of(layout.index);
    binding = {block.data, block.data, 0, block.offset, binding.size, block.buffer, resource.get(), sampler};
  }
  return succeed();
}

void Recorder::set_anew(Values values) {
  habit_.count = Habit::none;
  const engine::Variable* first = nullptr;
  size_t copies = 0;
  uint64_t fields = 0;
  for (const Value& value : values) {
    Result<const engine::Variable*> copied = set_checked(value);
    if (!copied) return refuse(copied.error());
    const engine::Variable* variable = *copied;
    if (!first) first = variable;
    if (!variable || variable->group != first->group || variable->slot != first->slot || copies == habit_.copies.size())
      continue;
    habit_.copies[copies++] = {value.key, variable->offset, variable->size};
    fields |= variable->field < 64 ? uint64_t{1} << variable->field : 0;
  }
  if (!first || copies != values.size()) return;
  Binding& binding = bindings_[first->group][first->slot];
  if (binding.arena != room_.arena) return;
  habit_.count = copies;
  habit_.binding = &binding;
  habit_.stride = static_cast<uint32_t>(align_up(binding.size, core_.device->uniforms().alignment()));
  habit_.change = offsets_of(first->group);
  const size_t all = build_->program->groups[first->group]->entries[first->slot].fields.size();
  habit_.covers = static_cast<size_t>(std::popcount(fields)) == all;
}

Result<const engine::Variable*> Recorder::set_checked(const Value& value) {
  LIMN_LET(const engine::Build* build, pipeline());
  const std::vector<engine::Variable>& variables = build->program->variables;
  const engine::Variable* variable = std::to_address(std::ranges::find(variables, value.key, &engine::Variable::exact));
  const bool exact = variable != std::to_address(variables.end());
  if (!exact) {
    LIMN_LET(variable, resolve(core_, variables, value));
    if (!variable) return nullptr;
  }
  const engine::GroupLayout& layout = *build->program->groups[variable->group];
  Binding& binding = bindings_[variable->group][variable->slot];
  if (variable->field == engine::Variable::no_field) {
    LIMN_LET(Argument argument, argument_for(core_, layout.slots[variable->slot], value));
    if (binding.resource == argument.resource.get() && binding.sampler == argument.sampler) return nullptr;
    binding = {.size = binding.size, .resource = argument.resource.get(), .sampler = argument.sampler};
    if (argument.resource) held_.push_back(std::move(argument.resource));
    changed_ |= resources_of(variable->group);
    return nullptr;
  }
  if (binding.resource) return fail("wrong-type", "`{}` is read from the buffer that was given", value.name.text());
  if (binding.own_until != draws_) LIMN_TRY(renew(binding, variable->group));
  if (exact) {
    copy_words(binding.block + variable->offset, value.data, variable->size);
    return variable;
  }
  LIMN_TRY(layout.check(*variable, value));
  layout.write(*variable, value, binding.block);
  return nullptr;
}

Result<> Recorder::vertices(const std::shared_ptr<ResourceState>& buffer, uint32_t slot) {
  LIMN_LET(const engine::Build* build, pipeline());
  LIMN_TRY(check_own(core_, buffer.get()));
  const bool derived = build->options.vertex_buffers.empty();
  const std::string& label = build->program->blueprint.label;
  if (slot >= (derived ? 1 : build->options.vertex_buffers.size())) {
    return fail("out-of-range", "the pipeline of {} has no vertex buffer {}", label, slot);
  }
  if (!has_all(buffer->usage, rhi::Usage::vertex) || (derived && !buffer->vertex_signature)) {
    return fail("vertex-mismatch", "{} needs a buffer from `Engine::vertices`{}", label,
                derived ? ", made with the pipeline's vertex layout" : "");
  }
  // With no inputs left, the data is not read at all.
  if (derived && !buffer->vertex_signature->serves(build->program->vertex_signature) &&
      !build->program->interface().inputs.empty()) {
    return fail(
        "stale-vertex-data",
        "the inputs of {} are not those that the buffer was made for; make it again from the pipeline's vertex layout",
        label);
  }
  if (std::exchange(vertices_[slot], buffer.get()) == buffer.get()) return succeed();
  held_.push_back(buffer);
  add(Script::SetVertices{slot, declare(*buffer, rhi::Usage::vertex)});
  return succeed();
}

Result<> Recorder::indices(const std::shared_ptr<ResourceState>& buffer) {
  LIMN_TRY(pipeline());
  LIMN_TRY(check_own(core_, buffer.get()));
  if (buffer->index_size == 0) return fail("wrong-type", "indices must be in a buffer from `Engine::indices`");
  if (std::exchange(indices_, buffer.get()) == buffer.get()) return succeed();
  held_.push_back(buffer);
  add(Script::SetIndices{buffer->index_size == 2 ? rhi::IndexFormat::uint16 : rhi::IndexFormat::uint32,
                         declare(*buffer, rhi::Usage::index)});
  return succeed();
}

graph::Version Recorder::declare(const ResourceState& resource, rhi::Usage usage) {
  const graph::Version version = resource.import(core_.graph);
  if (version.resource >= declared_.size()) declared_.resize(version.resource + 1);
  Declared& declared = declared_[version.resource];
  if (std::exchange(declared.pass, open_) != open_) declared.usage = rhi::Usage::undefined;
  if (!has_all(declared.usage, usage)) uses_.emplace_back(version, usage);
  declared.usage |= usage;
  return version;
}

Result<> Recorder::add_group(uint32_t index) {
  const std::vector<Slot>& slots = build_->program->groups[index]->slots;
  const auto first_input = static_cast<uint32_t>(script_.inputs.size());
  for (size_t i = 0; i < slots.size(); ++i) {
    const Slot& slot = slots[i];
    Binding& binding = bindings_[index][i];
    LIMN_TRY(check_complete(slot, binding.resource, binding.sampler));
    graph::GroupInput input{.usage = engine::usage_of(slot), .bytes = binding.size};
    if (binding.resource) {
      input.resource = declare(*binding.resource, input.usage);
    } else if (slot.kind == SlotKind::uniform_buffer) {
      if (!binding.arena) LIMN_TRY(renew(binding, index));
      input.arena = binding.arena;
    } else {
      const Sampler given = slot.settings ? Sampler{slot.settings->filter, slot.settings->wrap} : binding.sampler;
      LIMN_LET(input.sampler, core_.engine.bindings().sampler(given));
    }
    script_.inputs.push_back(input);
  }
  script_groups_[index] = static_cast<uint32_t>(script_.groups.size());
  script_.groups.push_back(
      {build_->program->blueprint.label, build_->layouts[index], first_input, static_cast<uint32_t>(slots.size())});
  return succeed();
}

// The device would go on with the buffers of the pipeline before.
Result<> Recorder::check_vertices() const {
  const std::vector<VertexLayout>& given = build_->options.vertex_buffers;
  const auto layouts = given.empty() ? std::span(&build_->program->vertex_layout, 1) : std::span(given);
  for (size_t slot = 0; slot < layouts.size(); ++slot) {
    if (vertices_[slot] || layouts[slot].attributes.empty()) continue;
    return fail("missing-vertex-buffer", "{} needs vertex buffer {}", build_->program->blueprint.label, slot);
  }
  return succeed();
}

void Recorder::draw_anew(const Draw& draw) { check(draw_checked(draw)); }

Result<> Recorder::draw_checked(const Draw& draw) {
  LIMN_TRY(pipeline());
  if ((changed_ & new_pipeline) != 0) LIMN_TRY(check_vertices());
  const bool indexed = indices_ != nullptr;
  // The device checks a draw against the buffer, whose padding would pass for an index.
  count_limit_ = indexed ? indices_->index_count : ~uint64_t{0};
  if (uint64_t{draw.first} + draw.count > count_limit_) {
    return fail("out-of-range", "draws {} indices from {}, but the buffer has {}", draw.count, draw.first,
                count_limit_);
  }
  // The last group that changed is the likeliest to change again, so a run begins on that.
  uint32_t run_group = Group::count;
  if (draw.first == 0 && draw.first_instance == 0 && draw.base_vertex == 0) {
    for (uint32_t index = 0; index < Group::count; ++index) {
      if ((changed_ & (offsets_of(index) | resources_of(index))) == 0) continue;
      const auto blocks = std::ranges::count_if(bindings_[index], [](const Binding& each) { return each.size != 0; });
      if (blocks == 1) run_group = index;
    }
  }
  for (uint32_t index = 0; index < Group::count; ++index) {
    if ((changed_ & resources_of(index)) != 0) LIMN_TRY(add_group(index));
    if (index == run_group || (changed_ & (offsets_of(index) | resources_of(index))) == 0) continue;
    Script::SetGroup set{index, script_groups_[index]};
    for (const Binding& binding : bindings_[index]) {
      if (binding.size != 0) set.offsets[set.count++] = binding.offset;
    }
    add(set);
  }
  if (run_group == Group::count) {
    add(Script::OneDraw{{draw.count, draw.instances, draw.first, draw.first_instance, draw.base_vertex}, indexed});
  } else {
    add(Script::Run{run_group, script_groups_[run_group], indexed, script_.run_draws()});
    run_change_ = offsets_of(run_group);
    run_offset_ =
        &std::ranges::find_if(bindings_[run_group], [](const Binding& each) { return each.size != 0; })->offset;
    script_.make_room();
    script_.add_run_draw({*run_offset_, draw.count, draw.instances});
  }
  changed_ = 0;
  ++draws_;
  return succeed();
}

}  // namespace limn::live
