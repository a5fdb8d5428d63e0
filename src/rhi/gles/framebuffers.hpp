#pragma once

#include <array>
#include <vector>

#include "rhi/gles/context.hpp"

namespace limn::rhi::gles {

struct GlTexture;

/// One layer of one mip level.
struct Image {
  const GlTexture* texture = nullptr;
  uint32_t mip = 0;
  uint32_t layer = 0;

  bool operator==(const Image&) const = default;
};

struct Attachments {
  std::array<Image, max_color_targets> colors;
  Image depth;

  bool operator==(const Attachments&) const = default;
};

/// Keeps a framebuffer for each set of attachments that has been used, since drivers check one anew after any change.
class Framebuffers {
 public:
  /// With room for the surface textures that are still in use when the GPU first falls behind.
  explicit Framebuffers(const Functions& gl) : gl_(gl) { entries_.reserve(64); }

  /// `target` is `GL_DRAW_FRAMEBUFFER` or `GL_READ_FRAMEBUFFER`.
  void bind(GLenum target, const Attachments& attachments);
  void bind(GLenum target, const Image& image);
  /// A framebuffer would keep a deleted texture's memory.
  void forget(const GlTexture& texture);

 private:
  struct Entry {
    Attachments attachments;
    GLuint name = 0;
  };

  void attach(GLenum target, GLenum point, const Image& image) const;

  const Functions& gl_;
  std::vector<Entry> entries_;
};

}  // namespace limn::rhi::gles
