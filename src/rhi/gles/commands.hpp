#pragma once

#include "base/check.hpp"
#include "rhi/arena_reads.hpp"
#include "rhi/gles/pass.hpp"
#include "rhi/gles/tape.hpp"
#include "rhi/gles/transfers.hpp"

namespace limn::rhi::gles {

/// The command buffer that GL lacks. GL hears nothing until `play`, so a recording can be dropped, and uniforms can be
/// written after the draws that read them.
class GlCommands final : public Commands {
 public:
  GlCommands(const Functions& gl, Framebuffers& framebuffers, Transfers& transfers)
      : player_{gl, framebuffers, transfers} {}

  void play();
  void reset();

  void barriers(std::span<const Barrier>) override {}
  void clear(BufferSide target, uint64_t size) override;
  void copy(BufferSide source, BufferSide target, uint64_t size) override;
  void copy(BufferSide source, TextureSide target, Extent size) override;
  void copy(TextureSide source, BufferSide target, Extent size) override;
  void copy(TextureSide source, TextureSide target, Extent size) override;

  void begin_render_pass(const RenderPassDesc& desc, const PassViews& views) override;
  void end_render_pass() override;
  void set_pipeline(const PipelineObject& pipeline) override;
  void set_bind_group(uint32_t group, const BindGroupObject& bind_group, std::span<const uint32_t> offsets) override;
  void set_vertex_buffer(uint32_t slot, const BufferObject& buffer, uint64_t offset) override;
  void set_index_buffer(const BufferObject& buffer, IndexFormat format, uint64_t offset) override;
  void set_viewport(Rect rect) override;
  void set_scissor(Rect rect) override;
  void draw(const Draw& draw, bool indexed) override;
  void draw_run(const DrawRun& run, const BindGroupObject& bind_group) override;
  void stamp(const TimerObject& timer, uint32_t index) override;

  // These need the capability `compute`, so the validator lets none through.
  void draw_indirect(BufferSide, bool) override { LIMN_UNREACHABLE(); }
  void dispatch(uint32_t, uint32_t, uint32_t) override { LIMN_UNREACHABLE(); }
  void dispatch_indirect(BufferSide) override { LIMN_UNREACHABLE(); }

 private:
  struct Player {
    const Functions& gl;
    Framebuffers& framebuffers;
    Transfers& transfers;
    std::optional<Pass> pass;
  };

  template <class Source, class Target, class Size>
  void add_copy(const Source& source, const Target& target, Size size);
  void note_reads(const GlBindGroup& group, const uint32_t* offsets);

  Player player_;
  Tape<Player> tape_;
  ArenaReads read_;
};

}  // namespace limn::rhi::gles
