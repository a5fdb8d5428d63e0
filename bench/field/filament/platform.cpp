#include "platform.hpp"

#include <dlfcn.h>
#include <epoxy/egl.h>

#include <array>

#include "base/fail.hpp"

// NOLINTBEGIN(readability-identifier-naming): these are Filament's names.
namespace filament::backend {

/// Filament 1.9.25 exports this class and installs no header for it. The order is that of its table of virtual
/// functions, whose remainder serves Android's video streams and is never called here.
class OpenGLPlatform : public DefaultPlatform {
 public:
  virtual void terminate() noexcept = 0;
  virtual SwapChain* createSwapChain(void* window, uint64_t& flags) noexcept = 0;
  virtual SwapChain* createSwapChain(uint32_t width, uint32_t height, uint64_t& flags) noexcept = 0;
  virtual void destroySwapChain(SwapChain* chain) noexcept = 0;
  virtual void createDefaultRenderTarget(uint32_t& framebuffer, uint32_t& color, uint32_t& depth) noexcept = 0;
  virtual void makeCurrent(SwapChain* draw, SwapChain* read) noexcept = 0;
  virtual void commit(SwapChain* chain) noexcept = 0;
  virtual void setPresentationTime(int64_t nanoseconds) noexcept = 0;
  virtual bool canCreateFence() noexcept = 0;
  virtual Fence* createFence() noexcept = 0;
  virtual void destroyFence(Fence* fence) noexcept = 0;
  virtual FenceStatus waitFence(Fence* fence, uint64_t timeout) noexcept = 0;

 protected:
  static Driver* createDefaultDriver(OpenGLPlatform* platform, void* shared_context);
};

}  // namespace filament::backend
// NOLINTEND(readability-identifier-naming)

// A frame's commands must fit a buffer whose size is chosen when Filament is built, and the stock 1 MiB overflows past
// 8,000 objects. This stands in for the buffer's constructor, and asks the real one for more.
#define COMMAND_QUEUE_CONSTRUCTOR "_ZN8filament7backend18CommandBufferQueueC1Emm"
void construct_command_queue(void* queue, size_t frame_bytes, size_t all_bytes) __asm__(COMMAND_QUEUE_CONSTRUCTOR);
void construct_command_queue(void* queue, size_t frame_bytes, size_t all_bytes) {
  constexpr size_t factor = 8;
  const auto real = reinterpret_cast<decltype(&construct_command_queue)>(dlsym(RTLD_NEXT, COMMAND_QUEUE_CONSTRUCTOR));
  real(queue, factor * frame_bytes, factor * all_bytes);
}

namespace limn::bench {
namespace {

using filament::backend::Driver;
using filament::backend::FenceStatus;

class EglPlatform final : public filament::backend::OpenGLPlatform {
 public:
  /// On the first device that has desktop OpenGL. EGL lists software last.
  bool open() {
    std::array<EGLDeviceEXT, 16> devices{};
    EGLint count = 0;
    eglQueryDevicesEXT(devices.size(), devices.data(), &count);
    return std::any_of(devices.begin(), devices.begin() + count, [&](EGLDeviceEXT device) { return open(device); });
  }

  Driver* createDriver(void* shared_context) noexcept override {
    eglBindAPI(EGL_OPENGL_API);
    eglMakeCurrent(display_, placeholder_, placeholder_, context_);
    return createDefaultDriver(this, shared_context);
  }
  void terminate() noexcept override {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroySurface(display_, placeholder_);
    eglDestroyContext(display_, context_);
  }

  SwapChain* createSwapChain(uint32_t width, uint32_t height, uint64_t&) noexcept override {
    return static_cast<SwapChain*>(pbuffer(static_cast<EGLint>(width), static_cast<EGLint>(height)));
  }
  void destroySwapChain(SwapChain* chain) noexcept override { eglDestroySurface(display_, chain); }
  void makeCurrent(SwapChain* draw, SwapChain* read) noexcept override {
    if (eglGetCurrentSurface(EGL_DRAW) != draw) eglMakeCurrent(display_, draw, read, context_);
  }
  void commit(SwapChain*) noexcept override { glFlush(); }
  void createDefaultRenderTarget(uint32_t& framebuffer, uint32_t& color, uint32_t& depth) noexcept override {
    framebuffer = color = depth = 0;
  }

  int getOSVersion() const noexcept override { return 0; }
  SwapChain* createSwapChain(void*, uint64_t&) noexcept override { return nullptr; }
  void setPresentationTime(int64_t) noexcept override {}
  bool canCreateFence() noexcept override { return false; }
  Fence* createFence() noexcept override { return nullptr; }
  void destroyFence(Fence*) noexcept override {}
  FenceStatus waitFence(Fence*, uint64_t) noexcept override { return FenceStatus::CONDITION_SATISFIED; }

 private:
  bool open(EGLDeviceEXT device) {
    constexpr std::array needs{EGL_SURFACE_TYPE,
                               EGL_PBUFFER_BIT,
                               EGL_RENDERABLE_TYPE,
                               EGL_OPENGL_BIT,
                               EGL_RED_SIZE,
                               8,
                               EGL_ALPHA_SIZE,
                               8,
                               EGL_DEPTH_SIZE,
                               24,
                               EGL_NONE};
    constexpr std::array version{EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
    display_ = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    EGLint found = 0;
    if (!eglInitialize(display_, nullptr, nullptr) || !eglChooseConfig(display_, needs.data(), &config_, 1, &found) ||
        found == 0) {
      return false;
    }
    eglBindAPI(EGL_OPENGL_API);
    context_ = eglCreateContext(display_, config_, EGL_NO_CONTEXT, version.data());
    eglBindAPI(EGL_OPENGL_ES_API);  // This thread's default.
    placeholder_ = pbuffer(1, 1);
    return context_ != EGL_NO_CONTEXT;
  }

  EGLSurface pbuffer(EGLint width, EGLint height) const {
    const std::array size{EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE};
    return eglCreatePbufferSurface(display_, config_, size.data());
  }

  EGLDisplay display_ = EGL_NO_DISPLAY;
  EGLConfig config_ = nullptr;
  EGLContext context_ = EGL_NO_CONTEXT;
  EGLSurface placeholder_ = EGL_NO_SURFACE;
};

}  // namespace

Result<std::unique_ptr<filament::backend::Platform>> make_egl_platform() {
  // Filament grades colour with this where it can, and llvmpipe then gives noise.
  setenv("MESA_EXTENSION_OVERRIDE", "-GL_EXT_shader_framebuffer_fetch", 1);
  auto platform = std::make_unique<EglPlatform>();
  if (!platform->open()) return fail_system("no-device", "EGL has no device with OpenGL 4.1, which Filament needs");
  return platform;
}

}  // namespace limn::bench
