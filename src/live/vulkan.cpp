#include "limn/vulkan.hpp"

#include "live/core.hpp"

namespace limn::vulkan {

using live::Access;

Result<Engine> adopt(Library library, const Device& device, const EngineOptions& options) {
  LIMN_LET(auto core, live::Core::create(std::move(library), options, {.adopted = &device}));
  core->surface_image = std::make_shared<SurfaceImage>();
  LIMN_LET(core->surface, rhi::Surface::adopt(*core->device, *core->surface_image));
  core->window_format = core->surface->format();
  return Access::wrap<Engine>(std::move(core));
}

Frame begin_frame(const Engine& engine, const SurfaceImage& image) {
  Frame frame = engine.begin_frame();
  live::Core& core = *Access::state(engine);
  if (core.surface_image) *core.surface_image = image;
  core.lend_window({image.size.width, image.size.height});
  return frame;
}

}  // namespace limn::vulkan
