#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <memory>

#include "rhi/device.hpp"
#include "rhi/null/probe.hpp"
#include "support/results.hpp"

namespace limn::test {

struct GpuChoice {
  rhi::BackendKind backend;
  rhi::Profile profile;
};

/// What tests that draw run on: `LIMN_TEST_GPU` is `webgpu` (the default), `vulkan`, `gles` or `webgl2`.
inline const GpuChoice gpu = [] {
  using enum rhi::BackendKind;
  using rhi::Profile;
  const std::map<std::string, GpuChoice> choices{{"webgpu", {vulkan, Profile::webgpu}},
                                                 {"vulkan", {vulkan, Profile::native}},
                                                 {"gles", {gles, Profile::native}},
                                                 {"webgl2", {gles, Profile::webgl2}}};
  const char* name = std::getenv("LIMN_TEST_GPU");
  return choices.at(name ? name : "webgpu");
}();

/// A device for one test. It is validated unless `LIMN_TEST_UNVALIDATED` is set, and any message fails the test.
class TestDevice {
 public:
  explicit TestDevice(rhi::BackendKind backend = rhi::BackendKind::vulkan, rhi::Profile profile = rhi::Profile::native,
                      Jobs* jobs = nullptr)
      : device_(must(rhi::Device::create({
            .backend = backend,
            .profile = profile,
            .jobs = jobs,
            .validate = !std::getenv("LIMN_TEST_UNVALIDATED"),
            .on_message = [](std::string_view message) { ADD_FAILURE() << message; },
            .probe = &probe,
        }))) {}

  rhi::Device& operator*() const { return *device_; }
  rhi::Device* operator->() const { return device_.get(); }

  bool has(rhi::Capability capability) const { return device_->adapter().capabilities.has(capability); }

  /// Only the null backend uses it.
  rhi::NullProbe probe;

 private:
  std::unique_ptr<rhi::Device> device_;
};

}  // namespace limn::test
