#include "rhi/vulkan/swapchain.hpp"

#include "limn/vulkan_types.hpp"

namespace limn::rhi::vulkan {
namespace {

/// A hidden window may never give an image back, and its program should go on running.
constexpr uint64_t acquire_timeout_ns = 100'000'000;

class VulkanSwapchain final : public Swapchain {
 public:
  VulkanSwapchain(const Context& context, Queue& queue, VkSurfaceKHR surface)
      : context_(context), vk_(context.vk), queue_(queue), surface_(surface) {}

  ~VulkanSwapchain() override {
    release_images();
    vk_.vkDestroySwapchainKHR(context_.device, swapchain_, nullptr);
    vk_.vkDestroySurfaceKHR(context_.instance->handle(), surface_, nullptr);
  }

  Result<> choose_format() {
    const auto offered =
        enumerate<VkSurfaceFormatKHR>(vk_.vkGetPhysicalDeviceSurfaceFormatsKHR, context_.gpu.handle, surface_);
    for (const auto [format, color_space] : offered) {
      for (const TextureFormat wanted : {TextureFormat::bgra8unorm, TextureFormat::rgba8unorm}) {
        if (format != native(wanted) || color_space != VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) continue;
        format_ = wanted;
        return {};
      }
    }
    return fail_system("no-surface", "the window offers no 8-bit sRGB format");
  }

  TextureFormat format() const override { return format_; }

  Result<std::optional<SwapchainImage>> acquire(Extent size) override {
    stale_ |= size != requested_;
    // An out-of-date swapchain gets one more try now. A window that is still changing skips this frame.
    for (int attempt = 0; attempt < 2 && (stale_ || !held_); ++attempt) {
      if (stale_) LIMN_TRY(rebuild(size));
      if (images_.empty()) break;
      LIMN_TRY(acquire_image());
      if (held_ || !stale_) break;
    }
    if (!held_) return std::nullopt;
    return SwapchainImage{images_[*held_].texture, images_[*held_].view, size_};
  }

  Result<> present() override {
    const uint32_t index = *std::exchange(held_, std::nullopt);
    const SurfaceImage& image = *images_[index].texture;
    turns_[turn_].waited_on_by = image.drawn_by;
    const VkPresentInfoKHR info{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, &image.drawn, 1, &swapchain_, &index};
    return note(vk_.vkQueuePresentKHR(context_.queue, &info), "present");
  }

 private:
  struct Image {
    Owned<SurfaceImage> texture;
    Owned<ViewObject> view;
  };

  /// A semaphore for acquiring. Which image it will serve is not known beforehand, so these go round in turn.
  struct Turn {
    VkSemaphore semaphore = VK_NULL_HANDLE;
    Serial waited_on_by = 0;
  };

  Result<> note(VkResult result, std::string_view doing) {
    if (result != VK_ERROR_OUT_OF_DATE_KHR && result != VK_SUBOPTIMAL_KHR) return check(result, doing);
    stale_ = true;
    return {};
  }

  Result<> acquire_image() {
    turn_ = (turn_ + 1) % turns_.size();
    const Turn& turn = turns_[turn_];
    LIMN_TRY(queue_.wait(turn.waited_on_by));
    uint32_t index = 0;
    const VkResult result = vk_.vkAcquireNextImageKHR(context_.device, swapchain_, acquire_timeout_ns, turn.semaphore,
                                                      VK_NULL_HANDLE, &index);
    if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR) {
      held_ = index;
      images_[index].texture->acquired = turn.semaphore;
    }
    return note(result, "get an image from the window");
  }

  /// Leaves no images if the window has no pixels.
  Result<> rebuild(Extent size) {
    release_images();
    VkSurfaceCapabilitiesKHR offered{};
    LIMN_TRY(check(vk_.vkGetPhysicalDeviceSurfaceCapabilitiesKHR(context_.gpu.handle, surface_, &offered),
                   "size the window"));
    const bool fixed = offered.currentExtent.width != UINT32_MAX;
    const auto [least, most] = std::pair(offered.minImageExtent, offered.maxImageExtent);
    size_ = {fixed ? offered.currentExtent.width : std::clamp(size.width, least.width, most.width),
             fixed ? offered.currentExtent.height : std::clamp(size.height, least.height, most.height)};
    if (size_.width == 0 || size_.height == 0) return {};

    const VkFlags alphas = offered.supportedCompositeAlpha;
    const VkSwapchainCreateInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = surface_,
        .minImageCount =
            std::clamp(3U, offered.minImageCount, offered.maxImageCount ? offered.maxImageCount : UINT32_MAX),
        .imageFormat = native(format_),
        .imageColorSpace = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR,
        .imageExtent = {size_.width, size_.height},
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = offered.currentTransform,
        // The lowest bit, which is "opaque" wherever that is offered.
        .compositeAlpha = static_cast<VkCompositeAlphaFlagBitsKHR>(alphas & -alphas),
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
        .clipped = VK_TRUE,
        .oldSwapchain = std::exchange(swapchain_, VK_NULL_HANDLE)};
    const VkResult created = vk_.vkCreateSwapchainKHR(context_.device, &info, nullptr, &swapchain_);
    vk_.vkDestroySwapchainKHR(context_.device, info.oldSwapchain, nullptr);
    LIMN_TRY(note(created, "create a swapchain"));
    if (created != VK_SUCCESS) return {};
    LIMN_TRY(adopt_images());
    requested_ = size;
    stale_ = false;
    return {};
  }

