#pragma once

#include <cstddef>
#include <span>

#include "rhi/types.hpp"

namespace limn::rhi {

struct DeviceState;

/// Holds the times that one transaction's stamps took.
using Timer = Handle<struct TimerTag>;

/// An indirect command counts as one.
struct WorkCounts {
  uint64_t draws = 0;
  uint64_t dispatches = 0;

  bool operator==(const WorkCounts&) const = default;
};

/// Checks each command and hands it straight to the backend. After its first error it ignores all commands, and
/// `Device::submit` gives that error. Every resource must be in the usage that the command needs: see `Transition`.
class Encoder {
 public:
  explicit Encoder(DeviceState& device) : device_(device) {}

  // Outside a render pass.
  void transition(std::span<const Transition> transitions);
  /// Copies through the upload ring. Offsets and sizes of buffers are multiples of 4.
  void write_buffer(Buffer target, uint64_t offset, std::span<const std::byte> bytes);
  /// `pixels` has tight rows.
  void write_texture(const TexturePoint& target, Extent size, std::span<const std::byte> pixels);
  void clear_buffer(Buffer target, uint64_t offset, uint64_t size);
  void copy(Buffer source, uint64_t source_offset, Buffer target, uint64_t target_offset, uint64_t size);
  void copy(const BufferRows& source, const TexturePoint& target, Extent size);
  void copy(const TexturePoint& source, const BufferRows& target, Extent size);
  void copy(const TexturePoint& source, const TexturePoint& target, Extent size);
  void dispatch(uint32_t x, uint32_t y = 1, uint32_t z = 1);
  void dispatch_indirect(Buffer arguments, uint64_t offset);
  /// Adds the time at which all commands so far have run. A transaction's first stamp empties the timer.
  void stamp(Timer timer);

  /// A pass starts with nothing set, and with its viewport and scissor over the whole target.
  void begin_render_pass(const RenderPassDesc& desc);
  void end_render_pass();

  /// Sets a render pipeline inside a pass, or a compute pipeline outside one. Groups stay set up to the first whose
  /// layout differs from that of the pipeline before.
  void set_pipeline(Pipeline pipeline);
  /// Comes after `set_pipeline`.
  void set_bind_group(uint32_t group, BindGroup bind_group, std::span<const uint32_t> dynamic_offsets = {});

  // Inside a render pass.
  void set_vertex_buffer(uint32_t slot, Buffer buffer, uint64_t offset = 0);
  void set_index_buffer(Buffer buffer, IndexFormat format = IndexFormat::uint32, uint64_t offset = 0);
  void set_viewport(Rect rect);
  void set_scissor(Rect rect);
  void draw(const Draw& draw);
  void draw_indexed(const Draw& draw);
  /// The same as `set_bind_group` and a draw for each entry, with checks and dispatch paid once for the run.
  void draw_run(const DrawRun& run);
  void draw_indirect(Buffer arguments, uint64_t offset);
  void draw_indexed_indirect(Buffer arguments, uint64_t offset);

 private:
  DeviceState& device_;
};

}  // namespace limn::rhi
