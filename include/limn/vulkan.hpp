#pragma once

#include "limn/engine.hpp"
#include "limn/vulkan_types.hpp"

/// For an application that owns its Vulkan device and its window.
namespace limn::vulkan {

/// The options' `backend`, `window_format` and `validate` are the device's to decide.
Result<Engine> adopt(Library library, const Device& device, const EngineOptions& options = {});

/// Begins a frame whose window is `image`. Even if the frame fails or is dropped, the image is cleared and its
/// semaphores are used, so it can always be presented unless the device is lost.
Frame begin_frame(const Engine& engine, const SurfaceImage& image);

}  // namespace limn::vulkan
