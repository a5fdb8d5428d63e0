#pragma once

#include <string>

#include "limn/render_pipeline.hpp"

namespace limn {

/// Where a feature runs, in the order of a frame. Features at one hook run in the order given.
enum class Hook : uint8_t {
  before_shadows,
  after_shadows,
  before_opaque,
  after_opaque,
  before_transparent,
  after_transparent,
  before_post,
  after_post,
  before_output,
};

/// What a feature asks of the frame.
struct Needs {
  bool color = false;  ///< It samples the scene's colour, from `after_opaque` on.
  bool depth = false;  ///< It samples the scene's depth, likewise.
  bool split = false;  ///< The opaque and the transparent are passes of their own.
  float scale = 1;     ///< Of the scene's resolution. Those of all features multiply.
};

namespace pipelines {
struct ForwardView;
}

/// A view as it stands at a feature's hook, for the length of that call.
class FeatureView {
 public:
  /// For passes, lists and textures.
  RenderContext& context();
  Culled culled() const;
  /// Of the scene's colour.
  glm::uvec2 size() const;

  /// These two must be among the feature's needs. They may record passes, so ask before `draw`, and not inside it.
  Target color() const;
  Target depth() const;
  Encoding encoding() const;
  /// The scene without what is transmissive or transparent, with mips, if the pipeline captures that.
  Target opaque() const;

  /// Of the scene's size, times `scale`.
  Target transient(TextureFormat format = TextureFormat::rgba16float, float scale = 1) const;
  /// Draws into the scene, against its depth.
  void draw(Callback<PassContext&> draw) const;
  /// From `after_transparent` on.
  void replace_color(Target color, Encoding encoding) const;
  /// Changes the colour by a `@pixel_effect`. Effects with nothing between them run as one pass. From
  /// `after_transparent` on.
  void apply(const EffectCall& effect) const;

 private:
  friend struct pipelines::ForwardView;
  FeatureView(std::shared_ptr<pipelines::ForwardView> view, RenderContext context, uint64_t lease)
      : view_(std::move(view)), context_(std::move(context)), lease_(lease) {}
  bool valid() const;

  std::shared_ptr<pipelines::ForwardView> view_;
  RenderContext context_;
  uint64_t lease_;
};

/// A feature as one renderer has it.
class FeatureRuntime : public RenderState {
 public:
  /// Before each view culls. It may add to the needs that its feature stated, and record auxiliary views.
  virtual void plan(RenderContext& /*context*/, Needs& /*needs*/) {}
  /// After `plan`, for a feature that moves.
  virtual Hook hook(Hook stated) const { return stated; }
  virtual void record(FeatureView& view) = 0;
};

/// Something that Forward does besides drawing the scene. It can serve any number of renderers.
struct Feature {
  Hook hook = Hook::after_transparent;
  Needs needs;
  std::function<Result<std::shared_ptr<FeatureRuntime>>(const PipelineSetup&)> create;
  Requirements requirements;

  /// For a feature that is only its `record`. Each renderer has its own copy of that.
  static Feature of(Hook hook, Needs needs, Handler<FeatureView&> record);
  /// A `@pixel_effect` function of the renderer's library.
  static Feature effect(std::string function, Arguments arguments = {}, Hook hook = Hook::after_post);
};

enum class ToneMap : uint8_t { neutral, aces, agx, reinhard, filmic, none };

/// The effect `std::effects::tonemap`.
Feature tonemap(ToneMap curve = ToneMap::neutral, float exposure = 1);

struct ForwardOptions {
  std::vector<Feature> features{tonemap()};
  TextureFormat color_format = TextureFormat::rgba16float;
  uint32_t samples = 4;  ///< 1 or 4.
  /// Keeps the opaque scene for features. It is kept in any case while something transmissive shows.
  bool capture_opaque = false;
};

/// Shadows, the opaque, the sky, the transmissive, the transparent, and then the output.
PipelineFactory forward(ForwardOptions options = {});

/// A feature in one frame.
struct ActiveFeature {
  Hook hook;
  Needs needs;
  FeatureRuntime* runtime;
};

/// Forward as a part of another pipeline, whose features may differ from frame to frame.
class Forward {
 public:
  /// The options' own features are not used.
  explicit Forward(const ForwardOptions& options = {});
  /// The copy has the same options, and shares nothing.
  Forward(const Forward& other);
  Forward& operator=(const Forward&) = delete;

  void record(RenderContext& context, std::span<const ActiveFeature> features = {});

 private:
  std::array<std::shared_ptr<pipelines::ForwardView>, 2> views_;  ///< A view, and an auxiliary one inside it.
};

}  // namespace limn
