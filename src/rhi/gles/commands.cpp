#include "rhi/gles/commands.hpp"

#include <algorithm>

#include "rhi/gles/timer.hpp"

namespace limn::rhi::gles {
namespace {

const GlBuffer& own(const BufferObject& buffer) { return static_cast<const GlBuffer&>(buffer); }

BufferPlace keep(const BufferSide& side) { return {&own(side.buffer), side.offset, side.row_bytes}; }

TexturePlace keep(const TextureSide& side) {
  const TexturePoint& point = side.point;
  return {{&static_cast<const GlTexture&>(side.texture), point.mip, point.layer}, point.x, point.y};
}

}  // namespace

void GlCommands::play() {
  read_.publish([&](const ArenaReads::Span& span) {
    player_.transfers.publish(own(*span.arena), span.begin, span.end - span.begin);
  });
  tape_.play(player_);
}

void GlCommands::reset() {
  tape_.clear();
  read_.clear();
}

void GlCommands::note_reads(const GlBindGroup& group, const uint32_t* offsets) {
  for (const GlBinding& binding : group.in_arena) {
    const uint64_t begin = binding.offset_with(offsets);
    read_.note({binding.buffer, begin, begin + binding.size});
  }
}

void GlCommands::clear(BufferSide target, uint64_t size) {
  tape_.add([to = keep(target), size](Player& player) { player.transfers.clear(to, size); });
}

template <class Source, class Target, class Size>
void GlCommands::add_copy(const Source& source, const Target& target, Size size) {
  tape_.add([from = keep(source), to = keep(target), size](Player& player) { player.transfers.copy(from, to, size); });
}

void GlCommands::copy(BufferSide source, BufferSide target, uint64_t size) { add_copy(source, target, size); }
void GlCommands::copy(BufferSide source, TextureSide target, Extent size) { add_copy(source, target, size); }
void GlCommands::copy(TextureSide source, BufferSide target, Extent size) { add_copy(source, target, size); }
void GlCommands::copy(TextureSide source, TextureSide target, Extent size) { add_copy(source, target, size); }

void GlCommands::begin_render_pass(const RenderPassDesc& desc, const PassViews& views) {
  PassPlan plan{.color_count = static_cast<uint32_t>(desc.colors.size()), .depth = desc.depth, .views = views};
  std::ranges::copy(desc.colors, plan.colors.begin());
  tape_.add([plan](Player& player) { player.pass.emplace(player.gl, player.framebuffers, plan); });
}

void GlCommands::end_render_pass() {
  tape_.add([](Player& player) { player.pass->end(); });
}

void GlCommands::set_pipeline(const PipelineObject& pipeline) {
  tape_.add([&pipeline](Player& player) { player.pass->set_pipeline(pipeline); });
}

void GlCommands::set_bind_group(uint32_t group, const BindGroupObject& bind_group, std::span<const uint32_t> offsets) {
  const auto& bound = static_cast<const GlBindGroup&>(bind_group);
  note_reads(bound, offsets.data());
  const auto add = [&](auto kept) {
    std::ranges::copy(offsets, kept.begin());
    tape_.add([&bound, group, kept](Player& player) { player.pass->set_bind_group(group, bound, kept); });
  };
  offsets.size() <= 1 ? add(std::array<uint32_t, 1>()) : add(DynamicOffsets());
}

void GlCommands::set_vertex_buffer(uint32_t slot, const BufferObject& buffer, uint64_t offset) {
  tape_.add(
      [slot, name = own(buffer).name, offset](Player& player) { player.pass->set_vertex_buffer(slot, name, offset); });
}

void GlCommands::set_index_buffer(const BufferObject& buffer, IndexFormat format, uint64_t offset) {
  tape_.add([name = own(buffer).name, format, offset](Player& player) {
    player.pass->set_index_buffer(name, format, offset);
  });
}

void GlCommands::set_viewport(Rect rect) {
  tape_.add([rect](Player& player) { player.pass->set_viewport(rect); });
}

void GlCommands::set_scissor(Rect rect) {
  tape_.add([rect](Player& player) { player.pass->set_scissor(rect); });
}

void GlCommands::draw(const Draw& draw, bool indexed) {
  tape_.add([draw, indexed](Player& player) { player.pass->draw(draw, indexed); });
}

void GlCommands::draw_run(const DrawRun& run, const BindGroupObject& bind_group) {
  for (const RunDraw& each : run.draws) {
    set_bind_group(run.group, bind_group, {&each.offset, 1});
    draw({.count = each.count, .instances = each.instances}, run.indexed);
  }
}

void GlCommands::stamp(const TimerObject& timer, uint32_t index) {
  tape_.add([&timer, index](Player&) { static_cast<const GlTimer&>(timer).stamp(index); });
}

}  // namespace limn::rhi::gles
