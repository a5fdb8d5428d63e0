#pragma once

#include "rhi/gles/objects.hpp"

namespace limn::rhi::gles {

/// Frames go to a texture, with its top row first like any other, and are turned over on their way to the window.
std::unique_ptr<Swapchain> make_swapchain(const Context& context, Framebuffers& framebuffers, bool srgb);

}  // namespace limn::rhi::gles
