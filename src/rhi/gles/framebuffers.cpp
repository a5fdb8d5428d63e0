#include "rhi/gles/framebuffers.hpp"

#include <algorithm>

#include "rhi/gles/objects.hpp"

namespace limn::rhi::gles {

void Framebuffers::bind(GLenum target, const Attachments& attachments) {
  const auto found = std::ranges::find(entries_, attachments, &Entry::attachments);
  if (found != entries_.end()) return gl_.BindFramebuffer(target, found->name);

  GLuint& name = entries_.emplace_back(Entry{attachments}).name;
  gl_.GenFramebuffers(1, &name);
  gl_.BindFramebuffer(target, name);
  std::array<GLenum, max_color_targets> points{};
  GLsizei count = 0;
  for (; count < std::ssize(points) && attachments.colors[count].texture; ++count) {
    points[count] = GL_COLOR_ATTACHMENT0 + count;
    attach(target, points[count], attachments.colors[count]);
  }
  if (attachments.depth.texture) attach(target, GL_DEPTH_ATTACHMENT, attachments.depth);
  // A new framebuffer draws to its first colour only. One with several is always first bound for drawing.
  if (count > 1) gl_.DrawBuffers(count, points.data());
}

void Framebuffers::bind(GLenum target, const Image& image) {
  Attachments alone;
  (image.texture->is_depth() ? alone.depth : alone.colors[0]) = image;
  bind(target, alone);
}

void Framebuffers::attach(GLenum target, GLenum point, const Image& image) const {
  const auto& [texture, mip, layer] = image;
  if (texture->target == GL_RENDERBUFFER) {
    gl_.FramebufferRenderbuffer(target, point, GL_RENDERBUFFER, texture->name);
  } else if (texture->is_layered()) {
    gl_.FramebufferTextureLayer(target, point, texture->name, mip, layer);
  } else {
    gl_.FramebufferTexture2D(target, point, texture->face(layer), texture->name, mip);
  }
}

void Framebuffers::forget(const GlTexture& texture) {
  std::erase_if(entries_, [&](const Entry& entry) {
    const auto& [colors, depth] = entry.attachments;
    if (depth.texture != &texture && std::ranges::count(colors, &texture, &Image::texture) == 0) return false;
    gl_.DeleteFramebuffers(1, &entry.name);
    return true;
  });
}

}  // namespace limn::rhi::gles
