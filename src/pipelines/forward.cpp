// The factory of the Forward pipeline, and the simplest kinds of feature.

#include "pipelines/forward_view.hpp"

namespace limn {
namespace {

class RecordingFeature final : public FeatureRuntime {
 public:
  explicit RecordingFeature(Handler<FeatureView&> record) : record_(std::move(record)) {}
  void record(FeatureView& view) override { record_(view); }

 private:
  Handler<FeatureView&> record_;
};

class ForwardPipeline final : public RenderPipeline {
 public:
  static Result<std::shared_ptr<RenderPipeline>> create(const ForwardOptions& options, const PipelineSetup& setup) {
    if (options.samples != 1 && options.samples != 4)
      return tl::unexpected(Diagnostic{"bad-sample-count", "Forward draws with 1 sample or 4"});
    auto pipeline = std::make_shared<ForwardPipeline>(options);
    for (const Feature& feature : options.features) {
      Result<std::shared_ptr<FeatureRuntime>> runtime = feature.create ? feature.create(setup) : nullptr;
      Result<> attached = runtime.and_then([&](const auto& made) { return setup.attach(made); });
      if (!attached) return tl::unexpected(std::move(attached.error()));
      pipeline->features_.push_back({feature.hook, feature.needs, runtime->get()});
    }
    return pipeline;
  }

  explicit ForwardPipeline(const ForwardOptions& options) : forward_(options) {}
  void record(RenderContext& context) override { forward_.record(context, features_); }

 private:
  Forward forward_;
  std::vector<ActiveFeature> features_;  ///< The renderer holds their runtimes.
};

}  // namespace

Feature Feature::of(Hook hook, Needs needs, Handler<FeatureView&> record) {
  return {hook, needs,
          [record = std::move(record)](const PipelineSetup&) { return std::make_shared<RecordingFeature>(record); }};
}

Feature Feature::effect(std::string function, Arguments arguments, Hook hook) {
  return of(hook, {}, [function = std::move(function), arguments = std::move(arguments)](FeatureView& view) {
    view.apply({function, arguments.values()});
  });
}

Feature tonemap(ToneMap curve, float exposure) {
  return Feature::effect("std::effects::tonemap", {{"curve", static_cast<uint32_t>(curve)}, {"exposure", exposure}});
}

Forward::Forward(const ForwardOptions& options)
    : views_{std::make_shared<pipelines::ForwardView>(options), std::make_shared<pipelines::ForwardView>(options)} {}

Forward::Forward(const Forward& other)
    : Forward({{}, other.views_[0]->color_format, other.views_[0]->samples, other.views_[0]->captures_opaque}) {}

void Forward::record(RenderContext& context, std::span<const ActiveFeature> features) {
  views_[context.is_auxiliary() ? 1 : 0]->record(context, features);
}

PipelineFactory forward(ForwardOptions options) {
  Requirements requirements{
      .formats = {
          {.format = options.color_format, .filtered = true, .blended = true, .multisampled = options.samples > 1}}};
  for (const Feature& feature : options.features) requirements.add(feature.requirements);
  return {[options = std::move(options)](const PipelineSetup& setup, const PipelineFactory::Deliver& deliver) {
            deliver(ForwardPipeline::create(options, setup));
          },
          std::move(requirements)};
}

}  // namespace limn
