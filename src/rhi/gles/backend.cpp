#include "rhi/backend.hpp"

#include "base/fail.hpp"

namespace limn::rhi::gles {

Result<std::vector<Adapter>> list_adapters() { return std::vector<Adapter>(); }

Result<std::unique_ptr<Backend>> create_backend(const DeviceDesc&) {
  return fail_system("no-device", "this build has no OpenGL ES backend");
}

}  // namespace limn::rhi::gles
