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
  const auto lend = [&]() -> Result<> {
    if (!core.surface) return fail("no-surface", "only an engine that adopted a device can draw into its images");
    *core.surface_image = image;
    LIMN_LET(core.lent, core.surface->acquire({image.size.width, image.size.height}));
    if (!core.lent) return fail("no-surface", "the surface image has no pixels");
    core.window = core.graph.import("window", core.lent->texture, core.lent->view, false);
    return {};
  };
  if (Result<> lent = lend(); !lent) core.refuse(Failure(std::move(lent.error())));
  return frame;
}

}  // namespace limn::vulkan
