#include "limn/vulkan.hpp"
#include "live/core.hpp"
#include "live/rig.hpp"

namespace limn::test {
namespace {

/// An application that links to libvulkan, with a device and a one-pixel image that the CPU can see.
class Adopting : public testing::Test {
 protected:
  Adopting() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    EXPECT_EQ(vkCreateInstance(&info, nullptr, &own.instance), VK_SUCCESS);
    uint32_t one = 1;
    vkEnumeratePhysicalDevices(own.instance, &one, &own.gpu);
    own.features = &features.emplace(own.gpu, vkGetPhysicalDeviceFeatures2);
    own.surface_format = VK_FORMAT_R8G8B8A8_UNORM;
    must(library.define(flat));
  }
  ~Adopting() override {
    vkDestroyImageView(own.device, image.view, nullptr);
    vkDestroyImage(own.device, image.image, nullptr);
    vkFreeMemory(own.device, memory, nullptr);
    vkDestroyDevice(own.device, nullptr);
    vkDestroyInstance(own.instance, nullptr);
  }

  Result<Engine> adopt() {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features->core, 0, 1, &queue};
    EXPECT_EQ(vkCreateDevice(own.gpu, &info, nullptr, &own.device), VK_SUCCESS);
    vkGetDeviceQueue(own.device, 0, 0, &own.queue);
    return vulkan::adopt(library, own, {.workers = 0, .cache_on_disk = false});
  }

  /// False on a GPU that cannot draw into linear images.
  bool make_image() {
    VkFormatProperties format{};
    vkGetPhysicalDeviceFormatProperties(own.gpu, own.surface_format, &format);
    if ((format.linearTilingFeatures & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT) == 0) return false;
    const VkImageCreateInfo info{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 nullptr,
                                 0,
                                 VK_IMAGE_TYPE_2D,
                                 own.surface_format,
                                 {1, 1, 1},
                                 1,
                                 1,
                                 VK_SAMPLE_COUNT_1_BIT,
                                 VK_IMAGE_TILING_LINEAR,
                                 VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    vkCreateImage(own.device, &info, nullptr, &image.image);
    VkMemoryRequirements needs{};
    vkGetImageMemoryRequirements(own.device, image.image, &needs);
    VkPhysicalDeviceMemoryProperties offered{};
    vkGetPhysicalDeviceMemoryProperties(own.gpu, &offered);
    VkMemoryAllocateInfo request{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size};
    while ((offered.memoryTypes[request.memoryTypeIndex].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0) {
      ++request.memoryTypeIndex;
    }
    vkAllocateMemory(own.device, &request, nullptr, &memory);
    vkBindImageMemory(own.device, image.image, memory, 0);
    vkMapMemory(own.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped);
    const VkImageViewCreateInfo view{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     nullptr,
                                     0,
                                     image.image,
                                     VK_IMAGE_VIEW_TYPE_2D,
                                     own.surface_format,
                                     {},
                                     {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    return vkCreateImageView(own.device, &view, nullptr, &image.view) == VK_SUCCESS;
  }

  Rgba pixel() const {
    vkQueueWaitIdle(own.queue);
    return *static_cast<const Rgba*>(mapped);
  }

  Library library;
  vulkan::Device own;
  std::optional<vulkan::Features> features;
  vulkan::SurfaceImage image{.size = {1, 1}, .final_layout = VK_IMAGE_LAYOUT_GENERAL};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  void* mapped = nullptr;
};

TEST_F(Adopting, TheImageIsDrawnOrElseCleared) {
  const Engine engine = must(adopt());
  if (!make_image()) GTEST_SKIP();
  const Pipeline pipeline = must(engine.pipeline("flat"));
  const auto draw = [&](const Pipeline& with) {
    Frame frame = vulkan::begin_frame(engine, image);
    frame.pass().use(with).draw(3);
    return error_id(frame.submit());
  };
  EXPECT_EQ(draw(pipeline), "ok");
  EXPECT_EQ(pixel(), red);
  EXPECT_EQ(draw(Pipeline()), "null-handle");
  EXPECT_EQ(pixel(), black);
  must(library.define(green_leaf));
  EXPECT_EQ(draw(pipeline), "ok");
  EXPECT_EQ(pixel(), green);
  must(vulkan::begin_frame(engine, image).submit());
  EXPECT_EQ(pixel(), black);
  EXPECT_EQ(error_id(vulkan::begin_frame(engine, {.size = {1, 1}}).submit()), "no-surface");
}

TEST_F(Adopting, ALostDeviceIsTheApplicationsToMakeAgain) {
  const Engine engine = must(adopt());
  live::Access::state(engine)->device->inject(rhi::InjectedFault::loss);
  EXPECT_EQ(error_id(engine.begin_frame().submit()), "device-lost");
  const Result<> next = engine.begin_frame().submit();
  ASSERT_EQ(error_id(next), "device-lost");
  EXPECT_THAT(next.error().message, HasSubstr("adopt a new device"));
}

TEST_F(Adopting, OnlyTheFeaturesThatWereEnabledCount) {
  features->core.features.shaderFloat64 = VK_FALSE;
  EXPECT_FALSE(must(adopt()).supports(ShaderFeature::f64));
  EXPECT_EQ(error_id(vulkan::adopt(library, {})), "no-device");
  features->v13.dynamicRendering = VK_FALSE;
  EXPECT_THAT(vulkan::adopt(library, own).error().message, HasSubstr("dynamicRendering"));
}

}  // namespace
}  // namespace limn::test
