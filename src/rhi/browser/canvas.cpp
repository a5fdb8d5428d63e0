#include "rhi/browser/canvas.hpp"

#include <string_view>

#include "base/fail.hpp"
#include "base/parts.hpp"
#include "rhi/browser/imports.hpp"
#include "rhi/gles/egl.hpp"
#include "rhi/gles/functions.hpp"

// NOLINTBEGIN(readability-identifier-naming): Emscripten has these, and no header of OpenGL ES 3.0 does.
extern "C" void glGetBufferSubData(GLenum target, GLintptr offset, GLsizeiptr size, void* data);
extern "C" void emscripten_glClipControlEXT(GLenum origin, GLenum depth);
// NOLINTEND(readability-identifier-naming)

namespace limn::rhi::browser {
namespace {

/// The functions whose meaning in OpenGL ES has to be made from what WebGL2 has.
namespace mended {

std::vector<std::byte> mapped;

void* map_buffer_range(GLenum target, GLintptr offset, GLsizeiptr size, GLbitfield /*access*/) {
  mapped.resize(size);
  glGetBufferSubData(target, offset, size, mapped.data());
  return mapped.data();
}

GLboolean unmap_buffer(GLenum /*target*/) {
  mapped = {};
  return GL_TRUE;
}

/// A page cannot wait for a fence, and has no need to: reading a buffer waits by itself, and all else is copied.
GLenum client_wait_sync(GLsync sync, GLbitfield flags, GLuint64 timeout) {
  return timeout == 0 ? glClientWaitSync(sync, flags, 0) : GL_CONDITION_SATISFIED;
}

/// Asking stalls the page until the GPU's process has caught up. A lack of memory comes as a lost context.
GLenum no_error() { return GL_NO_ERROR; }

/// The browser flushes once the frame's callback has returned.
void flush() {}

}  // namespace mended

class WebGlContext final : public GlContext {
 public:
  WebGlContext(uint32_t number, bool debug) : number_(number), debug_(debug) {}

  void make_current() override {}
  void swap() override {}
  bool lost() const override { return limn_gl_lost(number_); }

  void* find(const char* name) override {
    const std::string_view wanted = std::string_view(name).substr(2);
    const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
    if (wanted == "MapBufferRange") return address(mended::map_buffer_range);
    if (wanted == "UnmapBuffer") return address(mended::unmap_buffer);
    if (wanted == "ClientWaitSync") return address(mended::client_wait_sync);
    if (wanted == "Flush") return address(mended::flush);
    if (wanted == "GetError" && !debug_) return address(mended::no_error);
    if (wanted == "ClipControlEXT") return address(emscripten_glClipControlEXT);
#define LIMN_GL_OFFER(function) \
  if (wanted == #function) return address(gl##function);
    LIMN_WEBGL_FUNCTIONS(LIMN_GL_OFFER)
#undef LIMN_GL_OFFER
    return nullptr;
  }

 private:
  uint32_t number_;
  bool debug_;
};

}  // namespace

Extent Canvas::size() { return {limn_canvas_width(), limn_canvas_height()}; }

Result<uint64_t> Canvas::create_vulkan_surface(void* /*instance*/) {
  return fail_system("no-device", "a browser has no Vulkan");
}

Result<std::unique_ptr<GlContext>> Canvas::create_gl_context(bool debug) {
  const uint32_t number = parts.gles ? limn_gl_open() : 0;
  if (number == 0) return fail_system("no-device", "the canvas gives no WebGL2 context");
  return std::make_unique<WebGlContext>(number, debug);
}

}  // namespace limn::rhi::browser

namespace limn::rhi::gles {

Result<std::vector<std::unique_ptr<GlContext>>> open_headless_contexts(size_t /*most*/, bool debug) {
  std::vector<std::unique_ptr<GlContext>> contexts;
  LIMN_LET(contexts.emplace_back(), browser::Canvas(false).create_gl_context(debug));
  return contexts;
}

}  // namespace limn::rhi::gles
