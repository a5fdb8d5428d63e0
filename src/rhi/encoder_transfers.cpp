#include <bit>
#include <cstring>

#include "rhi/copies.hpp"
#include "rhi/state.hpp"

namespace limn::rhi {
namespace {

/// Larger writes go in pieces, so that no limit on buffers caps an upload.
constexpr uint64_t upload_piece_bytes = 16 << 20;

Result<> check_outside_pass(const DeviceState& device) {
  if (!device.recording.pass) return {};
  return fail("pass-open", "transitions and copies must come outside a render pass");
}

Result<> check_target_usage(const Object& resource, Usage allowed, Usage after, Usage combinable) {
  if (!allows(allowed, after)) {
    return fail("usage-not-allowed", "'{}' cannot become {}: it was created for {}", resource.label, to_string(after),
                to_string(allowed));
  }
  if (std::has_single_bit(static_cast<uint16_t>(after)) || (after != Usage::undefined && has_all(combinable, after))) {
    return {};
  }
  return fail("conflicting-usage", "'{}' cannot be {} at once", resource.label, to_string(after));
}

/// Moves `usage` on, and queues the barrier unless it would do nothing.
Result<> stage(Recording& recording, const Object& resource, Usage& usage, const Transition& transition,
               Barrier barrier) {
  barrier.before = usage;
  barrier.after = transition.after;
  barrier.discard = transition.before == Usage::undefined;
  if (!barrier.discard && transition.before != usage) {
    return fail("wrong-transition", "'{}' is said to be {}, but it is {}", resource.label, to_string(transition.before),
                to_string(usage));
  }
  if (usage == transition.after && !writes(usage)) return {};
  recording.changes.push_back({&usage, usage});
  recording.barriers.push_back(barrier);
  usage = transition.after;
  return {};
}

Result<> stage_buffer(DeviceState& device, const Transition& transition) {
  using enum Usage;
  LIMN_LET(BufferObject* const buffer, device.buffers.need(transition.buffer));
  LIMN_TRY(check_target_usage(*buffer, buffer->allowed, transition.after,
                              copy_source | storage_read | vertex | index | uniform | indirect));
  if (buffer->memory != Memory::device) return {};
  return stage(device.recording, *buffer, buffer->usage, transition, {.buffer = buffer});
}

Result<> stage_texture(DeviceState& device, const Transition& transition) {
  LIMN_LET(TextureObject* const texture, device.textures.need(transition.texture));
  LIMN_TRY(check_target_usage(*texture, texture->desc.usage, transition.after, Usage::sampled | Usage::depth_read));
  if (has_any(transition.after, texture->is_depth() ? Usage::storage_read : Usage::storage_read | Usage::depth_read)) {
    return fail("usage-not-allowed", "'{}' cannot become {}", texture->label, to_string(transition.after));
  }
  const uint32_t end = transition.mips != 0 ? transition.first_mip + transition.mips : texture->desc.mips;
  if (transition.first_mip >= end || end > texture->desc.mips) {
    return fail("out-of-range", "a transition reaches past the mip levels of '{}'", texture->label);
  }
  auto& surfaces = device.recording.surfaces;
  if (texture->surface == SurfacePhase::submitted) {
    return fail("surface-submitted", "only one submission may draw to a surface texture");
  }
  if (texture->surface == SurfacePhase::acquired && std::ranges::find(surfaces, texture) == surfaces.end()) {
    surfaces.push_back(texture);
  }
  for (uint32_t mip = transition.first_mip; mip < end; ++mip) {
    LIMN_TRY(stage(device.recording, *texture, texture->usage[mip], transition, {.texture = texture, .mip = mip}));
  }
  return {};
}

Result<BufferObject*> use_range(DeviceState& device, Buffer handle, uint64_t offset, uint64_t size, Usage usage) {
  LIMN_TRY(check_outside_pass(device));
  LIMN_LET(BufferObject* const buffer, device.use(handle, usage));
  if (!fits(offset, size, buffer->size)) {
    return fail("out-of-range", "{} bytes at {} are not inside '{}', which has {}", size, offset, buffer->label,
                buffer->size);
  }
  if (usage == Usage::copy_target) buffer->written_by = device.submitted + 1;
  return buffer;
}

Result<BufferObject*> use_words(DeviceState& device, Buffer handle, uint64_t offset, uint64_t size, Usage usage) {
  if ((offset | size) % 4 != 0) return fail("misaligned", "a copy's offsets and size must be multiples of 4");
  return use_range(device, handle, offset, size, usage);
}

Result<TextureObject*> use_box(DeviceState& device, const TexturePoint& point, Extent size, Usage usage) {
  LIMN_TRY(check_outside_pass(device));
  LIMN_LET(TextureObject* const texture, device.use(point.texture, point.mip, 1, usage));
  const Extent level = texture->size_at(point.mip);
  if (!fits(point.x, size.width, level.width) || !fits(point.y, size.height, level.height) ||
      !fits(point.layer, size.layers, level.layers)) {
    return fail("out-of-range", "a copy reaches outside '{}', which is {}x{} there", texture->label, level.width,
                level.height);
  }
  if ((texture->is_depth() || texture->desc.samples > 1) &&
      (size.width != level.width || size.height != level.height)) {
    return fail("bad-copy", "'{}' holds depth or samples, so it can only be copied whole", texture->label);
  }
  return texture;
}

/// As `use_box`, for a texture that is copied to or from a buffer.
Result<TextureObject*> use_pixels(DeviceState& device, const TexturePoint& point, Extent size, Usage usage) {
  LIMN_LET(TextureObject* const texture, use_box(device, point, size, usage));
  if (texture->desc.samples > 1) return fail("bad-copy", "'{}' has 4 samples; resolve it first", texture->label);
  if (texture->is_depth() && usage == Usage::copy_target) {
    return fail("bad-copy", "'{}' holds depth, which cannot be written from a buffer", texture->label);
  }
  if (texture->is_depth()) LIMN_TRY(device.require(Capability::depth_readback, "copying depth to a buffer"));
  return texture;
}

bool holds_indices(const BufferObject& buffer) { return has_any(buffer.allowed, Usage::index); }

bool is_empty(Extent size) { return size.width == 0 || size.height == 0 || size.layers == 0; }

Result<BufferSide> use_rows(DeviceState& device, const BufferRows& rows, TextureFormat format, Extent size,
                            Usage usage) {
  const uint32_t pixel = format_info(format).bytes;
  if (rows.row_bytes % copy_row_alignment != 0 || rows.offset % std::max(pixel, 4U) != 0) {
    return fail("misaligned", "rows must be a multiple of {} bytes apart, and start at a whole pixel and word",
                copy_row_alignment);
  }
  const uint64_t tight = uint64_t{size.width} * pixel;
  if (rows.row_bytes < tight) return fail("bad-copy", "rows of {} bytes cannot be {} apart", tight, rows.row_bytes);
  const uint64_t bytes = is_empty(size) ? 0 : (uint64_t{size.height} * size.layers - 1) * rows.row_bytes + tight;
  LIMN_LET(const BufferObject* buffer, use_range(device, rows.buffer, rows.offset, bytes, usage));
  if (holds_indices(*buffer)) LIMN_TRY(device.require(Capability::shared_index_buffers, "pixels in an index buffer"));
  return BufferSide{*buffer, rows.offset, rows.row_bytes};
}

/// Uploads one layer, or a band of its rows.
Result<> upload_rows(DeviceState& device, TextureSide target, Extent size, const std::byte* pixels) {
  const size_t tight = size_t{size.width} * format_info(target.texture.desc.format).bytes;
  const uint32_t padded = padded_row_bytes(target.texture.desc.format, size.width);
  LIMN_LET(const Slice slice, device.uploads.allocate(padded * size.height));
  for (size_t row = 0; row < size.height; ++row) std::memcpy(slice.data + row * padded, pixels + row * tight, tight);
  device.recording.commands->copy({*device.buffers[slice.buffer], slice.offset, padded}, target, size);
  return {};
}

}  // namespace

void Encoder::transition(std::span<const Transition> transitions) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_TRY(check_outside_pass(device_));
    std::vector<Barrier>& barriers = device_.recording.barriers;
    barriers.clear();
    for (const Transition& transition : transitions) {
      LIMN_TRY(transition.buffer ? stage_buffer(device_, transition) : stage_texture(device_, transition));
    }
    if (barriers.empty()) return {};
    ++device_.epoch;
    commands.barriers(barriers);
    return {};
  });
}

