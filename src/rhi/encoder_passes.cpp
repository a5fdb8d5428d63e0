#include <limits>

#include "rhi/state.hpp"

namespace limn::rhi {
namespace {

struct Attachment {
  const ViewObject* view;
  const TextureObject* texture;
};

/// Gathers a pass's attachments, and holds them to one size and one sample count.
class PassBuilder {
 public:
  PassBuilder(const DeviceState& device, std::string_view label) : device_(device), label_(label) {}

  Result<> add_color(const ColorAttachment& color) {
    LIMN_LET(const Attachment target, attach(color.view, Usage::attachment, false));
    LIMN_TRY(match_samples(*target.texture));
    const uint32_t index = targets.count++;
    targets.formats[index] = target.texture->desc.format;
    views.colors[index] = target.view;
    if (!color.resolve) return {};
    LIMN_LET(const Attachment resolve, attach(color.resolve, Usage::attachment, false));
    const TextureDesc& resolved = resolve.texture->desc;
    if (targets.samples == 1 || resolved.samples != 1 || resolved.format != targets.formats[index]) {
      return refuse(*resolve.texture, "must have one sample, and resolve four of its own format");
    }
    views.resolves[index] = resolve.view;
    return {};
  }

  Result<> add_depth(const DepthAttachment& depth) {
    LIMN_LET(const Attachment target,
             attach(depth.view, depth.read_only ? Usage::depth_read : Usage::attachment, true));
    LIMN_TRY(match_samples(*target.texture));
    if (depth.load == Load::clear && (depth.read_only || !(depth.clear >= 0 && depth.clear <= 1))) {
      return refuse(*target.texture, "can only be cleared if it is writable, to a depth from 0 to 1");
    }
    targets.depth = true;
    views.depth = target.view;
    return {};
  }

  TargetSet targets;
  PassViews views;

 private:
  Failure refuse(const TextureObject& texture, std::string_view why) const {
    return fail("bad-attachment", "in pass '{}': '{}' {}", label_, texture.label, why);
  }

  Result<Attachment> attach(View handle, Usage usage, bool depth) {
    LIMN_LET(const ViewObject* view, device_.views.need(handle));
    const ViewDesc& range = view->desc;
    LIMN_LET(const TextureObject* texture, device_.use(range.texture, range.first_mip, 1, usage));
    if (range.mips != 1 || view->dimension != Dimension::d2) return refuse(*texture, "needs a 2D view of one level");
    if (texture->is_depth() != depth) return refuse(*texture, depth ? "holds no depth" : "holds no colour");
    const Extent level = texture->size_at(range.first_mip);
    if (count_ == 0) views.size = {level.width, level.height};
    if (views.size != Extent{level.width, level.height}) return refuse(*texture, "differs in size from the others");
    for (const ViewDesc* other : std::span(attached_).first(count_)) {
      if (other->texture == range.texture && other->first_layer == range.first_layer) {
        return refuse(*texture, "is attached twice");
      }
    }
    attached_[count_++] = &range;
    return Attachment{view, texture};
  }

  Result<> match_samples(const TextureObject& texture) {
    if (count_ == 1) targets.samples = texture.desc.samples;
    if (targets.samples != texture.desc.samples) return refuse(texture, "differs in samples from the others");
    return {};
  }

