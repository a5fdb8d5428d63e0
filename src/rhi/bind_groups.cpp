#include <numeric>

#include "base/hash.hpp"
#include "rhi/state.hpp"

namespace limn::rhi {
namespace {

using enum BindingType;

bool is_buffer(BindingType type) { return type <= read_only_storage_buffer; }
bool is_sampler(BindingType type) { return type >= sampler; }

Result<> check_entry(const DeviceState& device, const BindLayoutEntry& entry) {
  if (entry.dynamic && !is_buffer(entry.type)) return fail("bad-binding", "only a buffer takes a dynamic offset");
  if (entry.multisampled &&
      (entry.type != texture || entry.dimension != Dimension::d2 || entry.sample_type == SampleType::filterable)) {
    return fail("bad-binding", "only an unfiltered 2D texture can be multisampled");
  }
  if (entry.multisampled) LIMN_TRY(device.require(Capability::multisample_reads, "a multisampled binding"));
  const Usage usage = usage_for(entry.type);
  if (has_any(usage, Usage::storage | Usage::storage_read)) LIMN_TRY(device.require(Capability::compute, "storage"));
  constexpr StageMask writers = stage_bit(ShaderStage::fragment) | stage_bit(ShaderStage::compute);
  if (usage == Usage::storage && (entry.stages & ~writers) != 0) {
    return fail("vertex-storage-write", "only the fragment and compute stages can write to storage");
  }
  if (entry.type == storage_texture && (!device.allows_storage(entry.format) || entry.dimension == Dimension::cube)) {
    return fail("bad-format", "a cube or a texture of {} cannot be storage", format_info(entry.format).name);
  }
  return {};
}

Result<> check_layout(const BindLayoutDesc& desc) {
  if (desc.numbers.size() != desc.entries.size() ||
      std::ranges::adjacent_find(desc.numbers, std::greater_equal()) != desc.numbers.end() ||
      (!desc.numbers.empty() && desc.numbers.back() > max_binding_number)) {
    return fail("bad-binding", "the binding numbers of '{}' must ascend, up to at most {}", desc.label,
                max_binding_number);
  }
  for (const BindLayoutEntry& entry : desc.entries) {
    const bool lone_block = desc.entries.size() == 1 && entry.type == uniform_buffer && entry.dynamic;
    if (entry.inline_bytes > (lone_block ? max_inline_bytes : 0) || entry.inline_bytes % 4 != 0) {
      return fail("bad-binding", "in '{}': only a lone dynamic uniform block of up to {} bytes can be inline",
                  desc.label, max_inline_bytes);
    }
  }
  return {};
}

uint64_t shape_of(const BindLayoutDesc& desc) {
  static_assert(std::has_unique_object_representations_v<BindLayoutEntry>);
  return hash_bytes(std::as_bytes(desc.entries), hash_bytes(std::as_bytes(desc.numbers))) | 1U;
}

uint32_t alignment_for(const Limits& limits, BindingType type) {
  return type == uniform_buffer ? limits.uniform_alignment : limits.storage_alignment;
}

Result<> check_allowed(const Object& resource, Usage allowed, BindingType type) {
  if (allows(allowed, usage_for(type))) return {};
  return fail("usage-not-allowed", "'{}' was not created for {}", resource.label, to_string(usage_for(type)));
}

Result<BoundResource> bind_buffer(const DeviceState& device, BindingType type, const BindGroupEntry& entry) {
  const Limits& limits = device.adapter.limits;
  LIMN_LET(const BufferObject* buffer, device.buffers.need(entry.buffer));
  LIMN_TRY(check_allowed(*buffer, buffer->allowed, type));
  const uint64_t size = entry.size != 0 ? entry.size : buffer->size - entry.offset;
  if (size == 0 || !fits(entry.offset, size, buffer->size)) {
    return fail("out-of-range", "the range is not inside '{}', which has {} bytes", buffer->label, buffer->size);
  }
  if (entry.offset % alignment_for(limits, type) != 0 || (type != uniform_buffer && size % 4 != 0)) {
    return fail("misaligned", "the offset into '{}' must be a multiple of {}, and a storage size one of 4",
                buffer->label, alignment_for(limits, type));
  }
  const uint64_t limit = type == uniform_buffer ? limits.uniform_binding_bytes : limits.storage_binding_bytes;
  if (size > limit) {
    return fail("binding-too-large", "{} bytes of '{}' are bound; the limit is {}", size, buffer->label, limit);
  }
  return BoundResource{.buffer = buffer, .offset = entry.offset, .size = size};
}

bool can_sample_as(const DeviceState& device, TextureFormat format, SampleType wanted) {
  const SampleType actual = format_info(format).sample_type;
  if (wanted == SampleType::filterable) return device.can_filter(format);
  if (wanted == SampleType::unfilterable) return actual != SampleType::uint && actual != SampleType::sint;
  return wanted == actual;
}

Result<BoundResource> bind_view(const DeviceState& device, const BindLayoutEntry& wanted, View handle) {
  LIMN_LET(const ViewObject* view, device.views.need(handle));
  LIMN_LET(const TextureObject* viewed, device.textures.need(view->desc.texture));
  const TextureDesc& desc = viewed->desc;
  LIMN_TRY(check_allowed(*viewed, desc.usage, wanted.type));
  if (view->dimension != wanted.dimension || (desc.samples > 1) != wanted.multisampled) {
    return fail("binding-mismatch", "'{}' has another dimension or sample count than the layout", desc.label);
  }
  if (view->dimension != desc.dimension || view->desc.layers != viewed->array_layers()) {
    LIMN_TRY(device.require(Capability::layer_views, "reading only some of a texture's layers"));
  }
  if (wanted.type == storage_texture && (desc.format != wanted.format || view->desc.mips != 1)) {
    return fail("binding-mismatch", "'{}' must be one mip level of {}", desc.label, format_info(wanted.format).name);
  }
  if (wanted.type == texture && !can_sample_as(device, desc.format, wanted.sample_type)) {
    return fail(wanted.sample_type == SampleType::filterable ? "not-filterable" : "binding-mismatch",
                "'{}' is {}, which this device cannot sample as the layout asks", desc.label,
                format_info(desc.format).name);
  }
  return BoundResource{.view = view};
}

Result<BoundResource> bind_sampler(const DeviceState& device, BindingType type, Sampler handle) {
  LIMN_LET(const SamplerObject* object, device.samplers.need(handle));
  const bool compares = object->desc.compare != Compare::never;
  if (compares != (type == comparison_sampler) ||
      (type == nearest_sampler && has_filter(object->desc, Filter::linear))) {
    return fail("binding-mismatch", "the sampler is of another kind than the layout asks for");
  }
  return BoundResource{.sampler = object};
}

Result<BoundResource> bind(const DeviceState& device, const BindLayoutEntry& wanted, const BindGroupEntry& entry) {
  if (is_buffer(wanted.type)) return bind_buffer(device, wanted.type, entry);
  if (is_sampler(wanted.type)) return bind_sampler(device, wanted.type, entry.sampler);
  return bind_view(device, wanted, entry.view);
}

Failure at_binding(std::string_view label, size_t binding, const Diagnostic& error) {
  return fail(error.id, "binding {} of '{}': {}", binding, label, error.message);
}

}  // namespace

Result<BindLayout> Device::create_bind_layout(const BindLayoutDesc& given) {
  std::vector<uint32_t> positions(given.entries.size());
  std::iota(positions.begin(), positions.end(), 0U);
  const BindLayoutDesc desc{given.label, given.entries, given.numbers.empty() ? positions : given.numbers};
  LIMN_TRY(check_layout(desc));
  for (size_t i = 0; i < desc.entries.size(); ++i) {
    const Result<> fit = check_entry(*state_, desc.entries[i]);
    if (!fit) return at_binding(desc.label, desc.numbers[i], fit.error());
  }
  LIMN_TRY(check_binding_counts(desc.label, desc.entries));
  LIMN_LET(Owned<BindLayoutObject> layout,
           state_->driver.order([&](Backend& backend) { return backend.create_bind_layout(desc); }));
  layout->label = desc.label;
  layout->entries.assign(desc.entries.begin(), desc.entries.end());
  layout->numbers.assign(desc.numbers.begin(), desc.numbers.end());
  layout->shape = shape_of(desc);
  return state_->layouts.add(std::move(layout));
}

Result<BindGroup> Device::create_bind_group(const BindGroupDesc& desc) {
  LIMN_LET(BindLayoutObject* const layout, state_->layouts.need(desc.layout));
  if (desc.entries.size() != layout->entries.size()) {
    return fail("binding-mismatch", "'{}' has {} entries, but its layout has {}", desc.label, desc.entries.size(),
                layout->entries.size());
  }
  std::vector<BoundResource> resources;
  std::vector<Slack> dynamic;
  for (size_t i = 0; i < desc.entries.size(); ++i) {
    const BindLayoutEntry& wanted = layout->entries[i];
    const Result<BoundResource> bound = bind(*state_, wanted, desc.entries[i]);
    if (!bound) return at_binding(desc.label, layout->numbers[i], bound.error());
    if (wanted.inline_bytes != 0 && (bound->buffer->memory != Memory::upload || bound->size < wanted.inline_bytes)) {
      return fail("binding-mismatch", "'{}' takes {} bytes of the uniform arena", desc.label, wanted.inline_bytes);
    }
    resources.push_back(*bound);
    if (wanted.dynamic) {
      dynamic.push_back(
          {bound->buffer->size - bound->offset - bound->size, alignment_for(adapter().limits, wanted.type)});
    }
  }
  LIMN_LET(Owned<BindGroupObject> group, state_->driver.order([&](Backend& backend) {
    return backend.create_bind_group(desc.label, *layout, resources);
  }));
  group->label = desc.label;
  group->layout = state_->layouts[desc.layout];
  group->entries.assign(desc.entries.begin(), desc.entries.end());
  group->dynamic = std::move(dynamic);
  return state_->groups.add(std::move(group));
}

Result<> check_binding_counts(std::string_view label, std::span<const BindLayoutEntry> entries) {
  struct Limit {
    std::string_view what;
    BindingType first;
    BindingType last;
    uint32_t per_stage;
    uint32_t dynamic;
  };
  static constexpr std::array<Limit, 5> limits{{
      {"uniform buffers", uniform_buffer, uniform_buffer, 12, 8},
      {"storage buffers", storage_buffer, read_only_storage_buffer, 8, 4},
      {"textures", texture, texture, 16, 0},
      {"storage textures", storage_texture, storage_texture, 4, 0},
      {"samplers", sampler, comparison_sampler, 16, 0},
  }};
  for (const Limit& limit : limits) {
    std::array<uint32_t, shader_stage_count> per_stage{};
    uint32_t dynamic = 0;
    for (const BindLayoutEntry& entry : entries) {
      if (entry.type < limit.first || entry.type > limit.last) continue;
      dynamic += entry.dynamic ? 1 : 0;
      for (uint32_t stage = 0; stage < per_stage.size(); ++stage) per_stage[stage] += (entry.stages >> stage) & 1U;
    }
    if (const uint32_t most = std::ranges::max(per_stage); most > limit.per_stage) {
      return fail("too-many-bindings", "'{}' uses {} {} in one stage; the limit is {}", label, most, limit.what,
                  limit.per_stage);
    }
    if (dynamic > limit.dynamic) {
      return fail("too-many-bindings", "'{}' has {} dynamic {}; the limit is {}", label, dynamic, limit.what,
                  limit.dynamic);
    }
  }
  return {};
}

Result<> check_resources(const DeviceState& device, BindGroupObject& group) {
  for (size_t i = 0; i < group.entries.size(); ++i) {
    const BindingType type = group.layout->entries[i].type;
    const BindGroupEntry& entry = group.entries[i];
    const auto check = [&]() -> Result<> {
      if (is_buffer(type)) {
        LIMN_TRY(device.use(entry.buffer, usage_for(type)));
      } else if (is_sampler(type)) {
        LIMN_TRY(device.samplers.need(entry.sampler));
      } else {
        LIMN_LET(const ViewObject* view, device.views.need(entry.view));
        LIMN_TRY(device.use(view->desc.texture, view->desc.first_mip, view->desc.mips, usage_for(type)));
      }
      return {};
    };
    if (const Result<> fit = check(); !fit) return at_binding(group.label, group.layout->numbers[i], fit.error());
  }
  group.checked_in = device.epoch;
  return {};
}

}  // namespace limn::rhi
