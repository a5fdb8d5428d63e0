#pragma once

#include "limn/result.hpp"
#include "limn/vulkan_types.hpp"
#include "rhi/adapter.hpp"

namespace limn::rhi::vulkan {

using limn::vulkan::Features;

/// Names the first feature that the backend cannot do without, and that is not enabled.
Result<> check_required(const Features& enabled);
/// Sets or clears each capability that rests on a feature.
void set_capabilities(const Features& enabled, Adapter& adapter);

}  // namespace limn::rhi::vulkan