  const DeviceState& device_;
  std::string_view label_;
  std::array<const ViewDesc*, 2 * max_color_targets + 1> attached_;
  size_t count_ = 0;
};

Result<> check_in_pass(const Recording& recording) {
  if (recording.pass) return {};
  return fail("no-pass", "this command must come inside a render pass");
}

Result<> check_pipeline_fits(const Recording& recording, const PipelineObject& pipeline) {
  if (!pipeline.build->done() || pipeline.with_driver || !pipeline.native) {
    return fail("pipeline-not-ready", "'{}' is not built; poll it or wait for it first", pipeline.label);
  }
  const PipelineRecipe& recipe = pipeline.recipe;
  if (!recording.pass) return recipe.compute ? Result<>() : check_in_pass(recording);
  if (recipe.compute) return fail("pass-open", "'{}' is a compute pipeline", pipeline.label);
  if (recipe.targets != recording.pass->targets) {
    return fail("target-mismatch", "'{}' was built for other formats, samples or depth", pipeline.label);
  }
  if (recipe.depth.write && recording.pass->depth_read_only) {
    return fail("target-mismatch", "'{}' writes depth, which is read-only here", pipeline.label);
  }
  return {};
}

Failure no_pipeline() { return fail("no-pipeline", "no pipeline is set"); }

/// Notes the group as set. Its dynamic offsets are the caller's to check.
Result<BindGroupObject*> bind(DeviceState& device, uint32_t index, BindGroup handle, size_t offsets) {
  Bindings& bindings = device.recording.bindings;
  if (!bindings.pipeline) return no_pipeline();
  LIMN_LET(BindGroupObject* const group, device.groups.need(handle));
  if (index >= max_bind_groups || bindings.pipeline->shapes[index] != group->layout->shape) {
    return fail("layout-mismatch", "'{}' does not fit group {} of '{}'", group->label, index, bindings.pipeline->label);
  }
  if (offsets != group->dynamic.size()) {
    return fail("bad-offset", "'{}' takes {} dynamic offsets, not {}", group->label, group->dynamic.size(), offsets);
  }
  // Outside a pass, transitions may yet come before the dispatch, so that does the check.
  if (group->checked_in != device.epoch && device.recording.pass) LIMN_TRY(check_resources(device, *group));
  bindings.groups[index] = {group, handle, offsets == 1 ? device.epoch : 0, offsets == 1 ? group->dynamic[0] : Slack{}};
  return group;
}

Result<> check_offsets(const BindGroupObject& group, size_t which, uint32_t most, uint32_t bits) {
  const Slack& slack = group.dynamic[which];
  if (slack.allows(most, bits)) return {};
  return fail("bad-offset", "a dynamic offset of '{}' must be a multiple of {}, and at most {}", group.label,
              slack.alignment, slack.most);
}

[[gnu::noinline]] void encode_bind_group(DeviceState& device, uint32_t index, BindGroup handle,
                                         std::span<const uint32_t> offsets) {
  device.encode([&](Commands& commands) -> Result<> {
    LIMN_LET(const BindGroupObject* group, bind(device, index, handle, offsets.size()));
    for (size_t i = 0; i < offsets.size(); ++i) LIMN_TRY(check_offsets(*group, i, offsets[i], offsets[i]));
    commands.set_bind_group(index, *group, offsets);
    return {};
  });
}

Result<> check_groups_set(const Bindings& bindings) {
  if (!bindings.pipeline) return no_pipeline();
  for (uint32_t index = 0; index < max_bind_groups; ++index) {
    const BindLayoutObject* layout = bindings.pipeline->recipe.layouts[index].get();
    if (layout && !layout->entries.empty() && !bindings.groups[index].object) {
      return fail("missing-bind-group", "'{}' needs group {}", bindings.pipeline->label, index);
    }
  }
  return {};
}

Result<> make_drawable(Recording& recording) {
  LIMN_TRY(check_in_pass(recording));
  Bindings& bindings = recording.bindings;
  LIMN_TRY(check_groups_set(bindings));
  bindings.vertices = bindings.instances = std::numeric_limits<uint64_t>::max();
  const std::vector<RecipeVertexBuffer>& layouts = bindings.pipeline->recipe.vertex_buffers;
  for (size_t slot = 0; slot < layouts.size(); ++slot) {
    const RecipeVertexBuffer& layout = layouts[slot];
    if (layout.attributes.empty()) continue;
    const std::optional<uint64_t> bytes = bindings.vertex_bytes[slot];
    if (!bytes) return fail("missing-vertex-buffer", "'{}' needs vertex buffer {}", bindings.pipeline->label, slot);
    uint64_t& elements = layout.per_instance ? bindings.instances : bindings.vertices;
    if (*bytes < layout.reach) {
      elements = 0;
    } else if (layout.stride != 0) {
      elements = std::min(elements, (*bytes - layout.reach) / layout.stride + 1);
    }
  }
  bindings.drawable = true;
  return {};
}

/// `elements` and `instances` are where the draw's ranges end. Indices that point past a vertex buffer are left to
/// robust access, as in WebGPU.
bool in_reach(const Bindings& bindings, bool indexed, uint64_t elements, uint64_t instances) {
  if (!bindings.drawable || instances > bindings.instances) return false;
  return indexed ? bindings.indices && elements <= *bindings.indices : elements <= bindings.vertices;
}

Result<> check_draw(Recording& recording, bool indexed, uint64_t elements, uint64_t instances) {
  const Bindings& bindings = recording.bindings;
  if (!bindings.drawable) LIMN_TRY(make_drawable(recording));
  if (in_reach(bindings, indexed, elements, instances)) return {};
  if (indexed && !bindings.indices) return fail("missing-index-buffer", "no index buffer is set");
  return fail("out-of-range", "a draw with '{}' reads past the end of a buffer", bindings.pipeline->label);
}

Result<> check_dispatch(DeviceState& device) {
  if (device.recording.pass) return fail("pass-open", "a dispatch must come outside a render pass");
  LIMN_TRY(check_groups_set(device.recording.bindings));
  for (const BoundGroup& bound : device.recording.bindings.groups) {
    if (bound.object && bound.object->checked_in != device.epoch) LIMN_TRY(check_resources(device, *bound.object));
  }
  return {};
}

/// A buffer that a command reads `size` bytes or more of, from an offset that is a multiple of `alignment`.
Result<BufferObject*> use_from(const DeviceState& device, Buffer handle, Usage usage, uint64_t offset, uint64_t size,
                               uint32_t alignment) {
  LIMN_LET(BufferObject* const buffer, device.use(handle, usage));
  if (offset % alignment != 0) {
    return fail("misaligned", "the offset into '{}' must be a multiple of {}", buffer->label, alignment);
  }
  if (!fits(offset, size, buffer->size))
    return fail("out-of-range", "offset {} is too far into '{}'", offset, buffer->label);
  return buffer;
}

Result<> check_rect(const Recording& recording, Rect rect) {
  LIMN_TRY(check_in_pass(recording));
  const Extent size = recording.pass->size;
  if (fits(rect.x, rect.width, size.width) && fits(rect.y, rect.height, size.height)) return {};
  return fail("out-of-range", "a viewport or scissor reaches outside the {}x{} target", size.width, size.height);
}

uint64_t elements_end(const Draw& draw) { return uint64_t{draw.first} + draw.count; }
uint64_t instances_end(const Draw& draw) { return uint64_t{draw.first_instance} + draw.instances; }

[[gnu::noinline]] void encode_checked_draw(DeviceState& device, const Draw& draw, bool indexed) {
  device.encode([&](Commands& commands) -> Result<> {
    LIMN_TRY(check_draw(device.recording, indexed, elements_end(draw), instances_end(draw)));
    if (indexed && draw.base_vertex != 0) LIMN_TRY(device.require(Capability::base_vertex, "a base vertex"));
    commands.draw(draw, indexed);
    return {};
  });
}

inline void encode_draw(DeviceState& device, const Draw& draw, bool indexed) {
  ++device.encoded.draws;
  if (!in_reach(device.recording.bindings, indexed, elements_end(draw), instances_end(draw)) ||
      (indexed && draw.base_vertex != 0 && !device.adapter.capabilities.has(Capability::base_vertex))) [[unlikely]] {
    return encode_checked_draw(device, draw, indexed);
  }
  device.recording.commands->draw(draw, indexed);
}

void encode_indirect_draw(DeviceState& device, Buffer arguments, uint64_t offset, bool indexed) {
  device.encode([&](Commands& commands) -> Result<> {
    LIMN_TRY(check_draw(device.recording, indexed, 0, 0));
    LIMN_LET(const BufferObject* buffer, use_from(device, arguments, Usage::indirect, offset, indexed ? 20 : 16, 4));
    ++device.encoded.draws;
    commands.draw_indirect({*buffer, offset}, indexed);
    return {};
  });
}

}  // namespace

void Encoder::begin_render_pass(const RenderPassDesc& desc) {
  device_.encode([&](Commands& commands) -> Result<> {
    Recording& recording = device_.recording;
    if (recording.pass) return fail("pass-open", "pass '{}' begins before this one has ended", desc.label);
    if (const uint32_t limit = device_.adapter.limits.color_targets; desc.colors.size() > limit) {
      return fail("too-many-targets", "pass '{}' has more than {} targets", desc.label, limit);
    }
    if (desc.colors.empty() && !desc.depth.view) return fail("no-targets", "pass '{}' has no attachment", desc.label);
    PassBuilder pass(device_, desc.label);
    for (const ColorAttachment& color : desc.colors) LIMN_TRY(pass.add_color(color));
    if (desc.depth.view) LIMN_TRY(pass.add_depth(desc.depth));
    LIMN_TRY(check_target_bytes(desc.label, pass.targets));
    recording.pass = {pass.targets, pass.views.size, desc.depth.read_only};
    recording.pass_label = desc.label;
    recording.bindings = {};
    commands.begin_render_pass(desc, pass.views);
    return {};
  });
}

void Encoder::end_render_pass() {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_TRY(check_in_pass(device_.recording));
    device_.recording.pass.reset();
    device_.recording.bindings = {};
    commands.end_render_pass();
    return {};
  });
}

