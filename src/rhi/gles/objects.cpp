#include "rhi/gles/objects.hpp"

#include <algorithm>
#include <cstdlib>

#include "rhi/gles/formats.hpp"

namespace limn::rhi::gles {

GlBuffer::~GlBuffer() {
  std::free(bytes);
  if (context.enter()) context.gl.DeleteBuffers(1, &name);
}

GlTexture::~GlTexture() {
  if (!context.enter()) return;
  framebuffers.forget(*this);
  (target == GL_RENDERBUFFER ? context.gl.DeleteRenderbuffers : context.gl.DeleteTextures)(1, &name);
}

GlSampler::~GlSampler() {
  if (context.enter()) context.gl.DeleteSamplers(1, &name);
}

Result<Owned<BufferObject>> make_buffer(const Context& context, const BufferDesc& desc, Memory memory) {
  LIMN_TRY(context.enter());
  auto buffer = std::make_shared<GlBuffer>(context);
  if (memory != Memory::device) {
    buffer->bytes = static_cast<std::byte*>(std::calloc(desc.size, 1));
    if (!buffer->bytes) return fail_system("out-of-memory", "cannot create '{}': out of memory", desc.label);
    if (!has_any(desc.usage, Usage::uniform)) return buffer;
  }
  const Functions& gl = context.gl;
  // In WebGL2 a buffer's first binding settles whether it holds indices.
  const GLenum target = has_any(desc.usage, Usage::index) ? GL_ELEMENT_ARRAY_BUFFER : GL_COPY_WRITE_BUFFER;
  gl.GenBuffers(1, &buffer->name);
  gl.BindBuffer(target, buffer->name);
  gl.BufferData(target, desc.size, nullptr, has_any(desc.usage, Usage::uniform) ? GL_DYNAMIC_DRAW : GL_STATIC_DRAW);
  LIMN_TRY(context.check("create", desc.label));
  return buffer;
}

Result<Owned<TextureObject>> make_texture(const Context& context, Framebuffers& framebuffers, const TextureDesc& desc) {
  LIMN_TRY(context.enter());
  const Functions& gl = context.gl;
  auto texture = std::make_shared<GlTexture>(context, framebuffers);
  const auto [width, height, layers] = desc.size;
  const GLenum storage = native(desc.format).storage;
  if (desc.samples > 1) {
    texture->target = GL_RENDERBUFFER;
    gl.GenRenderbuffers(1, &texture->name);
    gl.BindRenderbuffer(GL_RENDERBUFFER, texture->name);
    gl.RenderbufferStorageMultisample(GL_RENDERBUFFER, desc.samples, storage, width, height);
  } else {
    constexpr std::array<GLenum, 4> targets{GL_TEXTURE_2D, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_CUBE_MAP, GL_TEXTURE_3D};
    const GLenum target = texture->target = targets[static_cast<size_t>(desc.dimension)];
    texture->shown = {0, desc.mips};
    gl.GenTextures(1, &texture->name);
    gl.BindTexture(target, texture->name);
    if (texture->is_layered()) {
      gl.TexStorage3D(target, desc.mips, storage, width, height, layers);
    } else {
      gl.TexStorage2D(target, desc.mips, storage, width, height);
    }
    // These serve reads with no sampler, which give black if the format cannot take the texture's own filter.
    gl.TexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    gl.TexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  }
  LIMN_TRY(context.check("create", desc.label));
  return texture;
}

Result<Owned<SamplerObject>> make_sampler(const Context& context, const SamplerDesc& desc) {
  LIMN_TRY(context.enter());
  auto sampler = std::make_shared<GlSampler>(context);
  context.gl.GenSamplers(1, &sampler->name);
  const auto set = [&](GLenum parameter, GLint value) {
    context.gl.SamplerParameteri(sampler->name, parameter, value);
  };
  // By `Filter`: within a level, and then between levels.
  constexpr std::array<GLint, 2> flat{GL_LINEAR, GL_NEAREST};
  constexpr std::array<std::array<GLint, 2>, 2> with_mips{
      {{GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR_MIPMAP_NEAREST}, {GL_NEAREST_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_NEAREST}}};
  const auto minify = static_cast<size_t>(*desc.minify);
  set(GL_TEXTURE_MIN_FILTER, desc.mips ? with_mips[minify][static_cast<size_t>(*desc.between_mips)] : flat[minify]);
  set(GL_TEXTURE_MAG_FILTER, flat[static_cast<size_t>(desc.filter)]);
  constexpr std::array<GLint, 3> wraps{GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT};
  for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R}) {
    set(axis, wraps[static_cast<size_t>(axis == GL_TEXTURE_WRAP_T ? *desc.wrap_v : desc.wrap)]);
  }
  if (desc.compare != Compare::never) {
    set(GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    set(GL_TEXTURE_COMPARE_FUNC, native(desc.compare));
  }
  if (context.extensions.anisotropy) set(GL_TEXTURE_MAX_ANISOTROPY_EXT, desc.anisotropy);
  LIMN_TRY(context.check("create a sampler"));
  return sampler;
}

Result<Owned<BindGroupObject>> make_bind_group(std::string_view label, const BindLayoutObject& layout,
                                               std::span<const BoundResource> resources) {
  auto group = std::make_shared<GlBindGroup>();
  uint32_t dynamic = 0;
  for (size_t i = 0; i < resources.size(); ++i) {
    const BoundResource& resource = resources[i];
    const GlBinding binding{.buffer = static_cast<const GlBuffer*>(resource.buffer),
                            .offset = resource.offset,
                            .size = resource.size,
                            .dynamic = layout.entries[i].dynamic ? std::optional(dynamic++) : std::nullopt,
                            .view = static_cast<const GlView*>(resource.view),
                            .sampler = resource.sampler ? static_cast<const GlSampler*>(resource.sampler)->name : 0};
    const auto clashes = [view = binding.view](const GlBinding& other) {
      return other.view && &other.view->texture == &view->texture && other.view->levels() != view->levels();
    };
    if (binding.view && std::ranges::any_of(group->bindings, clashes)) {
      return fail("binding-mismatch", "'{}' shows two ranges of the mip levels of '{}'; OpenGL ES can show only one",
                  label, binding.view->label);
    }
    group->bindings.push_back(binding);
    if (binding.buffer && binding.buffer->memory == Memory::upload) group->in_arena.push_back(binding);
  }
  return group;
}

}  // namespace limn::rhi::gles
