#pragma once

#include "rhi/vulkan/queue.hpp"

namespace limn::rhi::vulkan {

Result<std::unique_ptr<Swapchain>> make_swapchain(const Context& context, Queue& queue, Window& window);

}  // namespace limn::rhi::vulkan
