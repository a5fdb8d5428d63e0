#include "live/core.hpp"

#include <thread>

#include "graph/passes.hpp"

namespace limn::live {

Result<std::shared_ptr<Core>> Core::create(Library library, const EngineOptions& options, rhi::DeviceDesc desc) {
  auto jobs = std::make_unique<Jobs>(options.workers.value_or(std::max(std::thread::hardware_concurrency(), 2U) - 1));
  if (!desc.jobs && options.workers != 0U) desc.jobs = jobs.get();
  if (options.cache_on_disk) desc.cache_folder = rhi::user_cache_folder();
  desc.validate = options.validate;
  if (options.on_diagnostic) {
    desc.on_message = [report = options.on_diagnostic](std::string_view message) {
      report(fail_system("validation", "{}", message).value());
    };
  }
  LIMN_LET(auto device, rhi::Device::create(desc));
  return std::make_shared<Core>(std::move(library), options, std::move(jobs), std::move(device));
}

Core::Core(Library shared, const EngineOptions& options, std::unique_ptr<Jobs> workers,
           std::unique_ptr<rhi::Device> opened)
    : library(std::move(shared)),
      definitions(*Access::state(library)->definitions),
      on_diagnostic(options.on_diagnostic),
      jobs(std::move(workers)),
      device(std::move(opened)),
      window_format(options.window_format),
      keep_uploads(options.keep_uploads),
      pipelines(definitions, on_diagnostic),
      has_workers(options.workers != 0U) {}

void Core::begin_frame() {
  if (open_frame != 0) std::ignore = end_frame(false);
  const uint64_t generation = engine.generation();
  Result<> ready = engine.begin_frame();
  if (ready && engine.generation() != generation && on_diagnostic) {
    on_diagnostic({.id = "device-restored",
                   .message = "the device was lost and has been opened again; what passes had written is gone",
                   .severity = Severity::warning});
  }
  open_frame = ++frames;
  if (!ready) refuse(Failure(std::move(ready.error())));
}

void Core::lend_window(rhi::Extent size) {
  const auto lend = [&]() -> Result<> {
    if (!surface) return fail("no-surface", "only an engine that adopted a device can draw into its images");
    LIMN_LET(lent, surface->acquire(size));
    if (!lent) return fail("no-surface", "the surface image has no pixels");
    window = graph.import("window", lent->texture, lent->view, false);
    return {};
  };
  if (Result<> done = lend(); !done) refuse(Failure(std::move(done.error())));
}

Result<> Core::end_frame(bool submit) {
  if (is_recording) {
    refuse(fail("frame-open", "a frame cannot begin or end inside a callback of one of its views"));
    return graph.status();
  }
  recorder.close_pass();
  const bool must_present = lent && surface_image;  // A canvas keeps its last picture.
  Result<> result;
  if (submit) {
    if (must_present && graph.latest(window).writer == graph::none) clear_lent_window();
    result = graph.submit().map([](rhi::Serial) {});
  } else {
    graph.discard();
  }
  if (must_present && !(submit && result)) {
    clear_lent_window();
    std::ignore = graph.submit();  // Only a device that is lost or full refuses this, and the next frame says so.
  }
  if (std::exchange(lent, std::nullopt)) std::ignore = surface->present();
  recorder.reset();
  window = {};
  open_frame = 0;
  return result;
}

// The embedder has acquired the image, and so must present it whatever became of the frame.
void Core::clear_lent_window() {
  const graph::Texture image = graph.import("window", lent->texture, lent->view, false);
  graph.add_scene_pass({"blank window"}).color(image, graph::Color{0, 0, 0, 1});
}

void Core::refuse(Failure failure) {
  if (open_frame != 0) return graph.refuse(std::move(failure));
  if (on_diagnostic) on_diagnostic(failure.value());
}

Readback Core::read_back(const std::shared_ptr<ResourceState>& resource) {
  recorder.close_pass();
  if (Result<> own = check_own(*this, resource.get()); !own) {
    refuse(Failure(std::move(own.error())));
    return {};
  }
  auto state = std::make_shared<ReadbackState>();
  state->core = resource->core;
  state->id = graph::add_readback(graph, {"readback"}, resource->import(graph));
  state->bytes = resource->shape.content_bytes();
  return Access::wrap<Readback>(std::move(state));
}

}  // namespace limn::live
