#include "sites/fullscreen.hpp"

#include <algorithm>

namespace limn::sites {

bool targets_suit_kernel(const rhi::Device& device, const Request& request) {
  return std::ranges::all_of(request.targets(), [&](const Texture* target) {
    const TextureFormat format = target->shape.format;
    // The rasteriser clamps a colour before it blends it into a normalised format.
    const bool blends_alike = request.blend == Blend::replace || format_info(format).name.ends_with("float");
    return !target->lent && device.can_store(format) && blends_alike;
  });
}

std::optional<KernelRequest> request_as_kernel(Store& store, const Blueprint& kernel, const Word* arguments,
                                               const Request& request) {
  if (kernel.compute->blend != request.blend) return std::nullopt;
  const engine::Shape& shape = request.all_targets[0]->shape;
  KernelRequest made{.blueprint = &kernel, .arguments = arguments, .extent = {shape.width, shape.height, 1}};
  for (size_t i = 0; i < kernel.bindings.size(); ++i) {
    const Binding& binding = kernel.bindings[i];
    if (binding.one_level && store.texture(arguments[binding.argument])->has_mips()) return std::nullopt;
    made.flips |= uint64_t{binding.flips} << i;
  }
  return made;
}

}  // namespace limn::sites
