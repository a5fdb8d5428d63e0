#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "contender.hpp"

namespace limn::bench {
namespace {

constexpr const char* triangle = R"(#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); })";

constexpr const char* preamble = R"(#version 300 es
precision highp float;
precision highp int;
#define HW_PERFORMANCE 1
uniform vec3 iResolution;
uniform float iTime, iTimeDelta, iFrameRate;
uniform int iFrame;
uniform vec4 iMouse;
out vec4 runner_color;
void mainImage(out vec4 color, in vec2 place);
void main() {
  vec4 color = vec4(0);
  mainImage(color, gl_FragCoord.xy);
  runner_color = vec4(color.rgb, 1);
}
)";

constexpr float frame_rate = 60;

bool make_current(EGLDisplay display) {
  constexpr std::array needs{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_NONE};
  constexpr std::array version{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
  constexpr std::array one_pixel{EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint found = 0;
  if (!eglInitialize(display, nullptr, nullptr) || !eglChooseConfig(display, needs.data(), &config, 1, &found)) {
    return false;
  }
  EGLSurface surface = eglCreatePbufferSurface(display, config, one_pixel.data());
  return eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, EGL_NO_CONTEXT, version.data())) &&
         eglGetCurrentContext() != EGL_NO_CONTEXT;
}

/// What `open_gl` made. Limn's GLES backend has a context of its own, which takes this one's place.
struct {
  EGLDisplay display = EGL_NO_DISPLAY;
  EGLContext context = EGL_NO_CONTEXT;
} opened;

void use_gl() {
  if (eglGetCurrentContext() != opened.context)
    eglMakeCurrent(opened.display, EGL_NO_SURFACE, EGL_NO_SURFACE, opened.context);
}

class PlainGl final : public Contender {
 public:
  explicit PlainGl(rhi::Extent size)
      : width_(static_cast<GLsizei>(size.width)), height_(static_cast<GLsizei>(size.height)) {
    glGenRenderbuffers(1, &pixels_);
    glBindRenderbuffer(GL_RENDERBUFFER, pixels_);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width_, height_);
    glGenFramebuffers(1, &framebuffer_);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, pixels_);
    glViewport(0, 0, width_, height_);
  }

  ~PlainGl() override {
    use_gl();
    glDeleteFramebuffers(1, &framebuffer_);
    glDeleteRenderbuffers(1, &pixels_);
    glDeleteProgram(program_);
  }

  Result<> link(const std::string& code) {
    LIMN_TRY(attach(GL_VERTEX_SHADER, triangle));
    LIMN_TRY(attach(GL_FRAGMENT_SHADER, (preamble + code + "\n").c_str()));
    glLinkProgram(program_);
    glUseProgram(program_);
    glUniform3f(place_of("iResolution"), static_cast<float>(width_), static_cast<float>(height_), 1);
    glUniform1f(place_of("iTimeDelta"), 1 / frame_rate);
    glUniform1f(place_of("iFrameRate"), frame_rate);
    return check();
  }

  Result<> draw() override {
    use_gl();
    glUniform1f(place_of("iTime"), static_cast<float>(frame_) / frame_rate);
    glUniform1i(place_of("iFrame"), frame_++);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glFinish();
    return check();
  }

  Result<std::vector<uint8_t>> picture() override {
    use_gl();
    const size_t row = size_t{4} * width_;
    std::vector<uint8_t> bytes(row * height_);
    glReadPixels(0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
    for (GLsizei y = 0; y < height_ / 2; ++y) {
      uint8_t* const low = &bytes[row * y];
      std::swap_ranges(low, low + row, &bytes[row * (height_ - 1 - y)]);
    }
    return check().map([&] { return std::move(bytes); });
  }

 private:
  static Result<> check() {
    const GLenum error = glGetError();
    return error == GL_NO_ERROR ? Result<>() : fail_system("gl-error", "OpenGL's error {:#x}", error);
  }

  Result<> attach(GLenum stage, const char* source) const {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program_, shader);
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    std::array<char, 1024> log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glDeleteShader(shader);
    return compiled ? Result<>() : fail("gl-rejects", "OpenGL rejects it: {}", log.data());
  }

  GLint place_of(const char* uniform) const { return glGetUniformLocation(program_, uniform); }

  GLsizei width_;
  GLsizei height_;
  GLuint program_ = glCreateProgram();
  GLuint pixels_ = 0;
  GLuint framebuffer_ = 0;
  GLint frame_ = 0;
};

}  // namespace

Result<std::string> open_gl() {
  // EGL lists software last.
  const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  std::array<EGLDeviceEXT, 16> devices{};
  EGLint count = 0;
  if (list) list(devices.size(), devices.data(), &count);
  for (EGLDeviceEXT device : std::span(devices.data(), count)) {
    if (make_current(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr))) {
      opened = {eglGetCurrentDisplay(), eglGetCurrentContext()};
      return reinterpret_cast<const char*>(glGetString(GL_RENDERER));
    }
  }
  return fail_system("no-device", "EGL has no device with OpenGL ES 3");
}

Made make_plain_gl(const Toy& toy) {
  const auto file = nlohmann::json::parse(toy.json);
  const nlohmann::json& passes = file.at("Shader").at("renderpass");
  if (passes.size() != 1 || !passes[0].at("inputs").empty()) return fail("bad-call", "it has buffers or channels");
  use_gl();
  auto made = std::make_unique<PlainGl>(toy.size);
  LIMN_TRY(made->link(passes[0].at("code")));
  LIMN_TRY(made->draw());
  return made;
}

}  // namespace limn::bench
