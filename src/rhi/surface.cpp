#include "rhi/surface.hpp"

#include "rhi/state.hpp"

namespace limn::rhi {

Result<std::unique_ptr<GlContext>> Window::create_gl_context(bool) {
  return fail_system("no-window", "this window cannot be drawn to with OpenGL ES");
}

Result<std::unique_ptr<Surface>> Surface::create(Device& device, Window& window) {
  return create(device, [&window](Backend& backend) { return backend.create_swapchain(window); });
}

Result<std::unique_ptr<Swapchain>> Backend::adopt_swapchain(const limn::vulkan::SurfaceImage&) {
  return fail("no-surface", "only a Vulkan device can draw into a Vulkan image");
}

Result<std::unique_ptr<Surface>> Surface::adopt(Device& device, const limn::vulkan::SurfaceImage& current) {
  return create(device, [&current](Backend& backend) { return backend.adopt_swapchain(current); });
}

Result<std::unique_ptr<Surface>> Surface::create(Device& device, Opener opener) {
  std::unique_ptr<Surface> surface(new Surface(device, std::move(opener)));
  LIMN_TRY(surface->open());
  return surface;
}

Surface::Surface(Device& device, Opener opener) : device_(device), opener_(std::move(opener)) {
  device_.state_->surfaces.push_back(this);
}

Surface::~Surface() {
  if (swapchain_) device_.abandon();
  close();
  std::erase(device_.state_->surfaces, this);
}

Result<> Surface::open() {
  LIMN_LET(swapchain_, device_.state_->driver.ask(opener_));
  format_ = swapchain_->format();
  return {};
}

void Surface::close() {
  end_handles();
  swapchain_.reset();
}

Result<std::optional<SurfaceTexture>> Surface::acquire(Extent size) {
  LIMN_TRY(present());
  if (size.width == 0 || size.height == 0) return std::nullopt;
  if (!swapchain_) LIMN_TRY(open());
  LIMN_LET(const std::optional<SwapchainImage> image,
           device_.state_->driver.ask([&](Backend&) { return swapchain_->acquire(size); }));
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
  if (!drawn) return {};
  return device_.state_->driver.ask([&](Backend&) { return swapchain_->present(); });
}

// The swapchain owns the objects, and keeps them for as long as the GPU needs.
void Surface::end_handles() {
  DeviceState& state = *device_.state_;
  if (state.views.get(current_.view)) state.views.remove(current_.view);
  if (state.textures.get(current_.texture)) state.textures.remove(current_.texture);
}

}  // namespace limn::rhi
