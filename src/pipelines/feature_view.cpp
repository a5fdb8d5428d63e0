#include "pipelines/forward_view.hpp"

namespace limn {
namespace {

bool holds(bool condition, const RenderContext& context, std::string_view id, const char* message) {
  if (!condition) context.fail({id, message});
  return condition;
}

bool scene_is_drawn(const pipelines::ForwardView& view) {
  return holds(view.feature->hook >= Hook::after_transparent, *view.context, "wrong-hook",
               "a feature can change the scene's colour only from `after_transparent` on");
}

bool can_sample(const pipelines::ForwardView& view, bool needed, const char* unless) {
  return holds(needed, *view.context, "undeclared-need", unless) &&
         holds(view.feature->hook >= Hook::after_opaque, *view.context, "wrong-hook",
               "a feature can sample the scene only from `after_opaque` on");
}

}  // namespace

bool FeatureView::valid() const {
  return holds(view_->lease == lease_, context_, "stale-context",
               "a feature's view is used after its callback returned");
}

RenderContext& FeatureView::context() {
  valid();
  return context_;
}

Culled FeatureView::culled() const { return valid() ? view_->culled : Culled(); }
glm::uvec2 FeatureView::size() const { return valid() ? view_->size : glm::uvec2(1); }

Target FeatureView::color() const {
  const bool allowed = valid() && can_sample(*view_, view_->feature->needs.color,
                                             "a feature samples the scene's colour without `Needs::color`");
  return allowed ? view_->current_color() : Target();
}

Target FeatureView::depth() const {
  const bool allowed = valid() && can_sample(*view_, view_->feature->needs.depth,
                                             "a feature samples the scene's depth without `Needs::depth`");
  return allowed ? view_->sampled_depth() : Target();
}

Encoding FeatureView::encoding() const {
  return valid() && view_->effects.empty() ? view_->encoding : Encoding::linear;
}

Target FeatureView::opaque() const {
  const bool allowed = valid() && can_sample(*view_, view_->captures_opaque,
                                             "a feature samples the opaque scene without `capture_opaque`");
  return allowed ? view_->behind : Target();
}

Target FeatureView::transient(TextureFormat format, float scale) const {
  if (!valid()) return {};
  return context_.transient("feature", {.format = format, .scale = view_->scale * scale});
}

void FeatureView::draw(Callback<PassContext&> draw) const {
  if (valid()) view_->draw(draw);
}

void FeatureView::replace_color(Target color, Encoding encoding) const {
  if (valid() && scene_is_drawn(*view_)) view_->set_color(color, encoding);
}

void FeatureView::apply(const EffectCall& effect) const {
  if (valid() && scene_is_drawn(*view_)) view_->effects.push_back(context_.kept(effect));
}

}  // namespace limn
