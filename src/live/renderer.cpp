#include "limn/renderer.hpp"

#include "live/core.hpp"
#include "render/host.hpp"
#include "scene/world.hpp"

namespace limn {
namespace live {

/// The programs of an engine's renderers, which follow its library.
class RendererPrograms final : public Follower {
 public:
  explicit RendererPrograms(std::shared_ptr<Core> core)
      : core_(std::move(core)),
        revision_(core_->definitions.revision()),
        programs(core_->engine, core_->definitions.shaders(), core_->jobs.get(), core_->on_diagnostic) {}

  void follow(bool wait) override {
    if (const uint64_t latest = core_->definitions.revision(); std::exchange(revision_, latest) != latest) {
      programs.offer(core_->definitions.shaders());
      programs.use_offer_for_new();
    }
    if (wait || programs.ready()) programs.adopt();
  }

 private:
  std::shared_ptr<Core> core_;
  uint64_t revision_;

 public:
  render::Programs programs;
};

struct RendererState {
  Engine engine;
  std::shared_ptr<render::Host> host;
};

namespace {

Result<graph::Version> import(graph::Graph& graph, const ResourceState* resource) {
  if (!resource) return fail("null-handle", "a texture or buffer is null");
  if (&resource->core->graph == &graph) return resource->import(graph);
  return fail("wrong-engine", "`{}` belongs to another engine", resource->label());
}

struct TexturePicture final : render::DevicePicture {
  explicit TexturePicture(Texture shown) : texture(std::move(shown)) {}

  Result<graph::Texture> import(graph::Graph& graph) const override {
    return live::import(graph, Access::state(texture).get()).map([](graph::Version version) {
      return graph::Texture{version};
    });
  }

  Texture texture;
};

/// Holds the frame open while a renderer records into it.
class Recording {
 public:
  explicit Recording(Core& core) : core_(core), was_recording_(std::exchange(core.is_recording, true)) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() { core_.is_recording = was_recording_; }

