#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "limn/render_context.hpp"

namespace limn {

/// What a device must have. A renderer is not created on one that lacks any of it.
struct Requirements {
  struct Format {
    TextureFormat format;
    bool filtered = false;
    bool blended = false;
    bool multisampled = false;
    bool stored = false;  ///< Written by kernels.
  };
  /// The least that each may be.
  struct Limits {
    uint32_t texture_size = 0;
    uint32_t color_targets = 0;
    uint64_t buffer_bytes = 0;
  };

  std::vector<ShaderFeature> features;
  std::vector<Format> formats;
  Limits limits;

  void add(const Requirements& more);
};

/// What belongs to one renderer for as long as that lives: a pipeline, or a feature of one.
class RenderState {
 public:
  RenderState() = default;
  RenderState(const RenderState&) = delete;
  RenderState& operator=(const RenderState&) = delete;
  virtual ~RenderState() = default;

  /// After each frame, one of these is called. Advance nothing but in the first.
  virtual void submitted() {}
  virtual void rolled_back() {}

 private:
  friend struct render::Access;

  std::weak_ptr<const void> holder_;
};

/// A renderer's frame.
class RenderPipeline : public RenderState {
 public:
  /// Once for each view.
  virtual void record(RenderContext& context) = 0;
};

/// What a pipeline can ask for while it is being created.
class PipelineSetup {
 public:
  /// A texture that the renderer rebuilds, empty, whenever it has lost its memory. It lives as long as its handles.
  Result<Picture> target(std::string label, glm::uvec2 size, TextureFormat format = TextureFormat::rgba16float) const;
  /// Makes it this renderer's, and has it told of each frame's end. One that a renderer already holds is an error.
  [[nodiscard]] Result<> attach(const std::shared_ptr<RenderState>& state) const;
  bool supports(ShaderFeature feature) const;

 private:
  friend struct render::Access;
  explicit PipelineSetup(std::weak_ptr<render::Host> host) : host_(std::move(host)) {}

  std::weak_ptr<render::Host> host_;
};

/// Makes a pipeline for each renderer that is given it.
struct PipelineFactory {
  /// To be called once, then or later and on any thread. The renderer's creation waits for it.
  using Deliver = std::function<void(Result<std::shared_ptr<RenderPipeline>>)>;

  std::function<void(const PipelineSetup&, Deliver)> create;
  Requirements requirements;

  /// For a pipeline that is only its `record`. Each renderer has its own copy of that.
  static PipelineFactory of(Handler<RenderContext&> record, Requirements requirements = {});
};

}  // namespace limn
