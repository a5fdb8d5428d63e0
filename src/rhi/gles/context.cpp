#include "rhi/gles/context.hpp"

#include <algorithm>

#include "base/parts.hpp"

namespace limn::rhi::gles {
namespace {

std::string text(const Functions& gl, GLenum name) {
  const GLubyte* value = gl.GetString(name);
  return value ? reinterpret_cast<const char*>(value) : "";
}

}  // namespace

Result<std::unique_ptr<Context>> Context::create(std::unique_ptr<GlContext> native, const DeviceDesc& desc) {
  auto context = std::make_unique<Context>();
  context->native = std::move(native);
  LIMN_TRY(context->enter());
  LIMN_TRY(context->load());
  context->describe();
  if (!context->has("GL_EXT_color_buffer_float")) {
    return fail_system("no-device", "{} cannot draw into floats: it lacks EXT_color_buffer_float",
                       context->adapter.name);
  }
  // Not every browser has these two, and the backend takes other paths without them.
  const bool optional = desc.profile != Profile::webgl2;
  context->extensions = {.anisotropy = context->has("GL_EXT_texture_filter_anisotropic"),
                         .clip_control = optional && context->has("GL_EXT_clip_control"),
                         .parallel_compile = optional && context->has("GL_KHR_parallel_shader_compile")};
  if (desc.validate && !in_browser) LIMN_TRY(context->listen(desc));
  context->set_conventions();
  LIMN_TRY(context->check("set up OpenGL ES"));
  return context;
}

Result<> Context::enter() const {
  if (std::this_thread::get_id() != thread_) {
    return fail("wrong-thread", "an OpenGL ES device can only be used by the thread that made it");
  }
  if (native->lost()) return fail_system("device-lost", "the device was lost");
  native->make_current();
  return {};
}

Result<> Context::check(std::string_view doing, std::string_view label) const {
  const GLenum error = native->lost() ? GL_CONTEXT_LOST_KHR : gl.GetError();
  if (error == GL_NO_ERROR) return {};
  const std::string what = label.empty() ? std::string(doing) : fmt::format("{} '{}'", doing, label);
  switch (error) {
    case GL_OUT_OF_MEMORY: return fail_system("out-of-memory", "cannot {}: out of memory", what);
    case GL_CONTEXT_LOST_KHR: return fail_system("device-lost", "cannot {}: the device was lost", what);
    default: return fail_system("device-failed", "cannot {}: OpenGL ES gave error {:#x}", what, error);
  }
}

GLint64 Context::number(GLenum name) const {
  GLint64 value = 0;
  gl.GetInteger64v(name, &value);
  return value;
}

Result<> Context::load() {
  const char* missing = nullptr;
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(native->find(name));
    if (!function) missing = name;
  };
#define LIMN_GL_FIND(name, ...) find(gl.name, "gl" #name);
  LIMN_GL_FUNCTIONS(LIMN_GL_FIND)
  if (!missing) offered_ = fmt::format(" {} ", text(gl, GL_EXTENSIONS));
  if (has("GL_EXT_disjoint_timer_query")) {
    LIMN_GL_TIMER_FUNCTIONS(LIMN_GL_FIND)
  }
#undef LIMN_GL_FIND
  if (missing) return fail_system("no-device", "the OpenGL ES driver has no {}", missing);
  return {};
}

bool Context::has(std::string_view extension) const {
  return offered_.find(fmt::format(" {} ", extension)) != std::string::npos;
}

