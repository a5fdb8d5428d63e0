#pragma once

#include "rhi/vulkan/queue.hpp"

namespace limn::rhi::vulkan {

Result<std::unique_ptr<Swapchain>> make_swapchain(const Context& context, Queue& queue, Window& window);
Result<std::unique_ptr<Swapchain>> make_swapchain(const Context& context, const limn::vulkan::SurfaceImage& current);

}  // namespace limn::rhi::vulkan
