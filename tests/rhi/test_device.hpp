#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "rhi/device.hpp"
#include "rhi/null/probe.hpp"
#include "support/results.hpp"

namespace limn::test {

/// A device for one test. On Vulkan it is validated, and anything that the layer says fails the test.
class TestDevice {
 public:
  explicit TestDevice(rhi::BackendKind backend = rhi::BackendKind::vulkan, rhi::Profile profile = rhi::Profile::native,
                      Jobs* jobs = nullptr)
      : device_(must(rhi::Device::create({
            .backend = backend,
            .profile = profile,
            .jobs = jobs,
            .validate = true,
            .on_message = [](std::string_view message) { ADD_FAILURE() << message; },
            .probe = &probe,
        }))) {}

  rhi::Device& operator*() const { return *device_; }
  rhi::Device* operator->() const { return device_.get(); }

  /// Only the null backend uses it.
  rhi::NullProbe probe;

 private:
  std::unique_ptr<rhi::Device> device_;
};

}  // namespace limn::test
