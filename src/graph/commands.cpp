#include "graph/commands.hpp"

namespace limn::graph {

void Execution::use(const BoundProgram& program) {
  if (!admit(program)) return;
  const bool new_pipeline = program.pipeline_ != program_.pipeline_;
  if (new_pipeline) encoder_.set_pipeline(program.pipeline_);
  if (program.resources_ && (new_pipeline || program.resources_ != program_.resources_)) {
    encoder_.set_bind_group(resource_group, program.resources_);
  }
  program_ = program;
}

void Execution::use(rhi::Pipeline pipeline) {
  program_ = {};
  encoder_.set_pipeline(pipeline);
}

void Execution::use(uint32_t index, const BoundGroup& group, std::span<const uint32_t> offsets) {
  if (admit(group)) encoder_.set_bind_group(index, group.handle_, offsets);
}

bool Execution::start(uint32_t offset) {
  if (!admit(program_)) return false;
  if (program_.uniforms_) encoder_.set_bind_group(uniform_group, program_.uniforms_, {&offset, 1});
  return true;
}

void Execution::draw_run(std::span<const rhi::RunDraw> draws, bool indexed) {
  if (!admit(program_)) return;
  if (program_.uniforms_) return encoder_.draw_run({uniform_group, program_.uniforms_, indexed, draws});
  for (const rhi::RunDraw& draw : draws) {
    indexed ? encoder_.draw_indexed({draw.count, draw.instances}) : encoder_.draw({draw.count, draw.instances});
  }
}

void RasterCommands::use(const Geometry& geometry) {
  if (!execution_.admit(geometry)) return;
  if (geometry.vertices_ && geometry.vertices_ != geometry_.vertices_) {
    execution_.encoder_.set_vertex_buffer(0, geometry.vertices_);
  }
  if (geometry.indices_ && geometry.indices_ != geometry_.indices_) {
    execution_.encoder_.set_index_buffer(geometry.indices_);
  }
  geometry_ = geometry;
  indexed_ = static_cast<bool>(geometry.indices_);
}

void RasterCommands::draw(uint32_t uniforms, const Indirect& arguments, uint64_t offset) {
  if (!execution_.admit(arguments) || !execution_.start(uniforms)) return;
  const rhi::Buffer buffer = Execution::open(arguments).buffer;
  indexed_ ? execution_.encoder_.draw_indexed_indirect(buffer, offset)
           : execution_.encoder_.draw_indirect(buffer, offset);
}

void RasterCommands::use(uint32_t slot, const Vertices& vertices) {
  geometry_ = {};
  if (execution_.admit(vertices)) execution_.encoder_.set_vertex_buffer(slot, Execution::open(vertices).buffer);
}

void RasterCommands::use(const Indices& indices, rhi::IndexFormat format) {
  geometry_ = {};
  if (execution_.admit(indices)) execution_.encoder_.set_index_buffer(Execution::open(indices).buffer, format);
}

void RasterCommands::draw(const rhi::Draw& draw, bool indexed) {
  if (!execution_.refused_) indexed ? execution_.encoder_.draw_indexed(draw) : execution_.encoder_.draw(draw);
}

void RasterCommands::draw(uint32_t index, const BoundGroup& group, std::span<const rhi::RunDraw> draws, bool indexed) {
  if (execution_.admit(group)) execution_.encoder_.draw_run({index, group.handle_, indexed, draws});
}

void ComputeCommands::dispatch(uint32_t uniforms, WorkgroupShape groups) {
  if (execution_.start(uniforms)) execution_.encoder_.dispatch(groups[0], groups[1], groups[2]);
}

void ComputeCommands::dispatch(uint32_t uniforms, const Indirect& arguments, uint64_t offset) {
  if (!execution_.admit(arguments) || !execution_.start(uniforms)) return;
  execution_.encoder_.dispatch_indirect(Execution::open(arguments).buffer, offset);
}

void ComputeCommands::dispatch(WorkgroupShape groups) {
  if (!execution_.refused_) execution_.encoder_.dispatch(groups[0], groups[1], groups[2]);
}

void CopyCommands::copy(const CopySource& source, const CopyTarget& target, const engine::Shape& extent) {
  if (!execution_.admit(source) || !execution_.admit(target)) return;
  const engine::Allocation& from = Execution::open(source);
  const engine::Allocation& to = Execution::open(target);
  if (extent.is_buffer()) return execution_.encoder_.copy(from.buffer, 0, to.buffer, 0, extent.bytes);
  execution_.encoder_.copy(rhi::TexturePoint{from.texture}, rhi::TexturePoint{to.texture}, extent.size());
}

void CopyCommands::copy(const CopySource& source, uint32_t row, const CopyTarget& target, uint32_t level,
                        uint32_t layer, rhi::Extent size) {
  if (!execution_.admit(source) || !execution_.admit(target)) return;
  execution_.encoder_.copy(rhi::TexturePoint{Execution::open(source).texture, 0, 0, row},
                           rhi::TexturePoint{Execution::open(target).texture, level, 0, 0, layer}, size);
}

void CopyCommands::write(const CopyTarget& texture, rhi::Rect rect, uint32_t layer, std::span<const std::byte> pixels) {
  if (!execution_.admit(texture)) return;
  execution_.encoder_.write_texture({Execution::open(texture).texture, 0, rect.x, rect.y, layer},
                                    {rect.width, rect.height}, pixels);
}

void CopyCommands::write(const CopyTarget& texture, rhi::Rect rect, const rhi::BufferRows& rows) {
  if (!execution_.admit(texture)) return;
  execution_.encoder_.copy(rows, {Execution::open(texture).texture, 0, rect.x, rect.y}, {rect.width, rect.height});
}

void CopyCommands::write(const CopyTarget& buffer, uint64_t offset, std::span<const std::byte> bytes) {
  if (execution_.admit(buffer)) execution_.encoder_.write_buffer(Execution::open(buffer).buffer, offset, bytes);
}

void CopyCommands::clear(const CopyTarget& buffer, uint64_t bytes) {
  if (execution_.admit(buffer)) execution_.encoder_.clear_buffer(Execution::open(buffer).buffer, 0, bytes);
}

void CopyCommands::read_back(const CopySource& source, engine::ReadbackId readback) {
  if (!execution_.admit(source)) return;
  execution_.engine_.readbacks().encode(execution_.encoder_, readback, Execution::open(source));
}

}  // namespace limn::graph
