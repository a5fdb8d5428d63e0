// Creating a renderer's pipeline.

#include <future>

#include "render/host.hpp"

namespace limn::render {
namespace {

/// A target that outlives frames. It is blank until something draws into it, and after its memory was lost.
struct LastingTarget final : DevicePicture {
  LastingTarget(std::shared_ptr<void> engine_owner, engine::Engine& own_engine)
      : owner(std::move(engine_owner)), engine(&own_engine), texture(own_engine) {}

  Result<graph::Texture> import(graph::Graph& graph) const override {
    if (&graph.engine() != engine) return fail("wrong-engine", "a picture belongs to another engine");
    const graph::Texture imported = graph.import(texture.id());
    if (graph.holds(imported)) return imported;
    graph::ScenePass pass = graph.add_scene_pass({"blank target"});
    return texture.shape().format == TextureFormat::depth32float ? pass.depth(imported, 0.0F)
                                                                 : pass.color(imported, graph::Color{});
  }

  std::shared_ptr<void> owner;
  const engine::Engine* engine;
  OwnedTexture texture;
};

/// Hands a pipeline to the thread that waits, or the news that none is coming.
class Delivery {
 public:
  using Outcome = Result<std::shared_ptr<RenderPipeline>>;

  Delivery() = default;
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;
  ~Delivery() { deliver(nullptr); }

  std::future<Outcome> future() { return promise_.get_future(); }
  void deliver(Outcome outcome) {
    if (!done_.test_and_set()) promise_.set_value(std::move(outcome));
  }

 private:
  std::promise<Outcome> promise_;
  std::atomic_flag done_;
};

Result<> check_format(const rhi::Device& device, const Requirements::Format& wanted) {
  const FormatInfo& info = format_info(wanted.format);
  const char* lack = wanted.filtered && !device.can_filter(wanted.format) ? "filter"
                     : wanted.blended && !device.can_blend(wanted.format) ? "blend into"
                     : wanted.multisampled && !info.multisample           ? "multisample"
                     : wanted.stored && !device.can_store(wanted.format)  ? "store to"
                                                                          : nullptr;
  if (!lack) return {};
  return fail_system("unsupported-format", "the pipeline needs to {} `{}`, and {} cannot", lack, info.name,
                     device.adapter().name);
}

Result<std::shared_ptr<Host>> installing(const PipelineSetup& setup) {
  std::shared_ptr<Host> host = Access::host(setup);
  if (host && host->is_installing()) return host;
  return fail("stale-context", "a pipeline's setup is used after its renderer was created");
}

}  // namespace

Result<> check_requirements(const rhi::Device& device, const Requirements& requirements) {
  for (const ShaderFeature feature : requirements.features)
    LIMN_TRY(device.require(rhi::capability_for(feature), "the pipeline"));
  for (const Requirements::Format& format : requirements.formats) LIMN_TRY(check_format(device, format));
  const auto at_least = [&](std::string_view name, uint64_t wanted, uint64_t limit) -> Result<> {
    if (limit >= wanted) return {};
    return fail_system("limit-too-low", "the pipeline needs a `{}` of {}, and that of {} is {}", name, wanted,
                       device.adapter().name, limit);
  };
  const rhi::Limits& limits = device.adapter().limits;
  LIMN_TRY(at_least("texture_size", requirements.limits.texture_size, limits.texture_size));
  LIMN_TRY(at_least("color_targets", requirements.limits.color_targets, limits.color_targets));
  return at_least("buffer_bytes", requirements.limits.buffer_bytes, limits.buffer_bytes);
}

Result<> Host::install(const PipelineFactory& factory) {
  if (!factory.create) return fail("no-pipeline", "the factory has no `create`");
  auto delivery = std::make_shared<Delivery>();
  std::future<Delivery::Outcome> future = delivery->future();
  is_installing_ = true;
  factory.create(Access::facade<PipelineSetup>(weak_from_this()),
                 std::bind_front(&Delivery::deliver, std::move(delivery)));
  Delivery::Outcome outcome = future.get();
  is_installing_ = false;
  LIMN_LET(pipeline_, std::move(outcome));
  if (!pipeline_) return fail("no-pipeline", "the factory delivered no pipeline");
  return attach(pipeline_);
}

Result<> Host::attach(const std::shared_ptr<RenderState>& state) {
  if (!state) return fail("null-handle", "a feature has no runtime");
  std::weak_ptr<const void>& holder = Access::holder(*state);
  if (!holder.expired())
    return fail("already-attached", "a renderer already holds this pipeline or feature; make one for each renderer");
  holder = weak_from_this();
  attached_.push_back(state);
  return {};
}

Result<Picture> Host::make_target(std::string label, glm::uvec2 size, TextureFormat format) {
  using enum rhi::Usage;
  const uint32_t limit = services_.engine().device().adapter().limits.texture_size;
  if (std::min(size.x, size.y) == 0 || std::max(size.x, size.y) > limit)
    return fail("bad-size", "`{}` cannot be {}x{}; a side is from 1 to {} on this device", label, size.x, size.y,
                limit);
  auto target = std::make_shared<LastingTarget>(embedder_.owner, services_.engine());
  LIMN_TRY(target->texture.create({std::move(label), engine::texture_shape({size.x, size.y}, format),
                                   sampled | attachment | copy_source | copy_target}));
  std::erase_if(targets_, [](const auto& each) { return each.first.expired(); });
  targets_.emplace_back(target, target->texture.id());
  return scene::Access::wrap<Picture>(std::shared_ptr<const scene::PictureState>(std::move(target)));
}

}  // namespace limn::render

namespace limn {

Result<Picture> PipelineSetup::target(std::string label, glm::uvec2 size, TextureFormat format) const {
  LIMN_LET(const auto host, render::installing(*this));
  return host->make_target(std::move(label), size, format);
}

Result<> PipelineSetup::attach(const std::shared_ptr<RenderState>& state) const {
  LIMN_LET(const auto host, render::installing(*this));
  return host->attach(state);
}

bool PipelineSetup::supports(ShaderFeature feature) const {
  const std::shared_ptr<render::Host> host = host_.lock();
  return host && host->supports(feature);
}

}  // namespace limn