void Encoder::set_pipeline(Pipeline pipeline) {
  device_.encode([&](Commands& commands) -> Result<> {
    Bindings& bindings = device_.recording.bindings;
    LIMN_LET(const PipelineObject* object, device_.pipelines.need(pipeline));
    if (object == bindings.pipeline) return {};
    LIMN_TRY(check_pipeline_fits(device_.recording, *object));
    if (bindings.pipeline) {
      const auto kept = std::ranges::mismatch(object->shapes, bindings.pipeline->shapes).in1 - object->shapes.begin();
      std::fill(bindings.groups.begin() + kept, bindings.groups.end(), BoundGroup());
    }
    bindings.pipeline = object;
    bindings.drawable = false;
    commands.set_pipeline(*object);
    return {};
  });
}

// This and the two draws are the hot path. A call that only moves an offset, or that draws with what was last found
// drawable, needs a few comparisons; all others, the wrong ones too, take the full checks.
void Encoder::set_bind_group(uint32_t group, BindGroup bind_group, std::span<const uint32_t> dynamic_offsets) {
  Recording& recording = device_.recording;
  if (group < max_bind_groups && dynamic_offsets.size() == 1) [[likely]] {
    const BoundGroup& bound = recording.bindings.groups[group];
    const uint32_t offset = dynamic_offsets[0];
    if (bound.movable_in == device_.epoch && bound.handle == bind_group && bound.slack.allows(offset, offset))
        [[likely]] {
      return recording.commands->set_bind_group(group, *bound.object, dynamic_offsets);
    }
  }
  encode_bind_group(device_, group, bind_group, dynamic_offsets);
}

