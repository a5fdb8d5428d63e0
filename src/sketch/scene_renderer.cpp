#include "sketch/scene_renderer.hpp"

#include "limn/forward.hpp"
#include "render/host.hpp"
#include "sites/recorder.hpp"
#include "sketch/context.hpp"
#include "sketch/scene_records.hpp"

namespace limn::sketch {

/// A host keeps itself alive to the end of a transaction.
SceneRenderer::~SceneRenderer() {
  if (host_) context_.executor.drop();
}

void SceneRenderer::aim(Ref target, const Camera& camera) {
  target_ = target;
  camera_ = camera;
}

Result<> SceneRenderer::use(const std::shared_ptr<const Shaders>& shaders) {
  if (std::exchange(shaders_, shaders) == shaders && host_) return succeed();
  if (host_) {
    host_->embedder().programs->offer(shaders);
    host_->embedder().programs->adopt();
    return {};
  }
  const auto warn = std::bind_front(&Context::report, &context_);
  auto programs = std::make_shared<render::Programs>(context_.executor.engine(), shaders, &context_.jobs, warn);
  auto host = std::make_shared<render::Host>(
      render::Embedder{.graph = context_.executor.graph(), .programs = std::move(programs), .warn = warn});
  const PipelineFactory pipeline = forward();
  LIMN_TRY(render::check_requirements(context_.executor.engine().device(), pipeline.requirements));
  LIMN_TRY(host->install(pipeline));
  context_.scenes.stock.texture_for = std::bind_front(&render::Pictures::texture, &host->services().pictures);
  host_ = std::move(host);
  return {};
}

Result<> SceneRenderer::draw(const SceneRecord& record, const std::shared_ptr<const Shaders>& shaders) {
  sites::Executor& executor = context_.executor;
  sites::Texture* target = executor.store().texture(target_);
  if (!target) return sites::no_resource("the texture to render into");
  LIMN_LET(const Scene scene, context_.scenes.scene_of(record.root));
  LIMN_TRY(use(shaders));

  Stock& stock = context_.scenes.stock;
  const auto& [texture, intensity, rotation, visible] = record.environment;
  const Picture still = stock.still_of(texture);
  scene.set_sky({still ? still : stock.picture_of(texture), intensity, rotation, visible != 0});
  scene.set_background(record.background);

  graph::Graph& graph = executor.graph();
  host_->record({.scene = scene,
                 .camera = camera_,
                 .target = executor.recorder().target(*target, false),
                 .displays = false,
                 .time = context_.senses.environment().time,
                 .key = target_});
  target->staged.note_write();  // A material that shows the target may have made its mips.
  target->staged.depth = DepthConvention::none;
  return graph.status();
}

}  // namespace limn::sketch