void Encoder::write_buffer(Buffer target, uint64_t offset, std::span<const std::byte> bytes) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_LET(const BufferObject* buffer, use_words(device_, target, offset, bytes.size(), Usage::copy_target));
    for (uint64_t done = 0; done < bytes.size(); done += upload_piece_bytes) {
      const auto size = static_cast<uint32_t>(std::min(bytes.size() - done, upload_piece_bytes));
      LIMN_LET(const Slice slice, device_.uploads.allocate(size));
      std::memcpy(slice.data, bytes.data() + done, size);
      commands.copy({*device_.buffers[slice.buffer], slice.offset}, {*buffer, offset + done}, size);
    }
    return {};
  });
}

void Encoder::write_texture(const TexturePoint& target, Extent size, std::span<const std::byte> pixels) {
  device_.encode([&](Commands&) -> Result<> {
    LIMN_LET(const TextureObject* texture, use_pixels(device_, target, size, Usage::copy_target));
    const size_t row = size_t{size.width} * format_info(texture->desc.format).bytes;
    if (const size_t needed = row * size.height * size.layers; pixels.size() != needed) {
      return fail("bad-copy", "a write to '{}' needs {} bytes, not {}", texture->label, needed, pixels.size());
    }
    if (is_empty(size)) return {};
    const uint32_t band = upload_piece_bytes / padded_row_bytes(texture->desc.format, size.width);
    for (uint32_t layer = 0; layer < size.layers; ++layer) {
      for (uint32_t y = 0; y < size.height; y += band) {
        const TexturePoint point{target.texture, target.mip, target.x, target.y + y, target.layer + layer};
        const std::byte* first = pixels.data() + (size_t{layer} * size.height + y) * row;
        LIMN_TRY(upload_rows(device_, {*texture, point}, {size.width, std::min(band, size.height - y)}, first));
      }
    }
    return {};
  });
}