void Encoder::set_vertex_buffer(uint32_t slot, Buffer buffer, uint64_t offset) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_TRY(check_in_pass(device_.recording));
    if (slot >= max_vertex_buffers) return fail("out-of-range", "there is no vertex buffer slot {}", slot);
    LIMN_LET(const BufferObject* object, use_from(device_, buffer, Usage::vertex, offset, 1, 4));
    device_.recording.bindings.vertex_bytes[slot] = object->size - offset;
    device_.recording.bindings.drawable = false;
    commands.set_vertex_buffer(slot, *object, offset);
    return {};
  });
}

void Encoder::set_index_buffer(Buffer buffer, IndexFormat format, uint64_t offset) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_TRY(check_in_pass(device_.recording));
    const uint32_t size = format == IndexFormat::uint32 ? 4 : 2;
    LIMN_LET(const BufferObject* object, use_from(device_, buffer, Usage::index, offset, size, size));
    device_.recording.bindings.indices = (object->size - offset) / size;
    commands.set_index_buffer(*object, format, offset);
    return {};
  });
}

void Encoder::set_viewport(Rect rect) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_TRY(check_rect(device_.recording, rect));
    if (rect.width == 0 || rect.height == 0) return fail("out-of-range", "a viewport cannot be empty");
    commands.set_viewport(rect);
    return {};
  });
}

void Encoder::set_scissor(Rect rect) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_TRY(check_rect(device_.recording, rect));
    commands.set_scissor(rect);
    return {};
  });
}

void Encoder::draw(const Draw& draw) { encode_draw(device_, draw, false); }
void Encoder::draw_indexed(const Draw& draw) { encode_draw(device_, draw, true); }

void Encoder::draw_run(const DrawRun& run) {
  device_.encode([&](Commands& commands) -> Result<> {
    if (run.draws.empty()) return {};
    RunDraw most{.instances = 0};
    uint32_t offset_bits = 0;
    for (const RunDraw& draw : run.draws) {
      most = {std::max(most.offset, draw.offset), std::max(most.count, draw.count),
              std::max(most.instances, draw.instances)};
      offset_bits |= draw.offset;
    }
    LIMN_LET(const BindGroupObject* group, bind(device_, run.group, run.bind_group, 1));
    LIMN_TRY(check_offsets(*group, 0, most.offset, offset_bits));
    LIMN_TRY(check_draw(device_.recording, run.indexed, most.count, most.instances));
    device_.encoded.draws += run.draws.size();
    commands.draw_run(run, *group);
    return {};
  });
}

void Encoder::draw_indirect(Buffer arguments, uint64_t offset) {
  encode_indirect_draw(device_, arguments, offset, false);
}

void Encoder::draw_indexed_indirect(Buffer arguments, uint64_t offset) {
  encode_indirect_draw(device_, arguments, offset, true);
}

void Encoder::dispatch(uint32_t x, uint32_t y, uint32_t z) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_TRY(check_dispatch(device_));
    if (std::max({x, y, z}) > max_groups_per_axis) {
      return fail("too-many-groups", "a dispatch of {}x{}x{} groups passes the limit of {} an axis", x, y, z,
                  max_groups_per_axis);
    }
    ++device_.encoded.dispatches;
    commands.dispatch(x, y, z);
    return {};
  });
}

void Encoder::dispatch_indirect(Buffer arguments, uint64_t offset) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_TRY(check_dispatch(device_));
    LIMN_LET(const BufferObject* buffer, use_from(device_, arguments, Usage::indirect, offset, 12, 4));
    ++device_.encoded.dispatches;
    commands.dispatch_indirect({*buffer, offset});
    return {};
  });
}

}  // namespace limn::rhi