  Result<> adopt_images() {
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    const auto create = [&](VkSemaphore& semaphore) {
      return check(vk_.vkCreateSemaphore(context_.device, &info, nullptr, &semaphore), "create a swapchain");
    };
    for (VkImage handle : enumerate<VkImage>(vk_.vkGetSwapchainImagesKHR, context_.device, swapchain_)) {
      Image& image = images_.emplace_back(Image{std::make_shared<SurfaceImage>(context_)});
      image.texture->handle = handle;
      image.texture->desc.format = format_;
      LIMN_LET(image.view, make_view(context_, *image.texture, {.mips = 1, .layers = 1}, Dimension::d2));
      LIMN_TRY(create(image.texture->drawn));
      LIMN_TRY(create(turns_.emplace_back().semaphore));
    }
    return {};
  }

  void release_images() {
    if (held_) wait_out_acquire(*images_[*held_].texture);
    vk_.vkQueueWaitIdle(context_.queue);
    for (const Image& image : images_) vk_.vkDestroySemaphore(context_.device, image.texture->drawn, nullptr);
    for (const Turn& turn : turns_) vk_.vkDestroySemaphore(context_.device, turn.semaphore, nullptr);
    images_.clear();
    turns_.clear();
    held_.reset();
  }

  /// A semaphore may not be destroyed while the window system has yet to signal it.
  void wait_out_acquire(const SurfaceImage& image) {
    if (image.surface == SurfacePhase::submitted) return;
    const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, image.acquired, 0,
                                     VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkSubmitInfo2 info{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait};
    vk_.vkQueueSubmit2(context_.queue, 1, &info, VK_NULL_HANDLE);
  }

  const Context& context_;
  const Functions& vk_;
  Queue& queue_;
  VkSurfaceKHR surface_;
  VkSwapchainKHR swapchain_ = VK_NULL_HANDLE;
  TextureFormat format_{};
  Extent requested_;
  Extent size_;
  bool stale_ = true;
  std::vector<Image> images_;
  std::vector<Turn> turns_;
  size_t turn_ = 0;
  std::optional<uint32_t> held_;  ///< The image that is acquired and not yet presented.
};

/// Passes on the images of a swapchain that the embedder runs.
class LentImages final : public Swapchain {
 public:
  LentImages(const Context& context, const limn::vulkan::SurfaceImage& current)
      : current_(current),
        texture_(std::make_shared<SurfaceImage>(context)),
        view_(std::make_shared<VulkanView>(context)) {
    view_->format = *context.surface_format;
  }
  ~LentImages() override { view_->handle = VK_NULL_HANDLE; }

  TextureFormat format() const override { return view_->format; }

  Result<std::optional<SwapchainImage>> acquire(Extent size) override {
    if (!current_.image || !current_.view) return fail("no-surface", "the surface image or its view is null");
    texture_->handle = current_.image;
    texture_->acquired = current_.ready;
    texture_->drawn = current_.drawn;
    texture_->final_layout = current_.final_layout;
    view_->handle = current_.view;
    return SwapchainImage{texture_, view_, size};
  }
  Result<> present() override { return {}; }

 private:
  const limn::vulkan::SurfaceImage& current_;
  Owned<SurfaceImage> texture_;
  Owned<VulkanView> view_;
};

}  // namespace

Result<std::unique_ptr<Swapchain>> make_swapchain(const Context& context, const limn::vulkan::SurfaceImage& current) {
  if (context.surface_format) return std::make_unique<LentImages>(context, current);
  return fail("no-surface", "the surface's format is not among Limn's; choose one such as VK_FORMAT_B8G8R8A8_SRGB");
}

Result<std::unique_ptr<Swapchain>> make_swapchain(const Context& context, Queue& queue, Window& window) {
  if (!context.vk.vkCreateSwapchainKHR) return fail("no-surface", "this device was not created for a window");
  LIMN_LET(const auto surface, context.instance->create_surface(window));
  auto swapchain = std::make_unique<VulkanSwapchain>(context, queue, surface);
  LIMN_TRY(swapchain->choose_format());
  return swapchain;
}

}  // namespace limn::rhi::vulkan
