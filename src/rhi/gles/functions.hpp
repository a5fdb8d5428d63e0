#pragma once

#include <GLES3/gl3.h>
// It needs the types of the one above.
#include <GLES2/gl2ext.h>

#include <cstdint>

// clang-format off
#define LIMN_WEBGL_FUNCTIONS(X) \
  X(ActiveTexture) X(AttachShader) X(BindBuffer) X(BindBufferRange) X(BindFramebuffer) X(BindRenderbuffer) \
  X(BindSampler) X(BindTexture) X(BlendFuncSeparate) X(BlitFramebuffer) X(BufferData) X(BufferSubData) \
  X(ClearBufferfv) X(ClearBufferiv) X(ClearBufferuiv) X(ClientWaitSync) X(CompileShader) X(CopyBufferSubData) \
  X(CreateProgram) X(CreateShader) X(CullFace) X(DeleteBuffers) X(DeleteFramebuffers) X(DeleteProgram) \
  X(DeleteRenderbuffers) X(DeleteSamplers) X(DeleteShader) X(DeleteSync) X(DeleteTextures) X(DepthFunc) X(DepthMask) \
  X(Disable) X(DisableVertexAttribArray) X(DrawArraysInstanced) X(DrawBuffers) X(DrawElementsInstanced) X(Enable) \
  X(EnableVertexAttribArray) X(FenceSync) X(Flush) X(FramebufferRenderbuffer) X(FramebufferTexture2D) \
  X(FramebufferTextureLayer) X(FrontFace) X(GenBuffers) X(GenFramebuffers) X(GenRenderbuffers) X(GenSamplers) \
  X(GenTextures) X(GetActiveUniform) X(GetActiveUniformBlockName) X(GetError) X(GetInteger64v) X(GetProgramInfoLog) \
  X(GetProgramiv) X(GetShaderInfoLog) X(GetString) X(GetUniformLocation) X(InvalidateFramebuffer) X(LinkProgram) \
  X(PixelStorei) X(PolygonOffset) X(ColorMask) X(ReadPixels) X(RenderbufferStorageMultisample) \
  X(SamplerParameteri) X(Scissor) X(ShaderSource) X(TexParameteri) X(TexStorage2D) X(TexStorage3D) X(TexSubImage2D) \
  X(TexSubImage3D) X(Uniform1i) X(Uniform1ui) X(UniformBlockBinding) X(UseProgram) \
  X(VertexAttribDivisor) X(VertexAttribIPointer) X(VertexAttribPointer) X(Viewport)
#define LIMN_GL_FUNCTIONS(X) LIMN_WEBGL_FUNCTIONS(X) X(MapBufferRange) X(UnmapBuffer)

// Those of EXT_disjoint_timer_query, which are null without it.
#define LIMN_GL_TIMER_FUNCTIONS(X) \
  X(DeleteQueriesEXT, PFNGLDELETEQUERIESEXTPROC) X(GenQueriesEXT, PFNGLGENQUERIESEXTPROC) \
  X(GetQueryivEXT, PFNGLGETQUERYIVEXTPROC) X(GetQueryObjectui64vEXT, PFNGLGETQUERYOBJECTUI64VEXTPROC) \
  X(QueryCounterEXT, PFNGLQUERYCOUNTEREXTPROC)
// clang-format on

namespace limn::rhi::gles {

/// OpenGL ES 3.0, looked up in a context so that the program links to no GL library.
struct Functions {
#define LIMN_GL_MEMBER(name) decltype(&gl##name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  LIMN_GL_FUNCTIONS(LIMN_GL_MEMBER)
#undef LIMN_GL_MEMBER
#define LIMN_GL_MEMBER(name, Type) Type name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  LIMN_GL_TIMER_FUNCTIONS(LIMN_GL_MEMBER)
#undef LIMN_GL_MEMBER

  void enable(GLenum feature, bool on) const { (on ? Enable : Disable)(feature); }
};

/// GL takes an offset into a bound buffer as a pointer.
inline void* as_pointer(uint64_t offset) {
  return reinterpret_cast<void*>(static_cast<uintptr_t>(offset));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace limn::rhi::gles
