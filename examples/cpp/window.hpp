#pragma once

#include <limn/vulkan.hpp>
#include <optional>
#include <vector>

struct SDL_Window;

/// What an application has before it meets Limn: a window, a Vulkan device and a swapchain. Any error ends the program.
class Window {
 public:
  explicit Window(const char* title);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  const limn::vulkan::Device& device() const { return own_; }
  static float seconds();

  /// Nothing once the window has been closed.
  std::optional<limn::vulkan::SurfaceImage> next_image();
  void present();

 private:
  void open_device();
  void create_swapchain();
  void destroy_swapchain();

  SDL_Window* window_ = nullptr;
  limn::vulkan::Device own_;
  std::optional<limn::vulkan::Features> features_;
  VkSurfaceKHR surface_ = VK_NULL_HANDLE;
  VkFence acquired_ = VK_NULL_HANDLE;
  VkSwapchainKHR swapchain_ = VK_NULL_HANDLE;
  std::vector<limn::vulkan::SurfaceImage> images_;
  uint32_t current_ = 0;
};
