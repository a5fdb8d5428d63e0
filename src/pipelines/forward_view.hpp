#pragma once

#include <vector>

#include "limn/forward.hpp"

namespace limn::pipelines {

/// Records one view at a time. Draws and effects wait until something needs their result, so that a plain frame has
/// one pass for the scene and one for the output.
struct ForwardView : std::enable_shared_from_this<ForwardView> {
  explicit ForwardView(const ForwardOptions& options)
      : color_format(options.color_format), samples(options.samples), captures_opaque(options.capture_opaque) {}

  void record(RenderContext& view_context, std::span<const ActiveFeature> active);

  /// Draws what waits, and then `more`.
  void draw(std::optional<Callback<PassContext&>> more = std::nullopt);
  /// With all that waits drawn and applied.
  Target current_color();
  Target sampled_depth();
  /// For when the scene has been drawn. Later draws go straight onto `to`.
  void set_color(Target to, Encoding to_encoding);

  const TextureFormat color_format;
  const uint32_t samples;
  const bool captures_opaque;

  RenderContext* context = nullptr;
  uint64_t leases = 0;
  uint64_t lease = 0;  ///< Of the feature that is being called, or 0.
  std::vector<ActiveFeature> features;
  const ActiveFeature* feature = nullptr;

  Culled culled;
  float scale = 1;
  glm::uvec2 size{0};
  Target color;
  Encoding encoding = Encoding::linear;
  Target behind;
  std::vector<EffectCall> effects;

 private:
  Needs plan(std::span<const ActiveFeature> active);
  void run(Hook hook);
  /// Leaves the colour linear, even if no effect waits.
  void apply_effects();

  Target samples_;         ///< Null if there is one, and once the scene has been drawn.
  uint32_t resolved_ = 0;  ///< The version of `color` that is their average.
  Target depth_;
  Target sampled_depth_;
  bool is_cleared_ = false;
  bool has_depth_ = false;
  bool depth_is_needed_ = false;
  bool depth_has_glass_ = false;  ///< Of `sampled_depth_`, with several samples.
  /// These wait to be drawn.
  DrawList opaque_;
  DrawList transmissive_;
  DrawList transparent_;
};

}  // namespace limn::pipelines
