#include "rhi/webgpu/commands.hpp"

#include <algorithm>

namespace limn::rhi::webgpu {
namespace {

bool draws_strips(const PipelineObject& pipeline) {
  return pipeline.recipe.topology == Topology::triangle_strip || pipeline.recipe.topology == Topology::line_strip;
}

}  // namespace

void WebCommands::begin() {
  limn_gpu_begin();
  pass_ = Pass::none;
  reads_.clear();
  readbacks_.clear();
}

void WebCommands::finish() {
  end_pass();
  reads_.publish([](const ArenaReads::Span& span) {
    const uint64_t end = std::min(align_up(span.end, 4), span.arena->size);
    limn_gpu_write(id_of(*span.arena), span.begin, span.arena->bytes + span.begin, end - span.begin);
  });
  for (const BufferObject* buffer : readbacks_) limn_gpu_read(id_of(*buffer), buffer->bytes);
}

void WebCommands::end_pass() {
  if (std::exchange(pass_, Pass::none) != Pass::none) limn_gpu_endPass();
}

void WebCommands::note_source(BufferSide source, uint64_t size) {
  if (source.buffer.memory == Memory::upload) reads_.note({&source.buffer, source.offset, source.offset + size});
}

void WebCommands::note_target(BufferSide target) {
  if (target.buffer.memory == Memory::readback && std::ranges::count(readbacks_, &target.buffer) == 0)
    readbacks_.push_back(&target.buffer);
}

void WebCommands::note_reads(const BindGroupObject& group, const uint32_t* offsets) {
  for (const auto& [arena, offset, size, dynamic] : static_cast<const WebGroup&>(group).in_arena) {
    const uint64_t begin = offset + (dynamic ? offsets[*dynamic] : 0);
    reads_.note({arena, begin, begin + size});
  }
}

void WebCommands::clear(BufferSide target, uint64_t size) {
  end_pass();
  note_target(target);
  limn_gpu_clear(id_of(target.buffer), target.offset, size);
}

void WebCommands::copy(BufferSide source, BufferSide target, uint64_t size) {
  end_pass();
  note_source(source, size);
  note_target(target);
  limn_gpu_copyBytes(id_of(source.buffer), source.offset, id_of(target.buffer), target.offset, size);
}

void WebCommands::put(BufferSide side) { parcel_.put(false, id_of(side.buffer), side.offset, side.row_bytes); }

void WebCommands::put(TextureSide side) {
  parcel_.put(true, id_of(side.texture), side.point.mip, side.point.x, side.point.y, side.point.layer);
}

template <class Source, class Target>
void WebCommands::copy_texels(Source source, Target target, Extent size) {
  end_pass();
  parcel_.clear().put(size.width, size.height, size.layers);
  put(source);
  put(target);
  limn_gpu_copyTexels(parcel_.data());
}

void WebCommands::copy(BufferSide source, TextureSide target, Extent size) {
  note_source(source, uint64_t{source.row_bytes} * size.height * size.layers);
  copy_texels(source, target, size);
}

void WebCommands::copy(TextureSide source, BufferSide target, Extent size) {
  note_target(target);
  copy_texels(source, target, size);
}

void WebCommands::copy(TextureSide source, TextureSide target, Extent size) { copy_texels(source, target, size); }

void WebCommands::begin_render_pass(const RenderPassDesc& desc, const PassViews& views) {
  end_pass();
  const auto id = [](const ViewObject* view) { return view ? id_of(*view) : 0; };
  parcel_.clear().list(desc.colors, [&](const ColorAttachment& color) {
    const size_t i = &color - desc.colors.data();
    const auto [red, green, blue, alpha] = color.clear;
    parcel_.put(id(views.colors[i]), id(views.resolves[i]), color.load, color.store, red, green, blue, alpha);
  });
  parcel_.put(id(views.depth), desc.depth.read_only, desc.depth.load, desc.depth.store, desc.depth.clear);
  limn_gpu_beginRender(parcel_.data());
  pass_ = Pass::render;
  pipeline_ = nullptr;
  short_indices_ = false;
}

void WebCommands::set_pipeline(const PipelineObject& pipeline) {
  pipeline_ = &pipeline;
  if (pass_ == Pass::render) limn_gpu_setPipeline(id_of(pipeline), short_indices_ && draws_strips(pipeline));
}

void WebCommands::set_bind_group(uint32_t group, const BindGroupObject& bind_group, std::span<const uint32_t> offsets) {
  note_reads(bind_group, offsets.data());
  if (pass_ == Pass::render) return limn_gpu_setGroup(group, id_of(bind_group), offsets.data(), offsets.size());
  compute_groups_[group].id = id_of(bind_group);
  compute_groups_[group].offsets.assign(offsets.begin(), offsets.end());
}

void WebCommands::set_vertex_buffer(uint32_t slot, const BufferObject& buffer, uint64_t offset) {
  limn_gpu_setVertices(slot, id_of(buffer), offset);
}

void WebCommands::set_index_buffer(const BufferObject& buffer, IndexFormat format, uint64_t offset) {
  const bool is_short = format == IndexFormat::uint16;
  limn_gpu_setIndices(id_of(buffer), is_short, offset);
  // A pipeline for strips is made for one size of index.
  if (std::exchange(short_indices_, is_short) != is_short && pipeline_ && draws_strips(*pipeline_))
    set_pipeline(*pipeline_);
}

void WebCommands::draw(const Draw& draw, bool indexed) {
  if (!indexed) return limn_gpu_draw(draw.count, draw.instances, draw.first, draw.first_instance);
  limn_gpu_drawIndexed(draw.count, draw.instances, draw.first, draw.base_vertex, draw.first_instance);
}

void WebCommands::draw_run(const DrawRun& run, const BindGroupObject& bind_group) {
  for (const RunDraw& each : run.draws) note_reads(bind_group, &each.offset);
  limn_gpu_drawRun(run.group, id_of(bind_group), run.indexed, run.draws.data(), run.draws.size());
}

void WebCommands::draw_indirect(BufferSide arguments, bool indexed) {
  limn_gpu_drawIndirect(id_of(arguments.buffer), arguments.offset, indexed);
}

void WebCommands::enter_compute() {
  if (std::exchange(pass_, Pass::compute) != Pass::compute) limn_gpu_beginCompute();
  limn_gpu_setPipeline(id_of(*pipeline_), false);
  for (uint32_t group = 0; group < max_bind_groups; ++group) {
    const auto& [id, offsets] = compute_groups_[group];
    if (pipeline_->shapes[group] != 0) limn_gpu_setGroup(group, id, offsets.data(), offsets.size());
  }
}

void WebCommands::dispatch(uint32_t x, uint32_t y, uint32_t z) {
  enter_compute();
  limn_gpu_dispatch(x, y, z);
}

void WebCommands::dispatch_indirect(BufferSide arguments) {
  enter_compute();
  limn_gpu_dispatchIndirect(id_of(arguments.buffer), arguments.offset);
}

}  // namespace limn::rhi::webgpu
