#pragma once

#include <span>

#include "graph/preparer.hpp"

namespace limn::graph {

/// The encoder while one pass runs. It holds the pass to what was prepared for it, and skips state that is already set.
class Execution {
 public:
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

 private:
  friend class Graph;
  friend class RasterCommands;
  friend class ComputeCommands;
  friend class CopyCommands;

  Execution(engine::Engine& engine, rhi::Encoder& encoder, uint64_t ticket)
      : engine_(engine), encoder_(encoder), ticket_(ticket) {}

  /// After the first refusal, nothing is admitted and the frame fails.
  bool admit(const Ticket& ticket) {
    refused_ |= ticket.pass_ != ticket_;
    return !refused_;
  }
  template <rhi::Usage Use>
  static const engine::Allocation& open(const Declared<Use>& declared) {
    return declared.allocation_;
  }
  void use(const BoundProgram& program);
  void use(rhi::Pipeline pipeline);
  void use(uint32_t index, const BoundGroup& group, std::span<const uint32_t> offsets);
  /// Whether there is a program to run. If so, binds its uniform block at `offset`.
  bool start(uint32_t offset);
  void draw_run(std::span<const rhi::RunDraw> draws, bool indexed);

  engine::Engine& engine_;
  rhi::Encoder& encoder_;
  uint64_t ticket_;
  BoundProgram program_;
  bool refused_ = false;
};

class RasterCommands {
 public:
  explicit RasterCommands(Execution& execution) : execution_(execution) {}

  void use(const BoundProgram& program) { execution_.use(program); }
  /// Draws are indexed while the geometry has indices.
  void use(const Geometry& geometry);
  void viewport(rhi::Rect rect) { execution_.encoder_.set_viewport(rect); }
  void scissor(rhi::Rect rect) { execution_.encoder_.set_scissor(rect); }
  /// Each draw gives the offset of its uniform block in the program's arena.
  void draw(std::span<const rhi::RunDraw> draws) { execution_.draw_run(draws, indexed_); }
  void draw(uint32_t uniforms, const Indirect& arguments, uint64_t offset = 0);

  // A named program's parts are set one by one.
  void use(rhi::Pipeline pipeline) { execution_.use(pipeline); }
  void use(uint32_t index, const BoundGroup& group, std::span<const uint32_t> offsets) {
    execution_.use(index, group, offsets);
  }
  void use(uint32_t slot, const Vertices& vertices);
  void use(const Indices& indices, rhi::IndexFormat format);
  void draw(const rhi::Draw& draw, bool indexed);
  /// Each draw gives the group's one dynamic offset.
  void draw(uint32_t index, const BoundGroup& group, std::span<const rhi::RunDraw> draws, bool indexed);

 private:
  Execution& execution_;
  Geometry geometry_;
  bool indexed_ = false;
};

class ComputeCommands {
 public:
  explicit ComputeCommands(Execution& execution) : execution_(execution) {}

  void use(const BoundProgram& program) { execution_.use(program); }
  void dispatch(uint32_t uniforms, WorkgroupShape groups);
  void dispatch(uint32_t uniforms, const Indirect& arguments, uint64_t offset = 0);

  // A named program's parts are set one by one.
  void use(rhi::Pipeline pipeline) { execution_.use(pipeline); }
  void use(uint32_t index, const BoundGroup& group, std::span<const uint32_t> offsets) {
    execution_.use(index, group, offsets);
  }
  void dispatch(WorkgroupShape groups);

 private:
  Execution& execution_;
};

class CopyCommands {
 public:
  explicit CopyCommands(Execution& execution) : execution_(execution) {}

  /// Copies as much as `extent` holds, from the start of one to the start of the other.
  void copy(const CopySource& source, const CopyTarget& target, const engine::Shape& extent);
  /// Fills one layer of a level, which has that size, from the rows of a 2D texture that start at `row`.
  void copy(const CopySource& source, uint32_t row, const CopyTarget& target, uint32_t level, uint32_t layer,
            rhi::Extent size);
  /// `pixels` has tight rows.
  void write(const CopyTarget& texture, rhi::Rect rect, uint32_t layer, std::span<const std::byte> pixels);
  /// From the device's `uploads`.
  void write(const CopyTarget& texture, rhi::Rect rect, const rhi::BufferRows& rows);
  void write(const CopyTarget& buffer, uint64_t offset, std::span<const std::byte> bytes);
  void clear(const CopyTarget& buffer, uint64_t bytes);
  void read_back(const CopySource& source, engine::ReadbackId readback);

 private:
  Execution& execution_;
};

}  // namespace limn::graph