void Encoder::clear_buffer(Buffer target, uint64_t offset, uint64_t size) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_LET(const BufferObject* buffer, use_words(device_, target, offset, size, Usage::copy_target));
    if (size != 0) commands.clear({*buffer, offset}, size);
    return {};
  });
}

void Encoder::copy(Buffer source, uint64_t source_offset, Buffer target, uint64_t target_offset, uint64_t size) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_LET(const BufferObject* from, use_words(device_, source, source_offset, size, Usage::copy_source));
    LIMN_LET(const BufferObject* to, use_words(device_, target, target_offset, size, Usage::copy_target));
    if (holds_indices(*from) != holds_indices(*to)) {
      LIMN_TRY(device_.require(Capability::shared_index_buffers, "a copy between indices and other data"));
    }
    if (size != 0) commands.copy({*from, source_offset}, {*to, target_offset}, size);
    return {};
  });
}

void Encoder::copy(const BufferRows& source, const TexturePoint& target, Extent size) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_LET(const TextureObject* to, use_pixels(device_, target, size, Usage::copy_target));
    LIMN_LET(const BufferSide from, use_rows(device_, source, to->desc.format, size, Usage::copy_source));
    if (!is_empty(size)) commands.copy(from, TextureSide{*to, target}, size);
    return {};
  });
}

void Encoder::copy(const TexturePoint& source, const BufferRows& target, Extent size) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_LET(const TextureObject* from, use_pixels(device_, source, size, Usage::copy_source));
    LIMN_LET(const BufferSide to, use_rows(device_, target, from->desc.format, size, Usage::copy_target));
    if (!is_empty(size)) commands.copy(TextureSide{*from, source}, to, size);
    return {};
  });
}

void Encoder::copy(const TexturePoint& source, const TexturePoint& target, Extent size) {
  device_.encode([&](Commands& commands) -> Result<> {
    LIMN_LET(const TextureObject* from, use_box(device_, source, size, Usage::copy_source));
    LIMN_LET(const TextureObject* to, use_box(device_, target, size, Usage::copy_target));
    if (!can_copy(device_.adapter, from->desc.format, to->desc.format) || from->desc.samples != to->desc.samples) {
      return fail("bad-copy", "'{}' and '{}' differ in format or samples", from->label, to->label);
    }
    if (from->desc.samples > 1) LIMN_TRY(device_.require(Capability::multisample_reads, "copying samples"));
    if (!is_empty(size)) commands.copy(TextureSide{*from, source}, TextureSide{*to, target}, size);
    return {};
  });
}

}  // namespace limn::rhi
