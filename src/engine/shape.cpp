#include "engine/shape.hpp"

#include "base/fail.hpp"
#include "rhi/device.hpp"

namespace limn::engine {

std::string to_string(const Shape& shape) {
  if (shape.is_buffer()) return fmt::format("{} bytes", shape.bytes);
  return fmt::format("{}x{} {}{}", shape.width, shape.height, format_info(shape.format).name,
                     shape.samples > 1 ? fmt::format(" with {} samples", shape.samples) : "");
}

Result<Allocation> allocate(rhi::Device& device, std::string_view label, const Shape& shape, rhi::Usage usage) {
  if (shape.is_buffer()) {
    LIMN_LET(const rhi::Buffer buffer, device.create_buffer({label, shape.bytes, usage}));
    return Allocation{.buffer = buffer};
  }
  LIMN_LET(const rhi::Texture texture, device.create_texture({label, shape.size(), shape.format, usage, shape.dimension,
                                                              shape.mips, shape.samples}));
  Result<rhi::View> view = device.create_view({texture});
  if (view) return Allocation{texture, *view};
  device.destroy(texture);
  return Failure(std::move(view.error()));
}

void deallocate(rhi::Device& device, const Allocation& allocation) {
  device.destroy(allocation.view);
  device.destroy(allocation.texture);
  device.destroy(allocation.buffer);
}

rhi::Transition transition_to(const rhi::Device& device, const Allocation& allocation, rhi::Usage usage, bool keep) {
  rhi::Transition transition{.texture = allocation.texture, .buffer = allocation.buffer, .after = usage};
  if (keep) {
    transition.before = allocation.texture ? device.usage_of(allocation.texture) : device.usage_of(allocation.buffer);
  }
  return transition;
}

}  // namespace limn::engine