 private:
  Core& core_;
  bool was_recording_;
};

Result<> check_between_frames(const Engine& engine) {
  if (Access::state(engine)->open_frame == 0) return {};
  return fail("frame-open", "inside a frame, use `Renderer::render(frame, view)`");
}

/// The first engine that meets the requirements. Otherwise the error is that of the first that could be opened.
Result<Engine> choose_engine(const RendererOptions& options, const Requirements& requirements) {
  const auto checked = [&](Engine engine) -> Result<Engine> {
    const Core& core = *Access::state(engine);
    LIMN_TRY(render::check_requirements(*core.device, requirements));
    if (static_cast<uint32_t>(core.window_format) < float_format_count) return engine;
    return fail("unsupported-format", "a renderer cannot show pictures on a window of `{}`",
                format_info(core.window_format).name);
  };
  if (options.engine) {
    if (!options.library && !options.backend) return checked(*options.engine);
    return fail("conflicting-options", "a renderer that is given an engine has that engine's library and backend");
  }
  const Library library = options.library ? *options.library : Library();
  EngineOptions own = options.engine_options;
  own.backend = options.backend.value_or(best_backend);
  Result<Engine> first = Engine::create(library, own).and_then(checked);
  if (first || options.backend || std::ranges::count(requirements.features, ShaderFeature::compute) != 0) return first;
  own.backend = Backend::gles;
  Result<Engine> second = Engine::create(library, own).and_then(checked);
  return second ? second : first;
}

Result<std::shared_ptr<render::Programs>> programs_of(const std::shared_ptr<Core>& core) {
  auto shared = std::static_pointer_cast<RendererPrograms>(core->renderers.lock());
  if (!shared) {
    LIMN_TRY(core->definitions.require(std::string(render::standard_module)));
    core->renderers = shared = std::make_shared<RendererPrograms>(core);
  }
  return std::shared_ptr<render::Programs>(shared, &shared->programs);
}

}  // namespace
}  // namespace live

using live::Access;

Picture::Picture(const Texture& texture)
    : state_(texture ? std::make_shared<live::TexturePicture>(texture) : nullptr) {}

Result<Renderer> Renderer::create(const RendererOptions& options) {
  const PipelineFactory factory = options.pipeline ? *options.pipeline : forward();
  LIMN_LET(Engine engine, live::choose_engine(options, factory.requirements));
  const std::shared_ptr<live::Core>& core = Access::state(engine);
  LIMN_LET(auto programs, live::programs_of(core));
  const auto resource_of = [&graph = core->graph](const Value& value) {
    return live::import(graph, value.type.kind == ValueType::Kind::buffer
                                   ? Access::state(*static_cast<const Buffer*>(value.data)).get()
                                   : Access::state(*static_cast<const Texture*>(value.data)).get());
  };
  auto host = std::make_shared<render::Host>(
      render::Embedder{core->graph, std::move(programs), core, resource_of, core->on_diagnostic, &core->definitions});
  LIMN_TRY(host->install(factory));
  return Renderer(std::make_shared<live::RendererState>(live::RendererState{std::move(engine), std::move(host)}));
}

const Engine& Renderer::engine() const { return state_->engine; }

void Renderer::render(Frame& frame, const View& view) const {
  live::Core& core = Access::core(frame);
  if (!Access::is_open(frame)) return core.refuse(fail("frame-ended", "the frame has been submitted or dropped"));
  if (&core != Access::state(engine()).get())
    return core.refuse(fail("wrong-engine", "the renderer has another engine"));
  if (!view.target && !core.window)
    return core.refuse(fail("no-window", "a view has no target, and the frame no window"));
  core.recorder.close_pass();
  Result<graph::Version> target =
      view.target ? live::import(core.graph, Access::state(view.target).get()) : core.window;
  if (!target) return core.refuse(Failure(std::move(target.error())));
  const live::Recording recording(core);
  state_->host->record({.scene = view.scene,
                        .camera = view.camera,
                        .target = {*target},
                        .viewport = view.viewport,
                        .time = view.time,
                        .key = hash_mix(0, view.id),
                        .frame = core.open_frame});
}

Result<> Renderer::render(std::span<const View> views) const {
  LIMN_TRY(live::check_between_frames(engine()));
  Frame frame = engine().begin_frame();
  for (const View& view : views) render(frame, view);
  return frame.submit();
}

Result<> Renderer::render(const Scene& scene, const Camera& camera, const Texture& target) const {
  return render({View{scene, camera, target}});
}

Result<std::optional<Node>> Renderer::pick(const Scene& scene, const Camera& camera, glm::uvec2 size,
                                           glm::uvec2 pixel) const {
  live::Core& core = *Access::state(engine());
  if (core.open_frame != 0) return fail("frame-open", "`pick` is for between frames");
  if (pixel.x >= size.x || pixel.y >= size.y) return std::nullopt;
  Frame frame = engine().begin_frame();
  const engine::ReadbackId readback = [&] {
    const live::Recording recording(core);
    return add_readback(core.graph, {"picked"}, state_->host->pick(scene, camera, size, pixel));
  }();
  LIMN_TRY(frame.submit());
  uint32_t texel = 0;
  LIMN_TRY(core.engine.readbacks().take(readback, std::as_writable_bytes(std::span(&texel, 1))));
  return texel == 0 ? std::nullopt : scene::Access::state(scene)->node_at(texel - 1);
}

void Renderer::release_gpu_resources() const { state_->host->release_memory(); }

Result<Stage> Stage::create(const RendererOptions& options) {
  return Renderer::create(options).map([](Renderer made) { return Stage{std::move(made)}; });
}

Result<> Stage::render(const Texture& target) const {
  LIMN_TRY(live::check_between_frames(renderer.engine()));
  Frame frame = renderer.engine().begin_frame(target);
  const glm::vec4 sides(target.width(), target.height(), target.width(), target.height());
  for (size_t i = 0; i < cameras.size(); ++i) {
    const auto& [camera, area] = cameras[i];
    // By its edges, so that areas which meet leave no gap.
    const glm::vec4 shares(area.x, area.y, area.x + area.z, area.y + area.w);
    const glm::uvec4 edges(glm::round(glm::clamp(shares, 0.0F, 1.0F) * sides));
    if (target && (edges.z <= edges.x || edges.w <= edges.y)) continue;
    renderer.render(frame, {scene, camera, {}, Rect{edges.x, edges.y, edges.z - edges.x, edges.w - edges.y}, time, i});
  }
  return frame.submit();
}

}  // namespace limn
