#include "rhi/gles/transfers.hpp"

#include <algorithm>
#include <cstring>

#include "rhi/gles/formats.hpp"

namespace limn::rhi::gles {

void Transfers::publish(const GlBuffer& arena, uint64_t offset, uint64_t size) const {
  gl_.BindBuffer(GL_COPY_WRITE_BUFFER, arena.name);
  gl_.BufferSubData(GL_COPY_WRITE_BUFFER, offset, size, arena.bytes + offset);
}

void Transfers::open(Download& download) const {
  gl_.GenBuffers(1, &download.name);
  gl_.BindBuffer(GL_COPY_WRITE_BUFFER, download.name);
  gl_.BufferData(GL_COPY_WRITE_BUFFER, download.bytes, nullptr, GL_STREAM_READ);
}

uint64_t Transfers::aim_at(BufferPlace target, uint64_t size) {
  if (target.buffer->memory == Memory::readback) {
    open(downloads_.emplace_back(Download{target, size}));
    return 0;
  }
  gl_.BindBuffer(GL_COPY_WRITE_BUFFER, target.buffer->name);
  return target.offset;
}

void Transfers::clear(BufferPlace target, uint64_t size) {
  scratch_.assign(std::min<uint64_t>(size, 1 << 20), std::byte());
  const uint64_t start = aim_at(target, size);
  for (uint64_t done = 0; done < size; done += scratch_.size()) {
    gl_.BufferSubData(GL_COPY_WRITE_BUFFER, start + done, std::min<uint64_t>(size - done, scratch_.size()),
                      scratch_.data());
  }
}

void Transfers::copy(BufferPlace source, BufferPlace target, uint64_t size) {
  const uint64_t start = aim_at(target, size);
  if (const std::byte* bytes = source.buffer->bytes) {
    return gl_.BufferSubData(GL_COPY_WRITE_BUFFER, start, size, bytes + source.offset);
  }
  gl_.BindBuffer(GL_COPY_READ_BUFFER, source.buffer->name);
  gl_.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, source.offset, start, size);
}

void Transfers::upload(const std::byte* pixels, uint32_t row_bytes, TexturePlace target, Extent size) const {
  const auto& [texture, mip, layer] = target.image;
  const auto [channels, type] = native(texture->desc.format).upload;
  gl_.BindTexture(texture->target, texture->name);
  gl_.PixelStorei(GL_UNPACK_ROW_LENGTH, row_bytes / format_info(texture->desc.format).bytes);
  if (texture->is_layered()) {
    return gl_.TexSubImage3D(texture->target, mip, target.x, target.y, layer, size.width, size.height, size.layers,
                             channels, type, pixels);
  }
  for (uint32_t i = 0; i < size.layers; ++i) {
    const void* face = as_pointer(reinterpret_cast<uintptr_t>(pixels) + uint64_t{i} * size.height * row_bytes);
    gl_.TexSubImage2D(texture->face(layer + i), mip, target.x, target.y, size.width, size.height, channels, type, face);
  }
}

void Transfers::upload_swapped(const std::byte* pixels, uint32_t row_bytes, TexturePlace target, Extent size) {
  const size_t rows = size_t{size.height} * size.layers;
  const uint32_t tight = 4 * size.width;
  scratch_.resize(rows * tight);
  for (size_t row = 0; row < rows; ++row) std::memcpy(&scratch_[row * tight], pixels + row * row_bytes, tight);
  swap_red_and_blue(scratch_.data(), rows * size.width);
  upload(scratch_.data(), tight, target, size);
}

void Transfers::copy(BufferPlace source, TexturePlace target, Extent size) {
  const auto& [buffer, offset, row_bytes] = source;
  if (is_bgra(target.image.texture->desc.format)) {
    const auto swap = [&](const std::byte* pixels) { upload_swapped(pixels, source.row_bytes, target, size); };
    if (buffer->bytes) return swap(buffer->bytes + offset);
    read(buffer->name, offset, buffer->size - offset, swap);
  } else if (buffer->bytes) {
    upload(buffer->bytes + offset, row_bytes, target, size);
  } else {
    gl_.BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer->name);
    upload(static_cast<const std::byte*>(as_pointer(offset)), row_bytes, target, size);
    gl_.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  }
}

