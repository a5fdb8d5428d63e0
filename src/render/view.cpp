#include "render/view.hpp"

#include "render/environment.hpp"
#include "render/services.hpp"
#include "render/sky.hpp"
#include "scene/world.hpp"

namespace limn::render {
namespace {

/// A history that has not been asked for in so many frames is freed.
constexpr uint64_t idle_history = 64;

scene::World& world_of(const ViewRequest& request) { return *scene::Access::state(request.scene); }

}  // namespace

View::View(Services& services, Environment& environment)
    : services_(services),
      environment_(environment),
      camera_(services.graph),
      tables_(services.graph),
      scratch_(services.graph) {}

Result<> View::open(const ViewRequest& request, Mirror& mirror, uint64_t lease, bool is_auxiliary) {
  const engine::Shape shape = services_.graph.shape(request.target);
  const Rect area = request.viewport.value_or(Rect{0, 0, shape.width, shape.height});
  if (area.width == 0 || area.height == 0)
    return fail("bad-viewport", "a view cannot be {}x{}; both sides must be at least 1", area.width, area.height);
  LIMN_LET(const Lens lens, Lens::of(request.camera, static_cast<float>(area.width) / static_cast<float>(area.height)));

  const Ledger& ledger = services_.ledger;
  if (ledger.stands(opened_)) {
    last_submitted_ = lens_.view_projection;
    last_stamp_ = opened_;
  }
  pasts_.remove_if([&](const Past& past) { return past.used + idle_history < services_.frames; });
  last_frame_ = services_.frames;
  opened_ = ledger.now();
  request_ = &request;
  mirror_ = &mirror;
  lease_ = lease;
  is_auxiliary_ = is_auxiliary;
  is_fresh_ = false;
  size_ = {area.width, area.height};
  lens_ = lens;
  targets_.clear();
  sights_used_ = lists_used_ = 0;
  tables_.clear();
  camera_.clear();
  lens.supply(camera_);
  camera_.add("previous_view_projection", ledger.stands(last_stamp_) ? last_submitted_ : lens.view_projection);
  camera_.add("time", request.time);
  camera_.add("env.time", request.time);
  return succeed();
}

void View::close() {
  lease_ = 0;
  request_ = nullptr;
  fallbacks_ = {};
}

Result<> View::check(const Leased& handle, std::string_view kind) const {
  if (Access::lease(handle) == lease_) return succeed();
  if (!handle) return fail("null-handle", "a {} is null", kind);
  return fail("stale-handle", "a {} is of another view or another frame; make it again in this one", kind);
}

Result<> View::check_names(Values values) const {
  for (const Value& value : values) LIMN_TRY(services_.programs.check_name(value));
  return succeed();
}

Result<graph::Texture> View::texture(Target target) const {
  LIMN_TRY(check(target, "`Target`"));
  return services_.graph.latest(targets_[Access::index(target)]);
}

Target View::lend(graph::Texture texture) {
  targets_.push_back(texture);
  return Access::lend<Target>(lease_, targets_.size() - 1);
}

Result<engine::Shape> View::shape_for(std::string_view name, const TargetOptions& options) const {
  const glm::dvec2 size = options.size != glm::uvec2(0)
                              ? glm::dvec2(options.size)
                              : glm::max(glm::round(glm::dvec2(size_) * double{options.scale}), 1.0);
  const uint32_t limit = services_.engine().device().adapter().limits.texture_size;
  if (!(options.scale > 0 && std::min(size.x, size.y) >= 1 && std::max(size.x, size.y) <= limit)) {
    return fail("bad-size", "`{}` cannot be {}x{} at a scale of {}; a side is from 1 to {} on this device", name,
                size.x, size.y, options.scale, limit);
  }
  if (options.samples != 1 && options.samples != 4)
    return fail("bad-sample-count", "`{}` can have 1 sample or 4, not {}", name, options.samples);
  return engine::texture_shape({static_cast<uint32_t>(size.x), static_cast<uint32_t>(size.y)}, options.format,
                               options.samples);
}

Result<Target> View::transient(std::string_view name, const TargetOptions& options) {
  LIMN_LET(const engine::Shape shape, shape_for(name, options));
  return lend(services_.graph.create_texture(services_.keep(name), shape));
}

Result<History> View::history(std::string_view name, const TargetOptions& options) {
  LIMN_LET(const engine::Shape shape, shape_for(name, options));
  if (shape.samples != 1) return fail("bad-sample-count", "the history `{}` can have only 1 sample", name);
  auto past = std::ranges::find(pasts_, name, &Past::name);
  if (past == pasts_.end()) past = pasts_.insert(past, {std::string(name), OwnedTexture(services_.engine())});
  past->used = services_.frames;
  const bool is_again = std::exchange(past->lease, lease_) == lease_;
  if (past->texture.shape() != shape) {
    if (is_again)
      return fail("history-clash", "the history `{}` is asked for with two sizes or formats in one view", name);
    using enum rhi::Usage;
    LIMN_TRY(past->texture.create({past->name, shape, sampled | attachment | copy_source | copy_target}));
  }
  const graph::History both = services_.graph.history(past->texture.id());
  return History{lend(both.previous), lend(both.next), both.valid};
}

Result<> View::refresh() {
  is_fresh_ = true;
  LIMN_TRY(mirror_->update(world_of(*request_).update()));
  tables_.clear();
  mirror_->supply(tables_, last_stamp_);
  return succeed();
}

Result<> View::keep_up() { return is_fresh_ && mirror_->is_current() ? succeed() : refresh(); }

Result<Culled> View::cull(const CullOptions& options) {
  LIMN_TRY(keep_up());
  if (sights_used_ == sights_.size()) sights_.push_back(std::make_unique<Sight>(services_));
  Sight& seen = *sights_[sights_used_];
  seen.cull(*mirror_, lens_, request_->camera.layers & options.layers);
  seen.selection().sort(*mirror_);
  return Access::lend<Culled>(lease_, sights_used_++);
}

Result<Sight*> View::sight(Culled culled) const {
  LIMN_TRY(check(culled, "`Culled`"));
  return sights_[Access::index(culled)].get();
}

Result<> View::draw_shadows(Culled culled) {
  LIMN_LET(Sight* const seen, sight(culled));
  LIMN_TRY(keep_up());
  seen->draw_shadows(size_, scopes());
  return succeed();
}

List& View::add_list() {
  if (lists_used_ == lists_.size()) lists_.push_back(std::make_unique<List>(services_));
  return *lists_[lists_used_++];
}

Result<DrawList> View::list(Culled culled, Queue queue, const ListOptions& options) {
  LIMN_LET(Sight* const seen, sight(culled));
  add_list().take_queue(*seen, queue, options);
  return Access::lend<DrawList>(lease_, lists_used_ - 1);
}

Result<DrawList> View::ordered_list(Culled culled, std::span<const Node> nodes, const ListOptions& options) {
  LIMN_LET(Sight* const seen, sight(culled));
  LIMN_TRY(keep_up());
  LIMN_TRY(add_list().take_nodes(*seen, world_of(*request_), nodes, options));
  return Access::lend<DrawList>(lease_, lists_used_ - 1);
}

Result<List*> View::list(DrawList list) const {
  LIMN_TRY(check(list, "`DrawList`"));
  return lists_[Access::index(list)].get();
}

Result<> View::draw(DrawList handle, Values values) {
  LIMN_LET(List* const found, list(handle));
  LIMN_TRY(check_names(values));
  found->call_hooks(world_of(*request_));
  return found->draw(environment_, values, scopes());
}

Result<> View::draw_sky() {
  const Sky sky = sky_of(world_of(*request_).tables(), request_->camera.layers);
  if (!sky.visible) return succeed();
  scratch_.clear();
  LIMN_TRY(environment_.supply(sky, scratch_));
  return services_.passes.cover(environment_.background(sky), std::array{scratch_.values(), camera_.values()},
                                {.compare = Compare::greater_equal});
}

Result<> View::cover(std::string_view program, Culled culled, Values values, Blend blend) {
  LIMN_TRY(check_names(values));
  std::array all{values, Values(), camera_.values(), tables_.values(), fallbacks_};
  Variants variants;
  if (culled) {
    LIMN_LET(Sight* const seen, sight(culled));
    LIMN_LET(const Inputs* lighting, seen->lighting(environment_));
    all[1] = lighting->values();
    variants = lighting->variants;
  }
  return services_.passes.cover({program, variants}, all, {.blend = blend});
}

}  // namespace limn::render
