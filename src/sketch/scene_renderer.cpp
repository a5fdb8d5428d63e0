#include "sketch/scene_renderer.hpp"

#include "compiler/shaders.hpp"
#include "render/host.hpp"
#include "sites/recorder.hpp"
#include "sketch/context.hpp"
#include "sketch/scene_records.hpp"

namespace limn::sketch {

SceneRenderer::~SceneRenderer() { forget(); }

void SceneRenderer::forget() {
  if (!host_) return;
  context_.executor.drop();  // A host keeps itself alive to the end of a transaction.
  host_.reset();
  offered_.reset();
  keys_ = {};
}

void SceneRenderer::aim(Ref target, const Camera& camera, uint64_t call_path) {
  call_path_ = call_path;
  target_ = target;
  camera_ = camera;
}

void SceneRenderer::prepare(const std::shared_ptr<const Shaders>& shaders) {
  if (!host_ || shaders == shaders_ || !shaders->has_program(role::forward)) return;
  offered_ = shaders;
  host_->embedder().programs->offer(shaders);
}

bool SceneRenderer::ready(const std::shared_ptr<const Shaders>& shaders) const {
  return shaders != offered_ || host_->embedder().programs->ready();
}

Camera SceneRenderer::camera(const Word* record) { return camera_of(record_at<CameraRecord>(record)); }

Result<Material> SceneRenderer::material(Ref material) { return context_.scenes.stock.material_of(material); }

void SceneRenderer::nodes(Ref list, std::vector<Node>& nodes) {
  if (list == 0) return;
  for (const Ref node : context_.executor.heap().list(list)) nodes.push_back(context_.scenes.node_of(node));
}

Result<> SceneRenderer::use(const std::shared_ptr<const Shaders>& shaders) {
  if (std::exchange(shaders_, shaders) == shaders && host_) return succeed();
  if (host_) {
    keys_.hand_over(context_.senses.environment().frame);
    if (std::exchange(offered_, nullptr) != shaders) host_->embedder().programs->offer(shaders);
    host_->embedder().programs->adopt();
    return {};
  }
  const auto warn = std::bind_front(&Context::report, &context_);
  auto programs = std::make_shared<render::Programs>(context_.executor.engine(), shaders, &context_.jobs, warn);
  auto host = std::make_shared<render::Host>(
      render::Embedder{.graph = context_.executor.graph(), .programs = std::move(programs), .warn = warn});
  LIMN_TRY(render::check_requirements(context_.executor.engine().device(), forward().requirements));
  context_.scenes.stock.texture_for = std::bind_front(&render::Pictures::texture, &host->services().pictures);
  host_ = std::move(host);
  return {};
}

Result<> SceneRenderer::draw(const SceneRecord& record, const std::shared_ptr<const Shaders>& shaders,
                             features::Runner& runner) {
  sites::Executor& executor = context_.executor;
  sites::Texture* target = executor.store().texture(target_);
  if (!target) return sites::no_resource("the texture to render into");
  LIMN_TRY(sites::check_writable(*target));
  LIMN_LET(const Scene scene, context_.scenes.scene_of(record.root));
  LIMN_TRY(use(shaders));

  Stock& stock = context_.scenes.stock;
  const auto& [texture, intensity, rotation, visible] = record.environment;
  const Picture still = stock.still_of(texture);
  scene.set_sky({still ? still : stock.picture_of(texture), intensity, rotation, visible != 0});
  scene.set_background(record.background);

  graph::Graph& graph = executor.graph();
  Result<> recorded;
  const render::ViewRequest request{.scene = scene,
                                    .camera = camera_,
                                    .target = executor.recorder().target(*target, false),
                                    .displays = false,
                                    .time = context_.senses.environment().time,
                                    .key = keys_.key_for(call_path_, context_.senses.environment().frame),
                                    .frame = context_.senses.environment().frame};
  host_->record(request, [&](RenderContext& context) { recorded = runner.record_planned(context); });
  target->staged.note_write();  // A material that shows the target may have made its mips.
  target->staged.depth = DepthConvention::none;
  return recorded.and_then([&] { return graph.status(); });
}

}  // namespace limn::sketch
