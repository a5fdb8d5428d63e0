#include "pipelines/forward_view.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "limn/scene.hpp"

namespace limn::pipelines {

Needs ForwardView::plan(std::span<const ActiveFeature> active) {
  features.assign(active.begin(), active.end());
  Needs all;
  for (ActiveFeature& each : features) {
    each.runtime->plan(*context, each.needs);
    each.hook = each.runtime->hook(each.hook);
    all.depth |= each.needs.depth;
    all.split |= each.needs.split;
    all.scale *= each.needs.scale;
  }
  return all;
}

void ForwardView::run(Hook hook) {
  for (const ActiveFeature& each : features) {
    if (each.hook != hook) continue;
    feature = &each;
    lease = ++leases;
    FeatureView view(shared_from_this(), *context, lease);
    each.runtime->record(view);
    lease = 0;
  }
}

void ForwardView::record(RenderContext& view_context, std::span<const ActiveFeature> active) {
  context = &view_context;
  lease = 0;
  const Needs needs = plan(active);
  color = context->transient("scene colour", {.format = color_format, .scale = needs.scale});
  samples_ = samples == 1 ? Target() : context->transient("scene samples", {color_format, {}, needs.scale, samples});
  depth_ = context->transient("scene depth", {TextureFormat::depth32float, {}, needs.scale, samples});
  scale = needs.scale;
  size = context->size_of(color);
  encoding = Encoding::linear;
  behind = sampled_depth_ = {};
  opaque_ = transmissive_ = transparent_ = {};
  is_cleared_ = has_depth_ = depth_has_glass_ = false;
  depth_is_needed_ = needs.depth;
  effects.clear();

  culled = context->cull();
  context->prepasses(culled, PrepassKind::compute);
  run(Hook::before_shadows);
  context->shadows(culled);
  run(Hook::after_shadows);

  run(Hook::before_opaque);
  opaque_ = context->list(culled, Queue::opaque);
  const DrawList transmissive = context->list(culled, Queue::transmissive);
  if (needs.split || context->has_prepasses(culled, PrepassKind::raster)) draw();
  if (captures_opaque || context->count(transmissive) != 0) behind = context->with_mips(current_color());
  run(Hook::after_opaque);

  context->prepasses(culled, PrepassKind::raster);
  run(Hook::before_transparent);
  transmissive_ = transmissive;
  transparent_ = context->list(culled, Queue::transparent);
  draw();
  run(Hook::after_transparent);

  run(Hook::before_post);
  run(Hook::after_post);
  run(Hook::before_output);
  context->present(color, encoding, effects);
}

void ForwardView::draw(std::optional<Callback<PassContext&>> more) {
  const auto has_any = [&](DrawList list) { return list && context->count(list) != 0; };
  if (is_cleared_ && !more && !opaque_ && !has_any(transmissive_) && !has_any(transparent_)) return;
  if (!effects.empty() || encoding != Encoding::linear) apply_effects();
  // A feature has drawn onto the colour, which the next resolve would undo.
  if (is_cleared_ && samples_ && context->version_of(color) != resolved_)
    context->fullscreen("std::render::screen::stretch", samples_, {{"stretched", color}});

  const glm::vec4 background = context->scene().background();
  const glm::vec3 light = glm::vec3(background) * background.a;
  ScenePassOptions options{.colors = {samples_ ? samples_ : color},
                           .clear = is_cleared_ ? keep : std::optional(Color{light.r, light.g, light.b, background.a}),
                           .resolve = samples_ ? color : Target(),
                           .depth = depth_,
                           .clear_depth = !has_depth_};
  if (!samples_ && samples != 1) options.depth = sampled_depth();
  if (context->size_of(color) != size) options.depth = {};
  // A feature may sample the depth that it tests against.
  options.write_depth = !(more && feature->needs.depth && options.depth == sampled_depth_);
  is_cleared_ = has_depth_ = true;
  context->scene_pass(options, [&](PassContext& pass) {
    if (opaque_) {
      pass.draw(std::exchange(opaque_, {}));
      pass.draw_sky();
    }
    const Sampler trilinear;
    const std::array<Value, 2> refracted{{{"behind", behind}, {"behind_sampler", trilinear}}};
    const Values values = behind ? Values(refracted) : Values();
    if (transmissive_) pass.draw(std::exchange(transmissive_, {}), values);
    if (transparent_) pass.draw(std::exchange(transparent_, {}), values);
    if (more) (*more)(pass);
  });
  resolved_ = context->version_of(color);
  if (!more || !samples_ || !depth_is_needed_ || feature->needs.depth) return;
  // The sampled depth gets it too. Its programs still want somewhere to put their colour.
  const Target unread = context->transient("unread colour", {.format = color_format, .scale = scale});
  context->scene_pass({.label = "depth", .colors = {unread}, .depth = sampled_depth(), .clear_depth = false}, *more);
}

void ForwardView::apply_effects() {
  const Target result = context->transient("effects", {.size = context->size_of(color)});
  context->apply(color, encoding, effects, result);
  set_color(result, Encoding::linear);
}

Target ForwardView::current_color() {
  effects.empty() ? draw() : apply_effects();
  return color;
}

void ForwardView::set_color(Target to, Encoding to_encoding) {
  color = to;
  encoding = to_encoding;
  samples_ = {};
  effects.clear();
}

/// WebGL2 cannot sample several samples, so with those the scene is drawn once more, into depth alone.
Target ForwardView::sampled_depth() {
  if (samples == 1) {
    draw();
    return sampled_depth_ = depth_;
  }
  const auto add = [&](Queue queue, bool clears) {
    const DrawList list = context->list(culled, queue, {role::depth});
    if (!clears && context->count(list) == 0) return;
    context->scene_pass({.label = "depth", .depth = sampled_depth_, .clear_depth = clears},
                        [&](PassContext& pass) { pass.draw(list); });
  };
  if (!sampled_depth_) {
    sampled_depth_ = context->transient("sampled depth", {TextureFormat::depth32float, size});
    add(Queue::opaque, true);
  }
  if (feature->hook >= Hook::after_transparent && !std::exchange(depth_has_glass_, true))
    add(Queue::transmissive, false);
  return sampled_depth_;
}

}  // namespace limn::pipelines
