#include <bit>

#include "rhi/state.hpp"

namespace limn::rhi {
namespace {

using enum Usage;

constexpr Usage buffer_usages =
    copy_source | copy_target | storage | storage_read | vertex | index | uniform | indirect | readback;
constexpr Usage texture_usages = copy_source | copy_target | storage | sampled | attachment | depth_read;

Result<> check_buffer(const DeviceState& device, const BufferDesc& desc) {
  if (desc.size == 0) return fail("empty-resource", "buffer '{}' has no bytes", desc.label);
  if (desc.size > device.adapter.limits.buffer_bytes) {
    return fail("buffer-too-large", "buffer '{}' has {} bytes; this device's limit is {}", desc.label, desc.size,
                device.adapter.limits.buffer_bytes);
  }
  const Usage possible = has_any(desc.usage, readback) ? readback | copy_target : buffer_usages;
  if (desc.usage == undefined || !has_all(possible, desc.usage)) {
    return fail("bad-usage", "buffer '{}' cannot be created for {}", desc.label, to_string(desc.usage));
  }
  if (has_any(desc.usage, Usage::index) && has_any(desc.usage, vertex | uniform)) {
    LIMN_TRY(device.require(Capability::shared_index_buffers, "a buffer of indices and other data"));
  }
  if (!has_any(desc.usage, storage | storage_read | indirect)) return {};
  return device.require(Capability::compute, "a storage or indirect buffer");
}

Result<> check_texture_shape(const Limits& limits, const TextureDesc& desc) {
  const auto [width, height, layers] = desc.size;
  if (width == 0 || height == 0 || layers == 0) return fail("empty-resource", "texture '{}' has no pixels", desc.label);
  const bool volume = desc.dimension == Dimension::d3;
  const uint32_t longest = std::max({width, height, volume ? layers : 1});
  const uint32_t limit = volume ? limits.texture_size_3d : limits.texture_size;
  if (longest > limit) {
    return fail("texture-too-large", "texture '{}' is {}x{}{}; this device's limit is {} a side", desc.label, width,
                height, volume ? fmt::format("x{}", layers) : "", limit);
  }
  if (!volume && layers > limits.texture_layers) {
    return fail("texture-too-large", "texture '{}' has {} layers; this device's limit is {}", desc.label, layers,
                limits.texture_layers);
  }
  if (desc.dimension == Dimension::d2 && layers != 1) {
    return fail("bad-dimension", "texture '{}' has layers, so it must be an array", desc.label);
  }
  if (desc.dimension == Dimension::cube && (layers != 6 || width != height)) {
    return fail("bad-dimension", "cube '{}' must have six square layers", desc.label);
  }
  const uint32_t levels = std::bit_width(longest);
  if (desc.mips == 0 || desc.mips > levels) {
    return fail("bad-mip-count", "texture '{}' can have 1 to {} mip levels, not {}", desc.label, levels, desc.mips);
  }
  return {};
}

Result<> check_texture_use(const DeviceState& device, const TextureDesc& desc) {
  const FormatInfo& format = format_info(desc.format);
  if (desc.usage == undefined || !has_all(texture_usages, desc.usage)) {
    return fail("bad-usage", "texture '{}' cannot be created for {}", desc.label, to_string(desc.usage));
  }
  if (format.sample_type == SampleType::depth && desc.dimension == Dimension::d3) {
    return fail("bad-dimension", "3D texture '{}' cannot hold depth", desc.label);
  }
  if (has_any(desc.usage, storage)) {
    LIMN_TRY(device.require(Capability::compute, "a storage texture"));
    if (!device.allows_storage(desc.format))
      return fail("bad-format", "texture '{}' cannot be storage: it is {}", desc.label, format.name);
  }
  if (desc.samples == 1) return {};
  if (desc.samples != 4) return fail("bad-sample-count", "texture '{}' must have 1 or 4 samples", desc.label);
  if (!format.multisample) {
    return fail("bad-format", "texture '{}' cannot have 4 samples: it is {}", desc.label, format.name);
  }
  if (desc.dimension != Dimension::d2 || desc.mips != 1 || (desc.usage & (attachment | storage)) != attachment) {
    return fail("bad-sample-count", "texture '{}' has 4 samples, so it must be a 2D attachment with one level",
                desc.label);
  }
  return {};
}

}  // namespace

Result<Buffer> DeviceState::create_buffer(const BufferDesc& desc, Memory memory) {
  LIMN_LET(Owned<BufferObject> buffer,
           driver.order([&](Backend& backend) { return backend.create_buffer(desc, memory); }));
  buffer->label = desc.label;
  buffer->size = desc.size;
  buffer->allowed = memory == Memory::readback ? readback | copy_target : desc.usage;
  buffer->usage = memory == Memory::device ? undefined : buffer->allowed;
  buffer->memory = memory;
  return buffers.add(std::move(buffer));
}

Result<Buffer> Device::create_buffer(const BufferDesc& desc) {
  LIMN_TRY(check_buffer(*state_, desc));
  return state_->create_buffer(desc, has_any(desc.usage, readback) ? Memory::readback : Memory::device);
}

Result<Texture> Device::create_texture(const TextureDesc& desc) {
  LIMN_TRY(check_texture_shape(adapter().limits, desc));
  LIMN_TRY(check_texture_use(*state_, desc));
  LIMN_LET(Owned<TextureObject> texture,
           state_->driver.order([&](Backend& backend) { return backend.create_texture(desc); }));
  texture->label = desc.label;
  texture->desc = desc;
  texture->desc.label = texture->label;
  return state_->textures.add(std::move(texture));
}

Result<View> Device::create_view(const ViewDesc& desc) {
  LIMN_LET(const TextureObject* texture, state_->textures.need(desc.texture));
  ViewDesc whole = desc;
  if (whole.mips == 0) whole.mips = texture->desc.mips - desc.first_mip;
  if (whole.layers == 0) whole.layers = texture->array_layers() - desc.first_layer;
  if (whole.mips == 0 || whole.layers == 0 || !fits(whole.first_mip, whole.mips, texture->desc.mips) ||
      !fits(whole.first_layer, whole.layers, texture->array_layers())) {
    return fail("out-of-range", "a view reaches past the levels or layers of '{}'", texture->label);
  }
  const bool one_layer = desc.layers == 1 && texture->desc.dimension != Dimension::d3;
  Dimension dimension = one_layer ? Dimension::d2 : texture->desc.dimension;
  if (dimension == Dimension::cube && desc.cube_as_array) dimension = Dimension::d2_array;
  if (dimension == Dimension::cube && whole.layers != 6) {
    return fail("bad-dimension", "a view of cube '{}' takes one face or all six", texture->label);
  }
  LIMN_LET(Owned<ViewObject> view,
           state_->driver.order([&](Backend& backend) { return backend.create_view(*texture, whole, dimension); }));
  view->label = texture->label;
  view->desc = whole;
  view->dimension = dimension;
  return state_->views.add(std::move(view));
}

Result<Sampler> Device::create_sampler(const SamplerDesc& desc) {
  if (desc.anisotropy == 0 || desc.anisotropy > 16) {
    return fail("bad-anisotropy", "a sampler takes an anisotropy of 1 to 16");
  }
  SamplerDesc whole = desc;
  whole.wrap_v = desc.wrap_v.value_or(desc.wrap);
  whole.minify = desc.minify.value_or(desc.filter);
  whole.between_mips = desc.mips ? desc.between_mips.value_or(desc.filter) : Filter::nearest;
  if (has_filter(whole, Filter::nearest)) whole.anisotropy = 1;
  LIMN_LET(Owned<SamplerObject> sampler,
           state_->driver.order([&](Backend& backend) { return backend.create_sampler(whole); }));
  sampler->desc = whole;
  return state_->samplers.add(std::move(sampler));
}

Result<Shader> Device::create_shader(const ShaderDesc& desc) {
  LIMN_LET(Owned<ShaderObject> shader,
           state_->driver.order([&](Backend& backend) { return backend.create_shader(desc); }));
  shader->label = desc.label;
  return state_->shaders.add(std::move(shader));
}

std::optional<BufferDesc> Device::describe(Buffer buffer) const {
  const BufferObject* object = state_->buffers.get(buffer);
  return object ? std::optional(BufferDesc{object->label, object->size, object->allowed}) : std::nullopt;
}

std::optional<TextureDesc> Device::describe(Texture texture) const {
  const TextureObject* object = state_->textures.get(texture);
  return object ? std::optional(object->desc) : std::nullopt;
}

Usage Device::usage_of(Buffer buffer) const {
  const BufferObject* object = state_->buffers.get(buffer);
  return object ? object->usage : undefined;
}

Usage Device::usage_of(Texture texture, uint32_t mip) const {
  const TextureObject* object = state_->textures.get(texture);
  return object && mip < object->desc.mips ? object->usage[mip] : undefined;
}

}  // namespace limn::rhi
