#include "engine/live_pipelines.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace limn::engine {
namespace {

/// Makes options that mean the same compare equal.
void normalise(PipelineOptions& options, const LinkedProgram& program, TextureFormat window) {
  const bool has_depth = options.depth != DepthConvention::none;
  if (options.colors.empty() && !(has_depth && program.interface().outputs.empty())) options.colors = {window};
  options.compare = has_depth ? options.compare.value_or(usual_compare(options.depth)) : Compare::always;
  options.write_depth &= has_depth;
  if (!options.vertex_buffers.empty()) options.step = Step::vertex;
  for (VertexLayout& buffer : options.vertex_buffers) {
    std::ranges::sort(buffer.attributes, {}, &VertexAttribute::location);
    for (VertexAttribute& attribute : buffer.attributes) attribute.type = attribute.name = {};
  }
}

template <class T>
Result<T> placed(Result<T> result, const LinkedProgram& program) {
  if (!result && result.error().place.file.empty()) result.error().place = program.blueprint.place;
  return result;
}

}  // namespace

Result<std::shared_ptr<LivePipeline>> LivePipelines::request(const std::shared_ptr<Engine>& engine,
                                                             const ProgramName& name, PipelineOptions options,
                                                             TextureFormat window) {
  rhi::Device& device = engine->device();
  if (options.depth == DepthConvention::none && options.compare.value_or(Compare::always) != Compare::always) {
    return fail("target-mismatch", "a pipeline that compares depth needs a `depth` convention");
  }
  std::shared_ptr<const Link> link = definitions_.link(name, code_for(device.adapter()));
  Link::Outcome linked;
  definitions_.read([&] { linked = link->latest; });

  std::erase_if(pipelines_, [](const auto& pipeline) { return pipeline.expired(); });
  for (const std::weak_ptr<LivePipeline>& weak : pipelines_) {
    std::shared_ptr<LivePipeline> known = weak.lock();
    if (known->link != link) continue;
    PipelineOptions wanted = options;
    normalise(wanted, *known->current->program, window);
    if (wanted == known->current->options) return known;
  }

  LIMN_LET(auto program, linked);
  normalise(options, *program, window);
  LIMN_LET(auto build, start_build(engine, program, std::move(options)));
  LIMN_TRY(placed(device.wait(build->handle), *program));
  auto pipeline = std::make_shared<LivePipeline>(LivePipeline{std::move(link), std::move(build)});
  pipelines_.push_back(pipeline);
  return pipeline;
}

void LivePipelines::sync() {
  if (revision_ != definitions_.revision()) start_rebuilds();
  if (!rebuilding_ || !finish_rebuilds(false)) return;
  rebuilding_ = false;
  // A copy, because a listener may ask for pipelines.
  for (const std::weak_ptr<LivePipeline>& weak : std::vector(pipelines_)) {
    if (const auto pipeline = weak.lock(); pipeline && pipeline->next) settle(*pipeline);
  }
}

void LivePipelines::catch_up() {
  definitions_.wait();
  if (revision_ != definitions_.revision()) start_rebuilds();
  finish_rebuilds(true);
}

void LivePipelines::start_rebuilds() {
  std::vector<std::pair<std::shared_ptr<LivePipeline>, Link::Outcome>> latest;
  definitions_.read([&] {
    revision_ = definitions_.revision();
    for (const std::weak_ptr<LivePipeline>& weak : pipelines_) {
      if (const auto pipeline = weak.lock()) latest.emplace_back(pipeline, pipeline->link->latest);
    }
  });
  for (const auto& [pipeline, linked] : latest) pipeline->next = rebuild(*pipeline, linked);
  rebuilding_ = true;
}

LivePipeline::Outcome LivePipelines::rebuild(const LivePipeline& pipeline, const Link::Outcome& linked) {
  LIMN_LET(auto program, linked);
  const std::shared_ptr<const Build> coming = pipeline.next ? pipeline.next->value_or(nullptr) : nullptr;
  for (const std::shared_ptr<const Build>& known : {pipeline.current, coming}) {
    if (known && known->program->blueprint.hash == program->blueprint.hash) return known;
  }
  return start_build(pipeline.current->engine, std::move(program), pipeline.current->options);
}

LivePipeline::Outcome LivePipelines::start_build(std::shared_ptr<Engine> engine,
                                                 std::shared_ptr<const LinkedProgram> program,
                                                 PipelineOptions options) {
  auto build = std::make_shared<Build>(std::move(engine), std::move(program), std::move(options));
  LIMN_TRY(placed(build->start(), *build->program));
  ++builds_;
  return build;
}

bool LivePipelines::finish_rebuilds(bool wait) {
  for (const std::weak_ptr<LivePipeline>& weak : pipelines_) {
    const std::shared_ptr<LivePipeline> pipeline = weak.lock();
    if (!pipeline || !pipeline->next || !*pipeline->next) continue;
    const Build& build = ***pipeline->next;
    rhi::Device& device = build.engine->device();
    if (wait) std::ignore = device.wait(build.handle);  // The poll gives the same error.
    Result<bool> built = placed(device.poll(build.handle), *build.program);
    if (built && !*built) return false;
    if (!built) pipeline->next = Failure(std::move(built.error()));
  }
  return true;
}

void LivePipelines::settle(LivePipeline& pipeline) {
  LivePipeline::Outcome outcome = *std::exchange(pipeline.next, std::nullopt);
  if (!outcome && outcome.error().id == "device-lost") {
    revision_ = 0;  // No fault of the edit's, so the next sync point tries again.
    return;
  }
  if (outcome) {
    pipeline.current = std::move(*outcome);
    pipeline.error.reset();
    return;
  }
  const bool known = pipeline.error && pipeline.error->message == outcome.error().message;
  Diagnostic warning = pipeline.error.emplace(std::move(outcome.error()));
  if (known || !warn_) return;
  warning.id = "not-rebuilt";
  warning.severity = Severity::warning;
  warning.message = fmt::format("the pipeline of {} was not rebuilt, and draws as before: {}",
                                pipeline.current->program->blueprint.label, warning.message);
  warn_(warning);
}

}  // namespace limn::engine
