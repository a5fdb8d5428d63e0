#include "rhi/surface.hpp"

#include "rhi/state.hpp"

namespace limn::rhi {

Result<std::unique_ptr<GlContext>> Window::create_gl_context(bool) {
  return fail_system("no-window", "this window cannot be drawn to with OpenGL ES");
}

Result<std::unique_ptr<Surface>> Surface::create(Device& device, Window& window) {
  LIMN_LET(auto swapchain, device.state_->backend->create_swapchain(window));
  return std::unique_ptr<Surface>(new Surface(device, std::move(swapchain)));
}

Result<std::unique_ptr<Swapchain>> Backend::adopt_swapchain(const limn::vulkan::SurfaceImage&) {
  return fail("no-surface", "only a Vulkan device can draw into a Vulkan image");
}

Result<std::unique_ptr<Surface>> Surface::adopt(Device& device, const limn::vulkan::SurfaceImage& current) {
  LIMN_LET(auto swapchain, device.state_->backend->adopt_swapchain(current));
  return std::unique_ptr<Surface>(new Surface(device, std::move(swapchain)));
}

Surface::Surface(Device& device, std::unique_ptr<Swapchain> swapchain)
    : device_(device), swapchain_(std::move(swapchain)) {}

Surface::~Surface() {
  device_.abandon();
  end_handles();
}

TextureFormat Surface::format() const { return swapchain_->format(); }

Result<std::optional<SurfaceTexture>> Surface::acquire(Extent size) {
  LIMN_TRY(present());
  if (size.width == 0 || size.height == 0) return std::nullopt;
  LIMN_LET(const std::optional<SwapchainImage> image, swapchain_->acquire(size));
  if (!image) return std::nullopt;
  TextureObject& texture = *image->texture;
  texture.label = image->view->label = "surface";
  texture.desc = {.label = texture.label, .size = image->size, .format = format(), .usage = Usage::attachment};
  texture.usage = {};
  texture.surface = SurfacePhase::acquired;
  const Texture handle = device_.state_->textures.add(image->texture);
  image->view->desc = {.texture = handle, .mips = 1, .layers = 1};
  current_ = {handle, device_.state_->views.add(image->view), format(), image->size};
  return current_;
}

Result<> Surface::present() {
  if (device_.state_->recording.commands) return fail("encoder-open", "an encoder is open; submit or abandon it first");
  const TextureObject* texture = device_.state_->textures.get(current_.texture);
  const bool drawn = texture && texture->surface == SurfacePhase::submitted;
  end_handles();
  return drawn ? swapchain_->present() : Result<>();
}

// The swapchain owns the objects, and keeps them for as long as the GPU needs.
void Surface::end_handles() {
  DeviceState& state = *device_.state_;
  if (state.views.get(current_.view)) state.views.remove(current_.view);
  if (state.textures.get(current_.texture)) state.textures.remove(current_.texture);
}

}  // namespace limn::rhi