void Context::describe() {
  adapter = {.name = text(gl, GL_RENDERER), .driver = text(gl, GL_VERSION), .backend = BackendKind::gles};
  if (adapter.name.starts_with("llvmpipe") || adapter.name.starts_with("softpipe"))
    adapter.kind = AdapterKind::software;

  const auto least = [&](uint32_t most, std::initializer_list<GLenum> names) {
    for (const GLenum name : names) most = static_cast<uint32_t>(std::min<GLint64>(most, number(name)));
    return most;
  };
  constexpr uint32_t longest = 1U << (max_mips - 1);
  // GL has no limit on buffers to ask for, so WebGPU's stands.
  Limits& limits = adapter.limits;
  limits.texture_size = least(longest, {GL_MAX_TEXTURE_SIZE, GL_MAX_CUBE_MAP_TEXTURE_SIZE, GL_MAX_RENDERBUFFER_SIZE});
  limits.texture_size_3d = least(longest, {GL_MAX_3D_TEXTURE_SIZE});
  limits.texture_layers = least(longest, {GL_MAX_ARRAY_TEXTURE_LAYERS});
  limits.storage_binding_bytes = 0;
  limits.uniform_alignment = std::max(static_cast<uint32_t>(number(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT)), 16U);
  limits.uniform_binding_bytes = least(max_uniform_binding_bytes, {GL_MAX_UNIFORM_BLOCK_SIZE});
  limits.color_targets = least(max_color_targets, {GL_MAX_DRAW_BUFFERS, GL_MAX_COLOR_ATTACHMENTS});

  const Limits usual;
  Capabilities& can = adapter.capabilities;
  can.set(Capability::float32_filterable, has("GL_OES_texture_float_linear"));
  can.set(Capability::float32_blendable, has("GL_EXT_float_blend"));
  GLint clock_bits = 0;
  if (gl.GetQueryivEXT) gl.GetQueryivEXT(GL_TIMESTAMP_EXT, GL_QUERY_COUNTER_BITS_EXT, &clock_bits);
  can.set(Capability::timestamps, clock_bits != 0);
  can.set(Capability::large_textures, limits.texture_size > usual.texture_size ||
                                          limits.texture_size_3d > usual.texture_size_3d ||
                                          limits.texture_layers > usual.texture_layers);
  can.set(Capability::tight_alignment, limits.uniform_alignment < usual.uniform_alignment);
}

Result<> Context::listen(const DeviceDesc& desc) {
  if (!has("GL_KHR_debug"))
    return fail_system("no-validation-layer", "{} cannot validate: it lacks KHR_debug", adapter.name);
  on_message_ = desc.on_message;
  const GLDEBUGPROCKHR hear = [](GLenum source, GLenum type, GLuint, GLenum, GLsizei, const GLchar* message,
                                 const void* self) {
    const auto& on_message = static_cast<const Context*>(self)->on_message_;
    // A bad shader and a lack of memory come back as results, and the rest is chatter about speed.
    const bool misuse = type == GL_DEBUG_TYPE_ERROR_KHR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR_KHR;
    if (!on_message || !misuse || source != GL_DEBUG_SOURCE_API_KHR) return;
    if (!std::string_view(message).starts_with("GL_OUT_OF_MEMORY")) on_message(message);
  };
  reinterpret_cast<PFNGLDEBUGMESSAGECALLBACKKHRPROC>(native->find("glDebugMessageCallbackKHR"))(hear, this);
  gl.Enable(GL_DEBUG_OUTPUT_KHR);
  gl.Enable(GL_DEBUG_OUTPUT_SYNCHRONOUS_KHR);
  return {};
}

void Context::set_conventions() const {
  gl.FrontFace(GL_CW);  // Vertex shaders negate y, so that the first row of a texture is its top.
  gl.Disable(GL_DITHER);
  if (!in_browser) gl.Enable(GL_PRIMITIVE_RESTART_FIXED_INDEX);  // WebGL2 always has it.
  gl.PixelStorei(GL_PACK_ALIGNMENT, 1);
  gl.PixelStorei(GL_UNPACK_ALIGNMENT, 1);
  if (extensions.clip_control) {
    reinterpret_cast<PFNGLCLIPCONTROLEXTPROC>(native->find("glClipControlEXT"))(GL_LOWER_LEFT_EXT, GL_ZERO_TO_ONE_EXT);
  }
}

}  // namespace limn::rhi::gles
