// The public contexts. Each call checks its lease, and turns an error into the failure of the frame.

#include "render/host.hpp"

namespace limn {
namespace {

using render::Access;
using render::Host;
using render::View;

/// Gives what `query` does, or `otherwise` for a context that is not good.
template <class Answer, class Query>
Answer ask(const RenderContext& context, const Query& query, const std::type_identity_t<Answer>& otherwise = {}) {
  const std::shared_ptr<Host> host = Access::host(context);
  const View* view = host ? host->view(Access::lease(context)) : nullptr;
  return view ? query(*view) : otherwise;
}

/// Calls `act(host, view)` if the context is good and the frame has not failed. Otherwise the result is empty.
template <class Act>
auto with_view(const RenderContext& context, const Act& act) {
  using Made = typename std::invoke_result_t<Act, Host&, View&>::value_type;
  const std::shared_ptr<Host> host = Access::host(context);
  View* view = host ? host->view(Access::lease(context)) : nullptr;
  if (!view || !host->graph().status()) return Made();
  Result<Made> made = act(*host, *view);
  if (!made) host->refuse(Failure(std::move(made.error())));
  if constexpr (!std::is_void_v<Made>) return made.value_or(Made());
}

/// The same, for what cannot be done in a pass's callback.
template <class Act>
auto between_passes(const RenderContext& context, std::string_view call, const Act& act) {
  return with_view(context, [&](Host& host, View& view) -> std::invoke_result_t<Act, Host&, View&> {
    if (host.services().passes.is_open()) return fail("pass-open", "`{}` cannot be called inside a pass", call);
    return act(host, view);
  });
}

template <class Act>
void in_pass(const PassContext& pass, const Act& act) {
  const std::shared_ptr<Host> host = Access::host(pass);
  View* view = host ? host->view_of_pass(Access::lease(pass)) : nullptr;
  if (!view) return;
  if (Result<> done = act(*view); !done) host->fail_pass(std::move(done.error()));
}

Result<render::PassTargets> targets_of(Host& host, const View& view, const ScenePassOptions& options) {
  render::PassTargets targets{.label = {host.services().keep(options.label)},
                              .clear = options.clear,
                              .clear_depth = options.clear_depth ? graph::Load<float>(0.0F) : graph::keep,
                              .write_depth = options.write_depth};
  const auto used = options.colors.size() - static_cast<size_t>(std::ranges::count(options.colors, Target()));
  if (used == 0 && !options.depth) return fail("no-target", "the pass `{}` has no colour and no depth", options.label);
  for (size_t i = 0; i < used; ++i) {
    LIMN_LET(targets.colors[i], view.texture(options.colors[i]));
  }
  if (options.resolve) {
    LIMN_LET(targets.resolve, view.texture(options.resolve));
  }
  if (options.depth) {
    LIMN_LET(targets.depth, view.texture(options.depth));
  }
  return targets;
}

bool is_active(const scene::PlacedPrepass& placed, const render::Sight& sight, PrepassKind kind) {
  return placed.prepass->kind == kind && (placed.layers & sight.layers()) != 0;
}

}  // namespace

void PassContext::draw(DrawList list, Values values) const {
  in_pass(*this, [&](View& view) { return view.draw(list, values); });
}

void PassContext::draw_sky() const {
  in_pass(*this, [](View& view) { return view.draw_sky(); });
}

void PassContext::fullscreen(std::string_view program, Values values, Blend blend) const {
  fullscreen(program, Culled(), values, blend);
}

void PassContext::fullscreen(std::string_view program, Culled culled, Values values, Blend blend) const {
  in_pass(*this, [&](View& view) { return view.cover(program, culled, values, blend); });
}

Scene RenderContext::scene() const {
  const auto found = ask<const Scene*>(*this, [](const View& view) { return &view.request().scene; });
  return found ? *found : Scene();
}

Camera RenderContext::camera() const {
  return ask<Camera>(*this, [](const View& view) { return view.request().camera; });
}

glm::uvec2 RenderContext::size() const { return ask<glm::uvec2>(*this, std::mem_fn(&View::size), glm::uvec2(1)); }

bool RenderContext::is_auxiliary() const { return ask<bool>(*this, std::mem_fn(&View::is_auxiliary)); }

bool RenderContext::supports(ShaderFeature feature) const {
  return ask<bool>(*this, [&](const View&) { return host_.lock()->supports(feature); });
}

void RenderContext::fail(Diagnostic error) const {
  with_view(*this, [&](Host&, View&) -> Result<> { return Failure(std::move(error)); });
}

Target RenderContext::transient(std::string_view name, const TargetOptions& options) const {
  return with_view(*this, [&](Host&, View& view) { return view.transient(name, options); });
}

Target RenderContext::import(const Picture& picture) const {
  return with_view(*this, [&](Host& host, View& view) {
    return host.services().pictures.texture(picture).map([&](graph::Texture texture) { return view.lend(texture); });
  });
}

History RenderContext::history(std::string_view name, const TargetOptions& options) const {
  return with_view(*this, [&](Host&, View& view) { return view.history(name, options); });
}

glm::uvec2 RenderContext::size_of(Target target) const {
  return with_view(*this, [&](Host& host, View& view) {
    return view.texture(target).map([&](graph::Texture texture) {
      const engine::Shape shape = host.graph().shape(texture);
      return glm::uvec2(shape.width, shape.height);
    });
  });
}

uint32_t RenderContext::version_of(Target target) const {
  return with_view(*this, [&](Host&, View& view) {
    return view.texture(target).map([](graph::Texture texture) { return texture.writer + 1; });
  });
}

EffectCall RenderContext::kept(const EffectCall& effect) const {
  return with_view(*this, [&](Host& host, View&) { return host.keep(effect); });
}

void RenderContext::refresh() const {
  between_passes(*this, "refresh", [](Host&, View& view) { return view.refresh(); });
}

Culled RenderContext::cull(const CullOptions& options) const {
  return with_view(*this, [&](Host&, View& view) { return view.cull(options); });
}

void RenderContext::shadows(Culled culled) const {
  between_passes(*this, "shadows", [&](Host&, View& view) { return view.draw_shadows(culled); });
}

DrawList RenderContext::list(Culled culled, Queue queue, const ListOptions& options) const {
  return with_view(*this, [&](Host&, View& view) { return view.list(culled, queue, options); });
}

DrawList RenderContext::ordered_list(Culled culled, std::span<const Node> nodes, const ListOptions& options) const {
  return with_view(*this, [&](Host&, View& view) { return view.ordered_list(culled, nodes, options); });
}

DrawList RenderContext::ordered_list(Culled culled, std::initializer_list<Node> nodes,
                                     const ListOptions& options) const {
  return ordered_list(culled, std::span(nodes), options);
}

uint32_t RenderContext::count(DrawList list) const {
  return with_view(*this, [&](Host&, View& view) { return view.list(list).map(&render::List::count); });
}

bool RenderContext::has_prepasses(Culled culled, PrepassKind kind) const {
  return with_view(*this, [&](Host&, View& view) {
    return view.sight(culled).map([&](const render::Sight* sight) {
      return std::ranges::any_of(sight->mirror().tables().prepasses,
                                 [&](const scene::PlacedPrepass& each) { return is_active(each, *sight, kind); });
    });
  });
}

void RenderContext::prepasses(Culled culled, PrepassKind kind) {
  between_passes(*this, "prepasses", [&](Host& host, View& view) -> Result<> {
    LIMN_LET(const render::Sight* sight, view.sight(culled));
    const std::vector<scene::PlacedPrepass>& all = sight->mirror().tables().prepasses;
    for (size_t i = 0; i < all.size(); ++i) {  // NOLINT(modernize-loop-convert): one may refresh, and so change them.
      const scene::PlacedPrepass placed = all[i];
      if (!is_active(placed, *sight, kind)) continue;
      if (kind == PrepassKind::compute)
        LIMN_TRY(host.graph().engine().device().require(rhi::Capability::compute, "a node's compute prepass"));
      host.record_prepass(placed.prepass, *this, culled);
    }
    return succeed();
  });
}

void RenderContext::scene_pass(const ScenePassOptions& options, Callback<PassContext&> draw) const {
  between_passes(*this, "scene_pass", [&](Host& host, View& view) {
    return targets_of(host, view, options).map([&](const render::PassTargets& targets) {
      host.record_pass(targets, options.viewport, draw);
    });
  });
}

void RenderContext::fullscreen(std::string_view program, Target target, Values values, Blend blend) const {
  scene_pass({.label = program, .colors = {target}, .clear = blend == Blend::replace ? std::optional(Color{}) : keep},
             [&](PassContext& pass) { pass.fullscreen(program, values, blend); });
}

void RenderContext::copy(Target source, Target target) const {
  between_passes(*this, "copy", [&](Host& host, View& view) -> Result<> {
    LIMN_LET(const graph::Texture from, view.texture(source));
    LIMN_LET(const graph::Texture to, view.texture(target));
    add_copy(host.graph(), {"copy"}, from, to);
    return succeed();
  });
}

Target RenderContext::with_mips(Target source) const {
  return between_passes(*this, "with_mips", [&](Host& host, View& view) -> Result<Target> {
    graph::Graph& graph = host.graph();
    LIMN_LET(const graph::Texture first, view.texture(source));
    const engine::Shape shape = graph.shape(first).with_mips();
    const graph::Texture whole = add_copy(graph, {"first level"}, first, graph.create_texture("mips", shape));
    return view.lend(shape.mips > 1 ? host.services().pictures.fill_mips(whole) : whole);
  });
}

void RenderContext::apply(Target source, Encoding encoding, std::span<const EffectCall> effects, Target target) const {
  between_passes(*this, "apply", [&](Host&, View& view) -> Result<> {
    LIMN_TRY(view.texture(target));
    return view.apply(source, encoding, effects, target);
  });
}

void RenderContext::present(Target source, Encoding encoding, std::span<const EffectCall> effects) const {
  between_passes(*this, "present", [&](Host&, View& view) { return view.apply(source, encoding, effects, {}); });
}

void RenderContext::view(const Camera& camera, Target target, Callback<RenderContext&> record) const {
  between_passes(*this, "view", [&](Host& host, View& parent) {
    return parent.texture(target).map(
        [&](graph::Texture texture) { host.record_inside(parent, camera, texture, record); });
  });
}

}  // namespace limn
