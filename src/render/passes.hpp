#pragma once

#include <functional>

#include "graph/script.hpp"
#include "render/programs.hpp"

namespace limn::render {

struct PassTargets {
  graph::Label label;
  std::array<graph::Texture, rhi::max_color_targets> colors{};  ///< Up to the first that is null.
  graph::Load<graph::Color> clear = graph::Color{};
  graph::Texture resolve;
  graph::Texture depth;
  graph::Load<float> clear_depth = 0.0F;
  bool write_depth = true;
};

/// Where a program's variables are looked up by name. The first to have a name gives its value.
using Scopes = std::span<const Values>;

/// Gives the graph's resource for a value that is a target, a picture, a texture or a buffer.
using ResourceOf = std::function<Result<graph::Version>(const Value&)>;

/// Records passes of named programs, one at a time. A pass is declared as it closes, so the uploads and the
/// passes of another `Passes` that it needs can be declared while it is open.
class Passes {
 public:
  Passes(graph::Graph& graph, Programs& programs, ResourceOf resource_of)
      : graph_(graph), programs_(programs), resource_of_(std::move(resource_of)) {}

  void open(const PassTargets& targets);
  /// After an error the pass is left out, and the frame fails in its name.
  void close(Result<> outcome);
  /// For the end of the graph's frame.
  void reset();

  bool is_open() const { return is_open_; }
  const engine::TargetLayout& layout() const { return layout_; }
  bool writes_depth() const { return targets_.write_depth; }
  /// Whether the last pass to be begun has bound it.
  bool has_bound(graph::Version resource) const {
    return resource.resource < declared_.size() && declared_[resource.resource].pass == number_;
  }

  Result<> viewport(rhi::Rect rect);
  /// Whether it is another pipeline than the one in use, so that all its groups need binding.
  Result<bool> use(const ProgramRequest& program, const RasterState& state);
  const engine::LinkedProgram& program() const { return *build_->program; }
  /// Binds the groups from `first_group` on.
  Result<> bind(Scopes scopes, uint32_t first_group = 0);
  void vertices(uint32_t slot, graph::Buffer buffer);
  void indices(graph::Buffer buffer);
  void draw_indexed(const rhi::Draw& draw) { script_.commands.emplace_back(graph::Script::OneDraw{draw, true}); }
  /// Uses the program, binds it and draws three vertices.
  Result<> cover(const ProgramRequest& program, Scopes scopes, const RasterState& state = {});

  /// A whole pass of one `cover`, which replaces all that `target` held. Gives its new version.
  graph::Texture fullscreen(graph::Label label, const ProgramRequest& program, graph::Texture target, Values values);
  /// A whole pass of a kernel with an invocation for each pixel of `area`. It writes those of `target`, which it must
  /// be given by name, and leaves the rest.
  void dispatch(graph::Label label, const ProgramRequest& program, graph::Texture target, rhi::Rect area,
                Scopes scopes);

 private:
  void begin(rhi::Extent size);
  Result<> set_viewport(rhi::Rect rect);
  /// `replaced` is written whole, if it is written.
  void declare_uses(graph::PassBuilder& pass, graph::Version replaced = {}) const;
  const Value* find(Scopes scopes, const engine::Variable& variable) const;
  Result<> bind_group(Scopes scopes, uint32_t index);
  Result<graph::GroupInput> input_for(const Slot& slot, const Value* value);
  graph::Version declare(graph::Version resource, rhi::Usage usage);

  graph::Graph& graph_;
  Programs& programs_;
  ResourceOf resource_of_;
  graph::Script script_;

  bool is_open_ = false;
  uint64_t number_ = 0;
  PassTargets targets_;
  engine::TargetLayout layout_;
  rhi::Extent size_;
  std::array<float, 4> viewport_{};
  Value viewport_value_{"viewport", viewport_};
  const engine::Build* build_ = nullptr;
  std::array<graph::Buffer, 3> vertices_{};
  graph::Buffer indices_;

  struct Declared {
    uint64_t pass = 0;
    rhi::Usage usage = rhi::Usage::undefined;
  };
  std::vector<Declared> declared_;  ///< By the graph's resource.
  std::vector<std::pair<graph::Version, rhi::Usage>> uses_;
  std::vector<const Value*> given_;  ///< By slot, for the group that is being bound.
  std::vector<std::byte*> blocks_;
};

}  // namespace limn::render
