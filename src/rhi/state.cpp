#include "rhi/state.hpp"

namespace limn::rhi {
namespace {

Failure wrong_usage(const Object& resource, Usage allowed, Usage current, Usage wanted) {
  if (!allows(allowed, wanted)) {
    return fail("usage-not-allowed", "'{}' is used as {}, but was created for {}", resource.label, to_string(wanted),
                to_string(allowed));
  }
  return fail("missing-transition", "'{}' is used as {}, but its last transition was to {}", resource.label,
              to_string(wanted), to_string(current));
}

bool is_float32(TextureFormat format) { return format_info(format).sample_type == SampleType::unfilterable; }

}  // namespace

std::string to_string(Usage usage) {
  static constexpr std::array names{"copy_source", "copy_target", "storage", "storage_read", "sampled",  "attachment",
                                    "depth_read",  "vertex",      "index",   "uniform",      "indirect", "readback"};
  std::string text;
  for (size_t bit = 0; bit < names.size(); ++bit) {
    if (has_any(usage, Usage(1U << bit))) text.append(text.empty() ? "" : "|").append(names[bit]);
  }
  return text.empty() ? "undefined" : text;
}

bool allows(Usage allowed, Usage usage) {
  if (has_any(allowed, Usage::storage)) allowed |= Usage::storage_read;
  if (has_any(allowed, Usage::attachment)) allowed |= Usage::depth_read;
  return has_all(allowed, usage);
}

Usage usage_for(BindingType type) {
  switch (type) {
    case BindingType::uniform_buffer: return Usage::uniform;
    case BindingType::storage_buffer:
    case BindingType::storage_texture: return Usage::storage;
    case BindingType::read_only_storage_buffer: return Usage::storage_read;
    case BindingType::texture: return Usage::sampled;
    default: return Usage::undefined;
  }
}

DeviceState::DeviceState(const DeviceDesc& desc, Adapter found, std::unique_ptr<Backend> created)
    : driver(std::move(created)),
      opened_with(desc),
      adapter(std::move(found)),
      jobs(desc.jobs),
      frames_in_flight(std::max(desc.frames_in_flight, 1U)),
      uniforms(*this, "uniform arena", Usage::uniform, adapter.limits.uniform_alignment),
      uploads(*this, "upload ring", Usage::copy_source, copy_row_alignment) {
  recording.pass_label.reserve(256);
}

void DeviceState::drop_objects() {
  driver.drain();
  for (Retired& entry : retired) entry.object.reset();
  retired.clear();
  unwanted.clear();
  timers.clear();
  pipelines.clear();
  groups.clear();
  layouts.clear();
  shaders.clear();
  samplers.clear();
  views.clear();
  textures.clear();
  buffers.clear();
  ++epoch;
}

Result<> DeviceState::require(Capability capability, std::string_view what) const {
  if (adapter.capabilities.has(capability)) return {};
  return fail("missing-capability", "{} needs the capability {}, which {} lacks", what, name_of(capability),
              adapter.name);
}

bool DeviceState::can_filter(TextureFormat format) const {
  return format_info(format).sample_type == SampleType::filterable ||
         (is_float32(format) && adapter.capabilities.has(Capability::float32_filterable));
}

Result<> Device::require(Capability capability, std::string_view what) const {
  return state_->require(capability, what);
}

bool Device::can_filter(TextureFormat format) const { return state_->can_filter(format); }

bool Device::can_blend(TextureFormat format) const {
  return format_info(format).blendable ||
         (is_float32(format) && adapter().capabilities.has(Capability::float32_blendable));
}

void DeviceState::keep_error(Diagnostic& error) {
  if (recording.pass) error.message = fmt::format("in pass '{}': {}", recording.pass_label, error.message);
  recording.error = std::move(error);
  recording.bindings = {};
}

Result<BufferObject*> DeviceState::use(Buffer buffer, Usage usage) const {
  LIMN_LET(BufferObject* const object, buffers.need(buffer));
  if (!has_all(object->usage, usage)) return wrong_usage(*object, object->allowed, object->usage, usage);
  if (object->mapped_at) return fail("buffer-mapped", "'{}' is used while it is mapped; unmap it first", object->label);
  return object;
}

Result<TextureObject*> DeviceState::use(Texture texture, uint32_t first_mip, uint32_t mips, Usage usage) const {
  LIMN_LET(TextureObject* const object, textures.need(texture));
  if (!fits(first_mip, mips, object->desc.mips)) {
    return fail("out-of-range", "'{}' has no mip level {}", object->label, first_mip + mips - 1);
  }
  for (const Usage current : std::span(object->usage).subspan(first_mip, mips)) {
    if (!has_all(current, usage)) return wrong_usage(*object, object->desc.usage, current, usage);
  }
  return object;
}

}  // namespace limn::rhi
