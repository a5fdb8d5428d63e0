#include "window.hpp"

#include <SDL.h>
#include <SDL_vulkan.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace {

void require(bool done, const char* what) {
  if (done) return;
  std::fprintf(stderr, "cannot %s. %s\n", what, SDL_GetError());
  std::exit(EXIT_FAILURE);
}

}  // namespace

Window::Window(const char* title) {
  require(SDL_Init(SDL_INIT_VIDEO) == 0, "reach a display");
  window_ = SDL_CreateWindow(title, SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, 640, 480,
                             SDL_WINDOW_VULKAN | SDL_WINDOW_RESIZABLE);
  require(window_ != nullptr, "open a window");
  std::array<const char*, 8> extensions{};
  unsigned count = extensions.size();
  SDL_Vulkan_GetInstanceExtensions(window_, &count, extensions.data());
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{
      VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, count, extensions.data()};
  require(vkCreateInstance(&info, nullptr, &own_.instance) == VK_SUCCESS, "start Vulkan");
  require(SDL_Vulkan_CreateSurface(window_, own_.instance, &surface_) == SDL_TRUE, "draw to the window");
  open_device();
}

/// Takes the first GPU and its first queue.
void Window::open_device() {
  uint32_t one = 1;
  vkEnumeratePhysicalDevices(own_.instance, &one, &own_.gpu);
  require(own_.gpu != VK_NULL_HANDLE, "find a GPU");
  own_.features = &features_.emplace(own_.gpu, vkGetPhysicalDeviceFeatures2);

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, own_.queue_family, 1, &priority};
  const char* swapchain = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
  const VkDeviceCreateInfo info{
      VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features_->core, 0, 1, &queue, 0, nullptr, 1, &swapchain};
  require(vkCreateDevice(own_.gpu, &info, nullptr, &own_.device) == VK_SUCCESS, "open the GPU");
  vkGetDeviceQueue(own_.device, own_.queue_family, 0, &own_.queue);
  const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  vkCreateFence(own_.device, &fence, nullptr, &acquired_);
}

Window::~Window() {
  destroy_swapchain();
  vkDestroyFence(own_.device, acquired_, nullptr);
  vkDestroyDevice(own_.device, nullptr);
  vkDestroySurfaceKHR(own_.instance, surface_, nullptr);
  vkDestroyInstance(own_.instance, nullptr);
  SDL_DestroyWindow(window_);
  SDL_Quit();
}

float Window::seconds() { return static_cast<float>(SDL_GetTicks()) / 1000; }

void Window::create_swapchain() {
  VkSurfaceCapabilitiesKHR offered{};
  vkGetPhysicalDeviceSurfaceCapabilitiesKHR(own_.gpu, surface_, &offered);
  int width = 0;
  int height = 0;
  SDL_Vulkan_GetDrawableSize(window_, &width, &height);
  const VkExtent2D size{std::clamp<uint32_t>(width, offered.minImageExtent.width, offered.maxImageExtent.width),
                        std::clamp<uint32_t>(height, offered.minImageExtent.height, offered.maxImageExtent.height)};
  const VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                      .surface = surface_,
                                      .minImageCount = offered.minImageCount,
                                      .imageFormat = own_.surface_format,
                                      .imageExtent = size,
                                      .imageArrayLayers = 1,
                                      .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                      .preTransform = offered.currentTransform,
                                      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                      .presentMode = VK_PRESENT_MODE_FIFO_KHR};
  require(vkCreateSwapchainKHR(own_.device, &info, nullptr, &swapchain_) == VK_SUCCESS, "create a swapchain");
  uint32_t count = 0;
  vkGetSwapchainImagesKHR(own_.device, swapchain_, &count, nullptr);
  std::vector<VkImage> handles(count);
  vkGetSwapchainImagesKHR(own_.device, swapchain_, &count, handles.data());
  for (VkImage handle : handles) {
    limn::vulkan::SurfaceImage& image = images_.emplace_back(limn::vulkan::SurfaceImage{.image = handle, .size = size});
    const VkImageViewCreateInfo view{
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, handle, VK_IMAGE_VIEW_TYPE_2D, own_.surface_format, {},
        {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCreateImageView(own_.device, &view, nullptr, &image.view);
    const VkSemaphoreCreateInfo semaphore{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    vkCreateSemaphore(own_.device, &semaphore, nullptr, &image.drawn);
  }
}

void Window::destroy_swapchain() {
  vkDeviceWaitIdle(own_.device);
  for (const limn::vulkan::SurfaceImage& image : std::exchange(images_, {})) {
    vkDestroyImageView(own_.device, image.view, nullptr);
    vkDestroySemaphore(own_.device, image.drawn, nullptr);
  }
  vkDestroySwapchainKHR(own_.device, std::exchange(swapchain_, VK_NULL_HANDLE), nullptr);
}

std::optional<limn::vulkan::SurfaceImage> Window::next_image() {
  for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
    if (event.type == SDL_QUIT) return std::nullopt;
    if (event.type == SDL_WINDOWEVENT && event.window.event == SDL_WINDOWEVENT_SIZE_CHANGED) destroy_swapchain();
  }
  if (!swapchain_) create_swapchain();
  const VkResult result =
      vkAcquireNextImageKHR(own_.device, swapchain_, UINT64_MAX, VK_NULL_HANDLE, acquired_, &current_);
  if (result == VK_ERROR_OUT_OF_DATE_KHR) {
    destroy_swapchain();
    return next_image();
  }
  require(result >= VK_SUCCESS, "get an image from the window");
  vkWaitForFences(own_.device, 1, &acquired_, VK_TRUE, UINT64_MAX);
  vkResetFences(own_.device, 1, &acquired_);
  return images_[current_];
}

void Window::present() {
  const VkPresentInfoKHR info{
      VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, &images_[current_].drawn, 1, &swapchain_, &current_};
  if (vkQueuePresentKHR(own_.queue, &info) != VK_SUCCESS) destroy_swapchain();
}
