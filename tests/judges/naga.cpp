// Puts each WGSL file that is named through naga, the compiler in Firefox and wgpu, and fails if it rejects any.

#include <webgpu.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <string>

namespace {

/// naga has these features, but not WGSL's directives for them.
constexpr std::array<std::string_view, 3> unknown_directives{
    "enable subgroups;", "diagnostic(off, subgroup_uniformity);", "enable primitive_index;"};
/// These it lacks, or wgpu-native cannot turn on.
constexpr std::array<std::string_view, 2> unknown_features{"var<immediate>", "texture_external"};

/// wgpu-native calls back before it returns.
template <class Status, class Handle>
void keep(Status /*status*/, Handle handle, WGPUStringView /*message*/, void* out, void* /*unused*/) {
  *static_cast<Handle*>(out) = handle;
}

WGPUDevice open_device() {
  WGPUAdapter adapter = nullptr;
  wgpuInstanceRequestAdapter(wgpuCreateInstance(nullptr), nullptr,
                             {.callback = keep, .userdata1 = static_cast<void*>(&adapter)});
  if (adapter == nullptr) return nullptr;
  WGPUSupportedFeatures features{};
  wgpuAdapterGetFeatures(adapter, &features);
  const WGPUDeviceDescriptor all{.requiredFeatureCount = features.featureCount, .requiredFeatures = features.features};
  WGPUDevice device = nullptr;
  wgpuAdapterRequestDevice(adapter, &all, {.callback = keep, .userdata1 = static_cast<void*>(&device)});
  return device;
}

/// Empty if there is none.
std::string objection_to(WGPUDevice device, std::string code) {
  for (const std::string_view directive : unknown_directives) {
    if (const size_t at = code.find(directive); at != std::string::npos) code.erase(at, directive.size());
  }
  const WGPUShaderSourceWGSL source{{.sType = WGPUSType_ShaderSourceWGSL}, {code.data(), code.size()}};
  const WGPUShaderModuleDescriptor descriptor{.nextInChain = &source.chain};
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  wgpuShaderModuleRelease(wgpuDeviceCreateShaderModule(device, &descriptor));
  std::string objection;
  const auto note = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView message, void* out, void*) {
    if (type != WGPUErrorType_NoError) static_cast<std::string*>(out)->assign(message.data, message.length);
  };
  wgpuDevicePopErrorScope(device, {.callback = note, .userdata1 = &objection});
  return objection;
}

}  // namespace

int main(int argc, char** argv) {
  WGPUDevice device = open_device();
  if (device == nullptr) {
    std::cout << "wgpu found no device\n";
    return 1;
  }
  int accepted = 0;
  int judged = 0;
  for (const char* path : std::span(argv, argc).subspan(1)) {
    std::ifstream file(path);
    const std::string code(std::istreambuf_iterator<char>(file), {});
    const auto unknown = std::ranges::find_if(
        unknown_features, [&](std::string_view feature) { return code.find(feature) != std::string::npos; });
    if (unknown != unknown_features.end()) {
      std::cout << "naga cannot judge " << path << ": " << *unknown << '\n';
      continue;
    }
    const std::string objection = file ? objection_to(device, code) : "cannot read it";
    if (!objection.empty()) std::cout << "naga rejects " << path << ": " << objection << '\n';
    accepted += objection.empty() ? 1 : 0;
    ++judged;
  }
  std::cout << "naga accepts " << accepted << " of " << judged << '\n';
  return accepted == judged ? 0 : 1;
}
