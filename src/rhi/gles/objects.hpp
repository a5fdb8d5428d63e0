#pragma once

#include <memory>
#include <span>
#include <vector>

#include "rhi/backend.hpp"
#include "rhi/gles/framebuffers.hpp"

namespace limn::rhi::gles {

/// WebGL2 cannot map memory, so what the CPU sees is ordinary memory, which is copied when commands run. A readback
/// buffer and the upload ring have nothing else.
struct GlBuffer final : BufferObject {
  explicit GlBuffer(const Context& owner) : context(owner) {}
  ~GlBuffer() override;

  const Context& context;
  GLuint name = 0;
};

/// One with several samples is a renderbuffer.
struct GlTexture final : TextureObject {
  GlTexture(const Context& owner, Framebuffers& users) : context(owner), framebuffers(users) {}
  ~GlTexture() override;

  bool is_layered() const { return target == GL_TEXTURE_2D_ARRAY || target == GL_TEXTURE_3D; }
  /// What 2D functions call that layer of a texture that is not layered.
  GLenum face(uint32_t layer) const {
    return target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + layer : target;
  }

  const Context& context;
  Framebuffers& framebuffers;
  GLenum target = GL_TEXTURE_2D;
  GLuint name = 0;
  /// The first mip level that shaders see, and how many. GL has no views, so binding one changes its texture.
  mutable std::pair<uint32_t, uint32_t> shown;
};

struct GlView final : ViewObject {
  explicit GlView(const TextureObject& viewed) : texture(static_cast<const GlTexture&>(viewed)) {}

  Image image() const { return {&texture, desc.first_mip, desc.first_layer}; }
  std::pair<uint32_t, uint32_t> levels() const { return {desc.first_mip, desc.mips}; }

  const GlTexture& texture;
};

struct GlSampler final : SamplerObject {
  explicit GlSampler(const Context& owner) : context(owner) {}
  ~GlSampler() override;

  const Context& context;
  GLuint name = 0;
};

/// No layout that the validator passes has more dynamic offsets.
inline constexpr uint32_t max_dynamic_offsets = 8;
using DynamicOffsets = std::array<uint32_t, max_dynamic_offsets>;

struct GlBinding {
  const GlBuffer* buffer = nullptr;
  uint64_t offset = 0;
  uint64_t size = 0;
  std::optional<uint32_t> dynamic;  ///< Which of the dynamic offsets is added.
  const GlView* view = nullptr;
  GLuint sampler = 0;

  uint64_t offset_with(const uint32_t* offsets) const { return offset + (dynamic ? offsets[*dynamic] : 0); }
};

struct GlBindGroup final : BindGroupObject {
  std::vector<GlBinding> bindings;
  std::vector<GlBinding> in_arena;  ///< Those whose bytes the CPU writes.
};

Result<Owned<BufferObject>> make_buffer(const Context& context, const BufferDesc& desc, Memory memory);
Result<Owned<TextureObject>> make_texture(const Context& context, Framebuffers& framebuffers, const TextureDesc& desc);
Result<Owned<SamplerObject>> make_sampler(const Context& context, const SamplerDesc& desc);
Result<Owned<BindGroupObject>> make_bind_group(std::string_view label, const BindLayoutObject& layout,
                                               std::span<const BoundResource> resources);

}  // namespace limn::rhi::gles
