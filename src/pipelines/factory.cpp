#include <algorithm>

#include "limn/render_pipeline.hpp"

namespace limn {
namespace {

class Recording final : public RenderPipeline {
 public:
  explicit Recording(Handler<RenderContext&> record) : record_(std::move(record)) {}
  void record(RenderContext& context) override { record_(context); }

 private:
  Handler<RenderContext&> record_;
};

}  // namespace

void Requirements::add(const Requirements& more) {
  features.insert(features.end(), more.features.begin(), more.features.end());
  formats.insert(formats.end(), more.formats.begin(), more.formats.end());
  limits = {std::max(limits.texture_size, more.limits.texture_size),
            std::max(limits.color_targets, more.limits.color_targets),
            std::max(limits.buffer_bytes, more.limits.buffer_bytes)};
}

PipelineFactory PipelineFactory::of(Handler<RenderContext&> record, Requirements requirements) {
  return {[record = std::move(record)](const PipelineSetup&, const Deliver& deliver) {
            deliver(std::make_shared<Recording>(record));
          },
          std::move(requirements)};
}

}  // namespace limn
