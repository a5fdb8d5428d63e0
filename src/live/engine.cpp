#include "limn/engine.hpp"

#include "base/parts.hpp"
#include "live/core.hpp"
#include "rhi/browser/canvas.hpp"

namespace limn {

using live::Access;

namespace {

rhi::BackendKind kind_of(Backend backend) {
  switch (backend) {
    case Backend::vulkan: return rhi::BackendKind::vulkan;
    case Backend::gles: return rhi::BackendKind::gles;
    case Backend::webgpu: return rhi::BackendKind::webgpu;
    default: return rhi::BackendKind::null;
  }
}

Result<std::vector<std::byte>> read_now(live::Core& core, const std::shared_ptr<live::ResourceState>& resource) {
  if (core.open_frame != 0) return fail("frame-open", "inside a frame, use `Frame::read_back`");
  core.begin_frame();
  const Readback readback = core.read_back(resource);
  LIMN_TRY(core.end_frame(true));
  return readback.take();
}

}  // namespace

Result<Engine> Engine::create(Library library, const EngineOptions& options) {
  rhi::DeviceDesc desc{.backend = kind_of(options.backend)};
  if constexpr (in_browser) {
    static rhi::browser::Canvas canvas(true);
    if (options.backend != Backend::null) desc.window = &canvas;
  }
  LIMN_LET(auto core, live::Core::create(std::move(library), options, desc));
  if (desc.window) {
    LIMN_LET(core->surface, rhi::Surface::create(*core->device, *desc.window));
    core->window_format = core->surface->format();
  }
  return Engine(std::move(core));
}

const std::string& Engine::device_name() const { return state_->device->adapter().name; }

bool Engine::supports(ShaderFeature feature) const {
  return state_->device->adapter().capabilities.has(rhi::capability_for(feature));
}

Result<Pipeline> Engine::pipeline(const ProgramName& program, PipelineOptions options) const {
  const std::shared_ptr<engine::Engine> owner(state_, &state_->engine);
  LIMN_LET(auto pipeline, state_->pipelines.request(owner, program, std::move(options), state_->window_format));
  return Access::wrap<Pipeline>(std::move(pipeline));
}

void Engine::catch_up() const {
  state_->pipelines.catch_up();
  if (const auto renderers = state_->renderers.lock(); renderers && state_->open_frame == 0) renderers->follow(true);
}

uint64_t Engine::pipelines_built() const { return state_->pipelines.builds(); }

Frame Engine::begin_frame(const Texture& window) const {
  live::Core& core = *state_;
  if (core.is_recording) {
    std::ignore = core.end_frame(false);  // It refuses, and so fails the frame that is open.
    return Access::wrap<Frame>(state_);
  }
  core.begin_frame();
  core.pipelines.sync();
  if (const auto renderers = core.renderers.lock()) renderers->follow(!core.has_workers);
  if (const live::ResourceState* texture = Access::state(window).get()) {
    Result<> own = live::check_own(core, texture);
    own ? void(core.window = {texture->import(core.graph)}) : core.refuse(Failure(std::move(own.error())));
  } else if constexpr (in_browser) {
    if (core.surface) core.lend_window(rhi::browser::Canvas::size());
  }
  return Access::wrap<Frame>(state_);
}

Result<std::vector<std::byte>> Engine::read(const Texture& texture) const {
  return read_now(*state_, Access::state(texture));
}

Result<std::vector<std::byte>> Engine::read(const Buffer& buffer) const {
  return read_now(*state_, Access::state(buffer));
}

}  // namespace limn
