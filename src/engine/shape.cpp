#include "engine/shape.hpp"

#include "base/fail.hpp"
#include "rhi/device.hpp"

namespace limn::engine {
namespace {

Result<> add_views(rhi::Device& device, const Shape& shape, Allocation& made) {
  LIMN_LET(made.view, device.create_view({made.texture}));
  if (shape.mips > 1) {
    LIMN_LET(made.first, device.create_view({.texture = made.texture, .mips = 1}));
  }
  if (shape.dimension == rhi::Dimension::cube) {
    LIMN_LET(made.faces, device.create_view({.texture = made.texture, .mips = 1, .cube_as_array = true}));
  }
  return {};
}

}  // namespace

std::string size_name(const Shape& shape) {
  return fmt::format("{}x{}{}", shape.width, shape.height, shape.is_layered() ? fmt::format("x{}", shape.layers) : "");
}

std::string to_string(const Shape& shape) {
  if (shape.is_buffer()) return fmt::format("{} bytes", shape.bytes);
  constexpr std::array kinds{"", " array", " cube", ""};
  return fmt::format("{} {}{}{}{}", size_name(shape), format_info(shape.format).name,
                     kinds[static_cast<size_t>(shape.dimension)], shape.mips > 1 ? " with mips" : "",
                     shape.samples > 1 ? fmt::format(" with {} samples", shape.samples) : "");
}

Result<Allocation> allocate(rhi::Device& device, std::string_view label, const Shape& shape, rhi::Usage usage) {
  if (shape.is_buffer()) {
    LIMN_LET(const rhi::Buffer buffer, device.create_buffer({label, shape.bytes, usage}));
    return Allocation{.buffer = buffer};
  }
  LIMN_LET(const rhi::Texture texture, device.create_texture({label, shape.size(), shape.format, usage, shape.dimension,
                                                              shape.mips, shape.samples}));
  Allocation made{texture};
  Result<> viewed = add_views(device, shape, made);
  if (viewed) return made;
  deallocate(device, made);
  return Failure(std::move(viewed.error()));
}

void deallocate(rhi::Device& device, const Allocation& allocation) {
  for (const rhi::View view : {allocation.view, allocation.first, allocation.faces}) device.destroy(view);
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
