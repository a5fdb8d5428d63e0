#include "live/rig.hpp"

#include "live/core.hpp"
#include "rhi/test_device.hpp"

namespace limn::test {
namespace {

Library library_of(const std::string& source) {
  Library library;
  must(library.define(source));
  return library;
}

Engine engine_for(Rig& rig, On on, Jobs* jobs) {
  const auto listen = [&warnings = rig.warnings](const Diagnostic& diagnostic) {
    if (diagnostic.id == "validation") ADD_FAILURE() << diagnostic.message;
    warnings.push_back(diagnostic);
  };
  const EngineOptions options{.window_format = TextureFormat::rgba8unorm,
                              .workers = 0,
                              .cache_on_disk = false,
                              .validate = std::getenv("LIMN_TEST_UNVALIDATED") == nullptr,
                              .on_diagnostic = listen};
  const GpuChoice null{rhi::BackendKind::null, on == On::webgpu ? rhi::Profile::webgpu : rhi::Profile::native};
  const GpuChoice choice = on == On::gpu ? gpu : null;
  return live::Access::wrap<Engine>(must(
      live::Core::create(rig.library, options,
                         {.backend = choice.backend, .profile = choice.profile, .jobs = jobs, .probe = &rig.probe})));
}

}  // namespace

Rig::Rig(Library shared, On on, Jobs* jobs)
    : library(std::move(shared)),
      engine(engine_for(*this, on, jobs)),
      window(must(engine.texture({4, 4, TextureFormat::rgba8unorm}))) {}

Rig::Rig(const std::string& source, On on, Jobs* jobs) : Rig(library_of(source), on, jobs) {}

Result<> Rig::frame(const Record& record, const PassOptions& options) const {
  Frame frame = engine.begin_frame(window);
  Pass pass = frame.pass(options);
  record(pass);
  return frame.submit();
}

std::vector<Rgba> Rig::picture(const Record& record, const PassOptions& options) const {
  must(frame(record, options));
  return as<Rgba>(must(engine.read(window)));
}

Rgba Rig::color(const Pipeline& pipeline, Values values) const {
  return picture([&](Pass& pass) { pass.use(pipeline).set(values).draw(3); })[0];
}

Rgba Rig::color(const Pipeline& pipeline, const BindGroup& group) const {
  return picture([&](Pass& pass) { pass.use(pipeline).bind(group).draw(3); })[0];
}

std::vector<Floats> Rig::floats(const Record& record, uint32_t width) const {
  const Texture target = must(engine.texture({width, 1, TextureFormat::rgba32float}));
  must(frame(record, {.colors = {target}}));
  return as<Floats>(must(engine.read(target)));
}

uint64_t Rig::gpu_pipelines() {
  live::Access::state(engine)->device->completed();
  return probe.alive(rhi::ObjectKind::pipeline);
}

}  // namespace limn::test
