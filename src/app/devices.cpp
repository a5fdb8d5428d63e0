#include <array>
#include <cstdio>

#include "app/commands.hpp"
#include "base/fail.hpp"
#include "rhi/device.hpp"

namespace limn::app {
namespace {

std::string describe(const rhi::Adapter& adapter) {
  constexpr std::array kinds{"discrete GPU", "integrated GPU", "other", "software"};
  std::string capabilities;
  for (uint32_t i = 0; i < rhi::capability_count; ++i) {
    const auto capability = static_cast<rhi::Capability>(i);
    if (adapter.capabilities.has(capability)) capabilities.append(" ").append(name_of(capability));
  }
  const rhi::Limits& limits = adapter.limits;
  return fmt::format(
      "{}\n"
      "  kind          {}\n"
      "  driver        {}\n"
      "  capabilities {}\n"
      "  textures      {} a side, {} in 3D, {} layers\n"
      "  buffers       {} MiB, {} MiB in a storage binding, {} KiB in a uniform block\n"
      "  targets       {}\n{}",
      adapter.name, kinds[static_cast<size_t>(adapter.kind)], adapter.driver, capabilities, limits.texture_size,
      limits.texture_size_3d, limits.texture_layers, limits.buffer_bytes >> 20U, limits.storage_binding_bytes >> 20U,
      limits.uniform_binding_bytes >> 10U, limits.color_targets,
      adapter.name.starts_with("llvmpipe") ? "  beware        it ends a shader's loops after 65,535 turns in all\n"
                                           : "");
}

}  // namespace

Result<Status> list_devices(rhi::BackendKind backend) {
  LIMN_LET(const std::vector<rhi::Adapter> adapters, rhi::list_adapters(backend));
  for (const rhi::Adapter& adapter : adapters) std::fputs(describe(adapter).c_str(), stdout);
  return Status::ok;
}

}  // namespace limn::app
