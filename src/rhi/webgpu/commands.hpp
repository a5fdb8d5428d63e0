#pragma once

#include "base/check.hpp"
#include "base/parcel.hpp"
#include "rhi/arena_reads.hpp"
#include "rhi/webgpu/objects.hpp"

namespace limn::rhi::webgpu {

/// Each command goes straight to the browser's encoder. Dispatches in a row share a compute pass.
class WebCommands final : public Commands {
 public:
  void begin();
  /// Sends what the commands read from the rings, and asks for what they copy into readback buffers.
  void finish();

  void barriers(std::span<const Barrier>) override {}
  void clear(BufferSide target, uint64_t size) override;
  void copy(BufferSide source, BufferSide target, uint64_t size) override;
  void copy(BufferSide source, TextureSide target, Extent size) override;
  void copy(TextureSide source, BufferSide target, Extent size) override;
  void copy(TextureSide source, TextureSide target, Extent size) override;

  void begin_render_pass(const RenderPassDesc& desc, const PassViews& views) override;
  void end_render_pass() override { end_pass(); }
  void set_pipeline(const PipelineObject& pipeline) override;
  void set_bind_group(uint32_t group, const BindGroupObject& bind_group, std::span<const uint32_t> offsets) override;
  void set_vertex_buffer(uint32_t slot, const BufferObject& buffer, uint64_t offset) override;
  void set_index_buffer(const BufferObject& buffer, IndexFormat format, uint64_t offset) override;
  void set_viewport(Rect rect) override { limn_gpu_setViewport(rect.x, rect.y, rect.width, rect.height); }
  void set_scissor(Rect rect) override { limn_gpu_setScissor(rect.x, rect.y, rect.width, rect.height); }
  void draw(const Draw& draw, bool indexed) override;
  void draw_run(const DrawRun& run, const BindGroupObject& bind_group) override;
  void draw_indirect(BufferSide arguments, bool indexed) override;
  void dispatch(uint32_t x, uint32_t y, uint32_t z) override;
  void dispatch_indirect(BufferSide arguments) override;

  // The adapter never has `timestamps`.
  void stamp(const TimerObject&, uint32_t) override { LIMN_UNREACHABLE(); }

 private:
  enum class Pass : uint8_t { none, render, compute };

  struct SetGroup {
    uint32_t id = 0;
    std::vector<uint32_t> offsets;
  };

  void end_pass();
  void enter_compute();
  void note_source(BufferSide source, uint64_t size);
  void note_target(BufferSide target);
  void note_reads(const BindGroupObject& group, const uint32_t* offsets);
  void put(BufferSide side);
  void put(TextureSide side);
  template <class Source, class Target>
  void copy_texels(Source source, Target target, Extent size);

  Pass pass_ = Pass::none;
  const PipelineObject* pipeline_ = nullptr;
  bool short_indices_ = false;
  /// What the next dispatch uses. It outlasts a compute pass, which any copy ends.
  std::array<SetGroup, max_bind_groups> compute_groups_;
  ArenaReads reads_;
  std::vector<const BufferObject*> readbacks_;
  ParcelWriter parcel_;
};

}  // namespace limn::rhi::webgpu
