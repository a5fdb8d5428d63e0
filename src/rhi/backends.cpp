// Which backends there are, natively and in a browser.

#include "base/fail.hpp"
#include "base/parts.hpp"
#include "rhi/backend.hpp"

namespace limn::rhi {
namespace {

Failure absent(BackendKind backend) {
  if (backend == BackendKind::webgpu) return fail_system("no-device", "the WebGPU backend is only for a browser");
  return fail_system("no-device", "in a browser, the backends are WebGPU and, for WebGL2, OpenGL ES");
}

}  // namespace

Result<std::unique_ptr<Backend>> create_backend(const DeviceDesc& desc) {
  if constexpr (in_browser) {
    if (parts.webgpu && desc.backend == BackendKind::webgpu) return webgpu::create_backend(desc);
  } else {
    if (desc.backend == BackendKind::vulkan) return vulkan::create_backend(desc);
  }
  if (parts.gles && desc.backend == BackendKind::gles) return gles::create_backend(desc);
  if (parts.null && desc.backend == BackendKind::null) return null::create_backend(desc);
  return absent(desc.backend);
}

Result<std::vector<Adapter>> list_adapters(BackendKind backend) {
  if (backend == BackendKind::gles) return gles::list_adapters();
  if (backend == BackendKind::null) return std::vector{null::adapter()};
  if constexpr (in_browser) {
    if (backend == BackendKind::webgpu) return webgpu::list_adapters();
  } else {
    if (backend == BackendKind::vulkan) return vulkan::list_adapters();
  }
  return absent(backend);
}

}  // namespace limn::rhi
