#pragma once

#include <array>
#include <variant>
#include <vector>

#include "graph/graph.hpp"

namespace limn::graph {

/// What a frame's passes will do, from when they are recorded until the graph runs them.
class Script {
 public:
  /// Of the uniform blocks of one group. A pipeline may have no more.
  static constexpr size_t max_offsets = 8;

  /// The resources of a group, which many commands may share.
  struct Group {
    std::string_view label;
    rhi::BindLayout layout;
    uint32_t first_input;
    uint32_t inputs;
    BoundGroup prepared;
  };

  struct SetGroup {
    uint32_t index;
    uint32_t group;  ///< In `groups`.
    uint32_t count = 0;
    std::array<uint32_t, max_offsets> offsets;
  };
  struct SetVertices {
    uint32_t slot;
    Version buffer;
    Vertices prepared;
  };
  struct SetIndices {
    rhi::IndexFormat format;
    Version buffer;
    Indices prepared;
  };
  struct SetViewport {
    rhi::Rect rect;
  };
  struct SetScissor {
    rhi::Rect rect;
  };
  struct OneDraw {
    rhi::Draw draw;
    bool indexed;
  };
  /// Draws that differ only in their counts and in the one offset of a group.
  struct Run {
    uint32_t index;
    uint32_t group;
    bool indexed;
    size_t first;  ///< Among the draws for runs.
    size_t end = 0;
  };
  using Command = std::variant<rhi::Pipeline, SetGroup, SetVertices, SetIndices, SetViewport, SetScissor, OneDraw, Run>;

  /// Gives the pass all that was added since the last call.
  void give_to(ScenePass& pass);
  /// The same for a pipeline and its groups, which the pass then dispatches.
  void give_to(ComputePass& pass, WorkgroupShape workgroups);
  void clear();

  std::vector<GroupInput> inputs;
  std::vector<Group> groups;
  std::vector<Command> commands;

  /// Draws for runs are added with no check but `has_room`, because a frame may have very many.
  bool has_room() const { return next_draw_ != end_of_room_; }
  void make_room();
  void add_run_draw(const rhi::RunDraw& draw) { *next_draw_++ = draw; }
  size_t run_draws() const { return next_draw_ - run_draws_.data(); }

 private:
  struct Mark {
    size_t groups = 0;
    size_t commands = 0;
  };

  void give_to(auto& pass, auto execute);
  Result<> prepare(Preparer& preparer, Mark from, Mark to);
  void issue(auto& out, const SetGroup& set) const;
  void execute(RasterCommands& out, Mark from, Mark to) const;

  Mark given_;
  std::vector<rhi::RunDraw> run_draws_;
  rhi::RunDraw* next_draw_ = nullptr;
  rhi::RunDraw* end_of_room_ = nullptr;
};

}  // namespace limn::graph
