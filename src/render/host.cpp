#include "render/host.hpp"

#include <atomic>
#include <cstring>

#include "base/value_size.hpp"
#include "scene/world.hpp"

namespace limn::render {
namespace {

/// What is gone is freed once in so many transactions.
constexpr Stamp sweep_interval = 16;
/// A view that has not been drawn in so many frames is freed.
constexpr uint64_t idle_view = 256;

uint64_t next_lease() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

/// Fails the frame if the application's code throws, even if the application then catches that.
template <class Code, class CleanUp>
void run_guarded(const Host& host, const Code& code, const CleanUp& clean_up) {
  try {
    code();
  } catch (...) {
    host.refuse(fail("exception", "an exception left a callback while the frame was being recorded"));
    clean_up();
    throw;
  }
  clean_up();
}

/// For a frame's end, which must reach every other hook whatever the application's code does.
void notify(const Host& host, const auto& code) {
  try {
    code();
  } catch (...) {
    host.refuse(fail("exception", "an exception left a callback at the end of a frame"));
  }
}

}  // namespace

Host::Host(Embedder embedder)
    : embedder_(std::move(embedder)),
      services_(embedder_.graph, *embedder_.programs, std::bind_front(&Host::resource_of, this)),
      generation_(services_.engine().generation()) {}

Host::~Host() = default;

void Host::refuse(Failure failure) const {
  if (self_) return graph().refuse(std::move(failure));
  if (embedder_.warn) embedder_.warn(failure.value());
}

View* Host::view(uint64_t lease) {
  if (open_ && open_->lease() == lease) return open_;
  if (suspended_ && suspended_->lease() == lease) {
    refuse(fail("suspended-context", "a view's context is used inside its auxiliary view, which has its own"));
  } else {
    refuse(fail("stale-context", "a context is used after its view was recorded"));
  }
  return nullptr;
}

View* Host::view_of_pass(uint64_t lease) {
  if (lease == pass_lease_) return pass_status_ && graph().status() ? open_ : nullptr;
  refuse(fail("stale-context", "a pass is used after its callback returned"));
  return nullptr;
}

Result<graph::Version> Host::resource_of(const Value& value) {
  switch (value.type.kind) {
    case ValueType::Kind::target: return open_->texture(*static_cast<const Target*>(value.data));
    case ValueType::Kind::picture: return services_.pictures.texture(*static_cast<const Picture*>(value.data));
    default:
      if (embedder_.resource_of) return embedder_.resource_of(value);
      return fail("wrong-engine", "`{}` is given something of another engine", value.name.text());
  }
}

Result<EffectCall> Host::keep(const EffectCall& effect) {
  Arena& arena = graph().arena();
  const auto bytes = [&](const void* data, size_t size) {
    const std::span<std::max_align_t> room = arena.make_array<std::max_align_t>(size / sizeof(std::max_align_t) + 1);
    return std::span(static_cast<const std::byte*>(std::memcpy(room.data(), data, size)), size);
  };
  const std::span<Value> values = arena.copy<Value>({effect.arguments.begin(), effect.arguments.end()});
  for (Value& value : values) {
    const std::string_view name = services_.keep(value.name.text());
    if (value.type.kind < ValueType::Kind::raw) {
      value = {name, value.type, bytes(value.data, bytes_of_numbers(value.type)).data()};
    } else if (value.type.kind == ValueType::Kind::raw) {
      const Raw& raw = *static_cast<const Raw*>(value.data);
      value = {name, *arena.make<Raw>(services_.keep(raw.type), bytes(raw.bytes.data(), raw.bytes.size()))};
    } else if (value.type.kind == ValueType::Kind::sampler || value.type.kind == ValueType::Kind::buffer) {
      return fail("wrong-type", "`{}` of the effect `{}` can be only plain data or a texture", name, effect.function);
    } else if (is_graph_texture(value)) {
      value = input(name, *arena.make<graph::Texture>(*static_cast<const graph::Texture*>(value.data)));
    } else {
      LIMN_LET(const graph::Version texture, resource_of(value));
      value = input(name, *arena.make<graph::Texture>(texture));
    }
  }
  return EffectCall{services_.keep(effect.function), std::span<const Value>(values)};
}

Mirror& Host::mirror_for(const ViewRequest& request) {
  const std::shared_ptr<scene::World>& world = scene::Access::state(request.scene);
  const bool is_query = !request.frame;
  for (const Mirrored& each : mirrors_) {
    if (each.for_queries == is_query && !each.world.owner_before(world) && !world.owner_before(each.world))
      return *each.mirror;
  }
  return *mirrors_.emplace_back(Mirrored{world, is_query, std::make_unique<Mirror>(services_)}).mirror;
}

View& Host::view_for(uint64_t key) {
  for (;; key = hash_mix(key, 1)) {
    std::unique_ptr<View>& found = views_[key];
    if (!found) found = std::make_unique<View>(services_, *environment_);
    if (found->opened() != services_.ledger.now()) return *found;
  }
}

void Host::record(const ViewRequest& request) {
  record(request, [this](RenderContext& context) { pipeline_->record(context); });
}

void Host::record(const ViewRequest& request, Callback<RenderContext&> pipeline) {
  if (open_)
    return refuse(fail("nested-view", "a renderer is asked to render while it records; use an auxiliary view"));
  join_transaction();
  if (request.frame) {
    has_views_ = true;
    if (std::exchange(last_frame_, request.frame) != request.frame) ++services_.frames;
  }
  record_view(request, pipeline);
  services_.check(services_.programs.wait());
}

void Host::record_view(const ViewRequest& request, Callback<RenderContext&> pipeline) {
  if (!graph().status()) return;
  View& view = view_for(request.key);
  if (!services_.check(view.open(request, mirror_for(request), next_lease(), open_ != nullptr))) return;
  suspended_ = std::exchange(open_, &view);
  auto context = Access::facade<RenderContext>(weak_from_this(), view.lease());
  run_guarded(
      *this, [&] { pipeline(context); },
      [&] {
        view.close();
        open_ = std::exchange(suspended_, nullptr);
      });
}

void Host::record_inside(View& parent, const Camera& camera, graph::Texture target, Callback<RenderContext&> pipeline) {
  if (parent.is_auxiliary()) return refuse(fail("nested-view", "an auxiliary view cannot open another"));
  if (parent.has_culled())
    return refuse(fail("late-view", "an auxiliary view must be recorded before its parent culls"));
  const ViewRequest& outer = parent.request();
  const ViewRequest request{outer.scene, camera, target, std::nullopt, false, outer.time, hash_mix(outer.key, 2),
                            outer.frame};
  const Values values = parent.values();
  record_view(request, [&](RenderContext& context) {
    open_->set_values(values);
    pipeline(context);
  });
  parent.grow_stale();
}

void Host::record_pass(const PassTargets& targets, std::optional<Rect> viewport, Callback<PassContext&> draw) {
  Passes& passes = services_.passes;
  passes.open(targets);
  pass_status_ = viewport ? passes.viewport({viewport->x, viewport->y, viewport->width, viewport->height}) : succeed();
  pass_lease_ = next_lease();
  auto context = Access::facade<PassContext>(weak_from_this(), pass_lease_);
  run_guarded(
      *this, [&] { draw(context); },
      [&] {
        pass_lease_ = 0;
        passes.close(std::exchange(pass_status_, {}));
      });
}

void Host::fail_pass(Diagnostic error) {
  if (pass_status_) pass_status_ = Failure(std::move(error));
}

void Host::record_prepass(const std::shared_ptr<const Prepass>& prepass, RenderContext& context, Culled culled) {
  if (std::ranges::count(prepasses_, prepass) == 0) prepasses_.push_back(prepass);
  prepass->record(context, culled);
}

graph::Texture Host::pick(const Scene& scene, const Camera& camera, glm::uvec2 size, glm::uvec2 pixel) {
  // The pixel is blown up to the whole picture, so all that lies elsewhere is culled.
  const glm::vec2 sides(size);
  glm::mat4 narrow(1);
  narrow[0].x = sides.x;
  narrow[1].y = sides.y;
  narrow[3] = {(sides - 2.0F * glm::vec2(pixel) - 1.0F) * glm::vec2(1, -1), 0, 1};
  const graph::Texture texel = graph().create_texture("picked", engine::texture_shape({1, 1}, TextureFormat::r32uint));
  ViewRequest request{.scene = scene, .camera = camera, .target = texel, .key = hash_text("pick")};
  request.camera.clip.reset();
  request.camera.projection = narrow * request.camera.projection_for(sides.x / sides.y);
  request.camera.clip = camera.clip;
  record(request, [&](RenderContext& context) {
    const DrawList all = context.list(context.cull(), Queue::all, {.role = role::picking});
    const Target depth = context.transient("depth", {TextureFormat::depth32float});
    context.scene_pass({.label = "picking", .colors = {open_->lend(texel)}, .depth = depth},
                       [&](PassContext& pass) { pass.draw(all); });
  });
  return graph().latest(texel);
}

void Host::join_transaction() {
  if (self_) return;
  self_ = shared_from_this();
  engine::Engine& engine = services_.engine();
  engine.add_hook(*this);
  if (std::exchange(generation_, engine.generation()) != engine.generation()) services_.ledger.lose_all();
  if (services_.ledger.now() % sweep_interval == 0) sweep();
}

void Host::sweep() {
  std::erase_if(views_, [&](const auto& entry) { return entry.second->last_frame() + idle_view < services_.frames; });
  std::erase_if(mirrors_, [](const Mirrored& each) { return each.world.expired(); });
  services_.geometry.sweep();
  services_.pictures.sweep();
}

void Host::release_memory() {
  release_wanted_ = self_ != nullptr;
  if (release_wanted_) return;
  views_.clear();
  mirrors_.clear();
  environment_.emplace(services_);
  services_.geometry.clear();
  services_.pictures.clear();
  for (const auto& [target, id] : targets_) services_.engine().resources().release_memory(id);
}

void Host::committed(rhi::Serial /*serial*/) { end_transaction(true); }
void Host::rolled_back() { end_transaction(false); }

void Host::end_transaction(bool submitted) {
  const std::shared_ptr<Host> alive = std::move(self_);
  submitted ? services_.ledger.commit() : services_.ledger.roll_back();
  services_.passes.reset();
  services_.chores.reset();
  services_.held.clear();
  const auto tell = submitted ? &RenderState::submitted : &RenderState::rolled_back;
  if (std::exchange(has_views_, false)) {
    if (scripts_) std::invoke(tell, scripts_);
    for (const std::shared_ptr<RenderState>& state : attached_) notify(*this, [&] { std::invoke(tell, state); });
  }
  for (const std::shared_ptr<const Prepass>& prepass : prepasses_)
    notify(*this, submitted ? prepass->committed : prepass->discarded);
  prepasses_.clear();
  if (release_wanted_) release_memory();
}

}  // namespace limn::render
