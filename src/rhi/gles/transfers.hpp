#pragma once

#include <vector>

#include "base/function_ref.hpp"
#include "rhi/gles/objects.hpp"

namespace limn::rhi::gles {

/// A `BufferSide` and a `TextureSide` that can be kept.
struct BufferPlace {
  const GlBuffer* buffer = nullptr;
  uint64_t offset = 0;
  uint32_t row_bytes = 0;
};

struct TexturePlace {
  Image image;
  uint32_t x = 0;
  uint32_t y = 0;

  Image layer(uint32_t index) const { return {image.texture, image.mip, image.layer + index}; }
};

/// Runs copies on GL. What goes to a readback buffer waits in a GL buffer of its own until its submission has finished.
class Transfers {
 public:
  Transfers(const Functions& gl, Framebuffers& framebuffers) : gl_(gl), framebuffers_(framebuffers) {}

  /// Gives GL some of what the CPU wrote to the uniform arena.
  void publish(const GlBuffer& arena, uint64_t offset, uint64_t size) const;
  void clear(BufferPlace target, uint64_t size);
  void copy(BufferPlace source, BufferPlace target, uint64_t size);
  void copy(BufferPlace source, TexturePlace target, Extent size);
  void copy(TexturePlace source, BufferPlace target, Extent size);
  void copy(TexturePlace source, TexturePlace target, Extent size);

  /// Says which submission the downloads since the last call belong to. With none they are dropped.
  void end_submission(std::optional<Serial> serial);
  /// Fills the readback buffers of the submissions up to this one.
  Result<> deliver(Serial completed);

 private:
  /// Either plain bytes, or rows of wide pixels.
  struct Download {
    BufferPlace target;
    uint64_t bytes = 0;
    TextureFormat format = TextureFormat::rgba8unorm;
    uint32_t width = 0;
    GLuint name = 0;
    Serial serial = 0;
  };

  /// Leaves the download's buffer bound as `GL_COPY_WRITE_BUFFER`.
  void open(Download& download) const;
  bool finish(const Download& download);
  /// Binds what a write to `target` should go to as `GL_COPY_WRITE_BUFFER`, and gives the offset there.
  uint64_t aim_at(BufferPlace target, uint64_t size);
  /// Waits for the GPU, unless it has finished with the buffer. False if the driver cannot give the bytes.
  bool read(GLuint buffer, uint64_t offset, uint64_t size, FunctionRef<void(const std::byte*)> use) const;
  void upload(const std::byte* pixels, uint32_t row_bytes, TexturePlace target, Extent size) const;
  void upload_swapped(const std::byte* pixels, uint32_t row_bytes, TexturePlace target, Extent size);

  const Functions& gl_;
  Framebuffers& framebuffers_;
  std::vector<Download> downloads_;  ///< In order.
  std::vector<std::byte> scratch_;
};

}  // namespace limn::rhi::gles
