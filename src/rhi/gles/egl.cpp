#include "rhi/gles/egl.hpp"

#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/fail.hpp"

namespace limn::rhi::gles {
namespace {

/// The library is opened on first use, so that other backends run without it, and stays open.
struct Egl {
  void* library = dlopen("libEGL.so.1", RTLD_NOW | RTLD_LOCAL);
  decltype(&eglGetProcAddress) find =
      library ? reinterpret_cast<decltype(find)>(dlsym(library, "eglGetProcAddress")) : nullptr;

  void* address(const char* name) const { return find ? reinterpret_cast<void*>(find(name)) : nullptr; }

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `name`.
#define LIMN_EGL(name) decltype(&egl##name) name = reinterpret_cast<decltype(&egl##name)>(address("egl" #name))
  LIMN_EGL(ChooseConfig);
  LIMN_EGL(CreateContext);
  LIMN_EGL(CreatePbufferSurface);
  LIMN_EGL(DestroyContext);
  LIMN_EGL(DestroySurface);
  LIMN_EGL(GetCurrentContext);
  LIMN_EGL(GetPlatformDisplayEXT);
  LIMN_EGL(Initialize);
  LIMN_EGL(MakeCurrent);
  LIMN_EGL(QueryDeviceStringEXT);
  LIMN_EGL(QueryDevicesEXT);
  LIMN_EGL(QueryString);
#undef LIMN_EGL
};

bool mentions(const char* extensions, const char* name) { return extensions && std::strstr(extensions, name); }

class HeadlessContext final : public GlContext {
 public:
  // All contexts on a device share its display, so none may terminate it.
  HeadlessContext(const Egl& egl, EGLDeviceEXT device)
      : egl_(egl), display_(egl.GetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr)) {}

  ~HeadlessContext() override {
    if (context_ && is_current()) egl_.MakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (context_) egl_.DestroyContext(display_, context_);
    if (surface_) egl_.DestroySurface(display_, surface_);
  }

  bool open(bool debug) {
    if (!egl_.Initialize(display_, nullptr, nullptr)) return false;
    constexpr std::array<EGLint, 5> needs{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT,
                                          EGL_NONE};
    EGLConfig config = nullptr;
    EGLint configs = 0;
    if (!egl_.ChooseConfig(display_, needs.data(), &config, 1, &configs) || configs == 0) return false;

    std::vector<EGLint> settings{EGL_CONTEXT_MAJOR_VERSION, 3};
    if (debug) settings.insert(settings.end(), {EGL_CONTEXT_FLAGS_KHR, EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR});
    if (mentions(egl_.QueryString(display_, EGL_EXTENSIONS), "EGL_EXT_create_context_robustness")) {
      settings.insert(settings.end(),
                      {EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT, EGL_TRUE,
                       EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT, EGL_LOSE_CONTEXT_ON_RESET_EXT});
    }
    settings.push_back(EGL_NONE);
    context_ = egl_.CreateContext(display_, config, EGL_NO_CONTEXT, settings.data());
    // Nothing is drawn to it, but NVIDIA's readbacks come back empty from a context that has no surface.
    constexpr std::array<EGLint, 5> one_pixel{EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
    surface_ = egl_.CreatePbufferSurface(display_, config, one_pixel.data());
    return context_ && surface_ && egl_.MakeCurrent(display_, surface_, surface_, context_);
  }

  void make_current() override {
    if (!is_current()) egl_.MakeCurrent(display_, surface_, surface_, context_);
  }
  void* find(const char* name) override { return egl_.address(name); }
  void swap() override {}

 private:
  bool is_current() const { return egl_.GetCurrentContext() == context_; }

  const Egl& egl_;
  EGLDisplay display_;
  EGLContext context_ = EGL_NO_CONTEXT;
  EGLSurface surface_ = EGL_NO_SURFACE;
};

}  // namespace

Result<std::vector<std::unique_ptr<GlContext>>> open_headless_contexts(size_t most, bool debug) {
  static const Egl egl;
  if (!egl.find) return fail_system("no-device", "the EGL library was not found; install libegl1");
  std::vector<EGLDeviceEXT> devices(32);
  EGLint count = 0;
  if (egl.QueryDevicesEXT) egl.QueryDevicesEXT(static_cast<EGLint>(devices.size()), devices.data(), &count);
  devices.resize(count);
  std::ranges::stable_partition(devices, [](EGLDeviceEXT device) {
    return !mentions(egl.QueryDeviceStringEXT(device, EGL_EXTENSIONS), "EGL_MESA_device_software");
  });

  std::vector<std::unique_ptr<GlContext>> contexts;
  for (size_t i = 0; i < devices.size() && contexts.size() < most; ++i) {
    auto context = std::make_unique<HeadlessContext>(egl, devices[i]);
    if (context->open(debug)) contexts.push_back(std::move(context));
  }
  if (!contexts.empty()) return contexts;
  return fail_system("no-device", "no OpenGL ES 3.0 driver was found; install your GPU's, or libgl1-mesa-dri");
}

}  // namespace limn::rhi::gles
