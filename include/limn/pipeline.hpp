#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "limn/library.hpp"

namespace limn {

namespace engine {
struct Build;
struct LivePipeline;
}  // namespace engine

struct PipelineOptions {
  /// If empty, the window's; or none, for a program that writes no colour and has a `depth`.
  std::vector<TextureFormat> colors;
  Blend blend = Blend::replace;
  DepthConvention depth = DepthConvention::none;  ///< Must be that of the pass.
  std::optional<Compare> compare;                 ///< If absent, the convention's.
  bool write_depth = true;
  Cull cull = Cull::none;
  Topology topology = Topology::triangle_list;  ///< A program that tessellates draws patches instead.
  uint32_t samples = 1;                         ///< 1 or 4.
  /// By slot. If empty, slot 0 has the program's derived layout, and advances by `step`.
  std::vector<VertexLayout> vertex_buffers;
  Step step = Step::vertex;
  Raster raster;

  bool operator==(const PipelineOptions&) const = default;
};

/// One build of a pipeline. It never changes, and lives on the GPU for as long as it is held.
class BuiltPipeline {
 public:
  BuiltPipeline() = default;
  bool operator==(const BuiltPipeline&) const = default;

 private:
  friend struct live::Access;
  explicit BuiltPipeline(std::shared_ptr<const engine::Build> state) : state_(std::move(state)) {}

  std::shared_ptr<const engine::Build> state_;
};

/// A render pipeline that follows its program's definitions. It changes only in `Engine::begin_frame`, and lives until
/// the last handle to it is destroyed or released.
class Pipeline {
 public:
  Pipeline() = default;
  explicit operator bool() const { return state_ != nullptr; }
  bool operator==(const Pipeline&) const = default;
  void release() { state_.reset(); }

  /// What draws use. After a rebuild it is another, and bundles that hold the old one should be recorded again.
  BuiltPipeline current() const;
  /// Why `current` is older than the definitions, for as long as it is.
  std::optional<Diagnostic> error() const;

  /// Of the current build. For a null pipeline these give an error, and an empty layout.
  Result<ProgramInfo> program() const;
  Result<BindLayout> layout(Group group) const;
  VertexLayout vertex_layout() const;

 private:
  friend struct live::Access;
  explicit Pipeline(std::shared_ptr<engine::LivePipeline> state) : state_(std::move(state)) {}

  std::shared_ptr<engine::LivePipeline> state_;
};

}  // namespace limn
