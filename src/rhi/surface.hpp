#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "rhi/device.hpp"

namespace limn::rhi {

/// An OpenGL ES 3.0 context, as a window system makes it.
class GlContext {
 public:
  virtual ~GlContext() = default;

  /// On the calling thread. It costs next to nothing if the context is current already.
  virtual void make_current() = 0;
  /// The address of a GL function.
  virtual void* find(const char* name) = 0;
  /// Shows the default framebuffer, in step with the display.
  virtual void swap() = 0;
  /// Once this is true it stays so. Only a browser tells of a loss in this way.
  virtual bool lost() const { return false; }
};

/// What the embedder's window system does for a backend.
class Window {
 public:
  virtual ~Window() = default;

  virtual std::vector<const char*> vulkan_extensions() = 0;
  /// Takes a `VkInstance` and gives a `VkSurfaceKHR`, which the caller then owns.
  virtual Result<uint64_t> create_vulkan_surface(void* instance) = 0;
  /// For the GLES backend, whose device can then present to this window only. With `debug` it should be a debug
  /// context.
  virtual Result<std::unique_ptr<GlContext>> create_gl_context(bool debug);
  /// Whether its surface should have an sRGB format. Only a browser's canvas can be asked for that.
  virtual bool wants_srgb() const { return false; }
};

/// An `attachment` whose usage starts as `undefined`. It needs no transition to be presented.
///
/// The display takes its bytes as sRGB. A `Surface` gives a plain format, as a browser's canvas does, and leaves the
/// encoding to a shader: GPUs round their own differently, and lavapipe turns linear 0.5 into 187.
struct SurfaceTexture {
  Texture texture;
  View view;
  TextureFormat format = TextureFormat::bgra8unorm;
  Extent size;
};

class Backend;
class Swapchain;

/// Presents to a window, in step with the display. It must be destroyed before its device and its window.
class Surface {
 public:
  static Result<std::unique_ptr<Surface>> create(Device& device, Window& window);
  /// For an adopted device, whose embedder acquires and presents. It fills `current` in before each `acquire`.
  static Result<std::unique_ptr<Surface>> adopt(Device& device, const limn::vulkan::SurfaceImage& current);
  ~Surface();

  TextureFormat format() const { return format_; }

  /// This frame's texture, with fresh handles, or nothing while the window has no pixels to show. `size` is the
  /// window's in pixels; the window system may insist on another.
  Result<std::optional<SurfaceTexture>> acquire(Extent size);
  /// Shows the texture if a submission has drawn to it. Either way its handles die.
  Result<> present();

 private:
  friend class Device;
  using Opener = std::function<Result<std::unique_ptr<Swapchain>>(Backend&)>;

  static Result<std::unique_ptr<Surface>> create(Device& device, Opener opener);
  Surface(Device& device, Opener opener);
  Result<> open();
  /// Lets go of a backend that is about to end. The next `acquire` starts on the new one.
  void close();
  void end_handles();

  Device& device_;
  Opener opener_;
  std::unique_ptr<Swapchain> swapchain_;
  TextureFormat format_{};
  SurfaceTexture current_;
};

}  // namespace limn::rhi