void Transfers::copy(TexturePlace source, BufferPlace target, Extent size) {
  const TextureFormat format = source.image.texture->desc.format;
  const auto [layout, pixel_bytes] = wide_pixels(format);
  const uint64_t layer_bytes = uint64_t{size.width} * size.height * pixel_bytes;
  Download download{target, layer_bytes * size.layers, format, size.width};
  open(download);
  gl_.BindBuffer(GL_PIXEL_PACK_BUFFER, download.name);
  for (uint32_t i = 0; i < size.layers; ++i) {
    framebuffers_.bind(GL_READ_FRAMEBUFFER, source.layer(i));
    gl_.ReadPixels(source.x, source.y, size.width, size.height, layout.channels, layout.type,
                   as_pointer(i * layer_bytes));
  }
  gl_.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  if (target.buffer->memory == Memory::readback) return downloads_.push_back(download);
  // Only the CPU can narrow the pixels, and later commands may need them.
  finish(download);
}

void Transfers::copy(TexturePlace source, TexturePlace target, Extent size) {
  const bool depth = source.image.texture->is_depth();
  if (depth) gl_.DepthMask(GL_TRUE);
  for (uint32_t i = 0; i < size.layers; ++i) {
    framebuffers_.bind(GL_READ_FRAMEBUFFER, source.layer(i));
    framebuffers_.bind(GL_DRAW_FRAMEBUFFER, target.layer(i));
    gl_.BlitFramebuffer(source.x, source.y, source.x + size.width, source.y + size.height, target.x, target.y,
                        target.x + size.width, target.y + size.height,
                        depth ? GL_DEPTH_BUFFER_BIT : GL_COLOR_BUFFER_BIT, GL_NEAREST);
  }
}

// The only use of mapping. WebGL2 has `getBufferSubData` in its place.
bool Transfers::read(GLuint buffer, uint64_t offset, uint64_t size, FunctionRef<void(const std::byte*)> use) const {
  gl_.BindBuffer(GL_COPY_READ_BUFFER, buffer);
  const void* bytes = gl_.MapBufferRange(GL_COPY_READ_BUFFER, offset, size, GL_MAP_READ_BIT);
  if (!bytes) return false;
  use(static_cast<const std::byte*>(bytes));
  return gl_.UnmapBuffer(GL_COPY_READ_BUFFER);
}

bool Transfers::finish(const Download& download) {
  const BufferPlace& target = download.target;
  std::byte* const memory = target.buffer->bytes;
  const bool done = read(download.name, 0, download.bytes, [&](const std::byte* bytes) {
    if (download.width == 0) return static_cast<void>(std::memcpy(memory + target.offset, bytes, download.bytes));
    const uint64_t wide_row = uint64_t{download.width} * wide_pixels(download.format).bytes;
    if (!memory) {
      scratch_.resize(size_t{download.width} * format_info(download.format).bytes);
      gl_.BindBuffer(GL_COPY_WRITE_BUFFER, target.buffer->name);
    }
    for (uint64_t row = 0; row < download.bytes / wide_row; ++row) {
      const uint64_t offset = target.offset + row * target.row_bytes;
      narrow(download.format, bytes + row * wide_row, memory ? memory + offset : scratch_.data(), download.width);
      if (!memory) gl_.BufferSubData(GL_COPY_WRITE_BUFFER, offset, scratch_.size(), scratch_.data());
    }
  });
  gl_.DeleteBuffers(1, &download.name);
  return done;
}

void Transfers::end_submission(std::optional<Serial> serial) {
  const auto fresh = std::ranges::find(downloads_, Serial{0}, &Download::serial);
  for (Download& download : std::span(fresh, downloads_.end())) {
    download.serial = serial.value_or(0);
    if (!serial) gl_.DeleteBuffers(1, &download.name);
  }
  if (!serial) downloads_.erase(fresh, downloads_.end());
}

Result<> Transfers::deliver(Serial completed) {
  bool whole = true;
  auto next = downloads_.begin();
  for (; next != downloads_.end() && next->serial <= completed; ++next) whole &= finish(*next);
  downloads_.erase(downloads_.begin(), next);
  if (whole) return {};
  return fail_system("device-lost", "the driver cannot give back what was read");
}

}  // namespace limn::rhi::gles
