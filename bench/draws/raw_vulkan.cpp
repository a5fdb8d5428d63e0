// The floor. Limn's helpers create the objects, so that device, features and memory are the same as for the others;
// a frame is nothing but Vulkan calls, through function pointers that skip the loader.
#include <cstring>

#include "contender.hpp"
#include "dot_frag.h"
#include "dot_vert.h"
#include "rhi/vulkan/pipelines.hpp"

namespace limn::bench {
namespace {

using namespace rhi;
using namespace rhi::vulkan;

class RawVulkan final : public Contender {
 public:
  RawVulkan(std::unique_ptr<Context> context, Method method) : context_(std::move(context)), method_(method) {}
  ~RawVulkan() override {
    vk_.vkDeviceWaitIdle(device_);
    vk_.vkDestroyFence(device_, fence_, nullptr);
    vk_.vkDestroyCommandPool(device_, pool_, nullptr);
  }

  Result<> prepare() {
    LIMN_TRY(create_resources());
    LIMN_TRY(create_pipeline());
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                       context_->gpu.queue_family};
    LIMN_TRY(check(vk_.vkCreateCommandPool(device_, &pool, nullptr, &pool_), "create a pool"));
    const VkCommandBufferAllocateInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                             VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    LIMN_TRY(check(vk_.vkAllocateCommandBuffers(device_, &buffer, &commands_), "allocate commands"));
    const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    return check(vk_.vkCreateFence(device_, &fence, nullptr, &fence_), "create a fence");
  }

  Result<> draw(uint32_t frame) override {
    LIMN_TRY(begin());
    change_layout(VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    begin_rendering();
    const auto& pipeline = static_cast<const VulkanPipeline&>(*pipeline_);
    vk_.vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.handle);
    VkDescriptorSet set = static_cast<const VulkanBindGroup&>(*group_).set;
    std::byte* const mapped = uniforms_->bytes;
    uint32_t offset = 0;
    const auto push = [&](const Dot& dot) {
      vk_.vkCmdPushConstants(commands_, pipeline.layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, sizeof dot, &dot);
      vk_.vkCmdDraw(commands_, 3, 1, 0, 0);
    };
    const auto move_offset = [&](const Dot& dot) {
      std::memcpy(mapped + offset, &dot, sizeof dot);
      vk_.vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.layout, 0, 1, &set, 1, &offset);
      vk_.vkCmdDraw(commands_, 3, 1, 0, 0);
      offset += stride_;
    };
    method_ == Method::push_constants ? for_each_dot(frame, push) : for_each_dot(frame, move_offset);
    vk_.vkCmdEndRendering(commands_);
    return submit();
  }

  Result<> wait() override { return check(vk_.vkWaitForFences(device_, 1, &fence_, VK_TRUE, UINT64_MAX), "wait"); }

  Result<std::vector<float>> read() override {
    const uint32_t row = padded_row_bytes(picture_format, picture_size.width);
    LIMN_LET(
        const auto readback,
        make_buffer(*context_, allocator_, {"readback", row * picture_size.height, Usage::readback}, Memory::readback));
    LIMN_TRY(begin());
    change_layout(VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    const VkBufferImageCopy region{.bufferRowLength = row / format_info(picture_format).bytes,
                                   .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = {picture_size.width, picture_size.height, 1}};
    vk_.vkCmdCopyImageToBuffer(commands_, native(*picture_), VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, native(*readback), 1,
                               &region);
    const VkMemoryBarrier visible{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                  VK_ACCESS_HOST_READ_BIT};
    vk_.vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &visible, 0,
                             nullptr, 0, nullptr);
    LIMN_TRY(submit());
    LIMN_TRY(wait());
    return unpack_picture(readback->bytes);
  }

 private:
  Result<> create_resources() {
    const TextureDesc picture{"picture", picture_size, picture_format, Usage::attachment | Usage::copy_source};
    LIMN_LET(picture_, make_texture(*context_, allocator_, picture));
    picture_->desc = picture;
    LIMN_LET(view_, make_view(*context_, *picture_, {.mips = 1, .layers = 1}, Dimension::d2));
    LIMN_LET(uniforms_,
             make_buffer(*context_, allocator_, {"dots", stride_ * draw_count, Usage::uniform}, Memory::upload));
    const std::vector entries{dot_binding(method_ == Method::push_constants)};
    const std::vector numbers{0U};
    LIMN_LET(layout_, make_bind_layout(*context_, {"dot", entries, numbers}));
    layout_->entries = entries;
    layout_->numbers = numbers;
    const BoundResource block{.buffer = uniforms_.get(), .size = sizeof(Dot)};
    LIMN_LET(group_, make_bind_group("dot", static_cast<VulkanBindLayout&>(*layout_), {&block, 1}));
    group_->layout = layout_;
    return {};
  }

  Result<> create_pipeline() {
    LIMN_LET(const auto vertex, make_shader(*context_, {"dot", dot_vert}));
    LIMN_LET(const auto fragment, make_shader(*context_, {"dot", dot_frag}));
    const PipelineRecipe recipe{
        .layouts = {layout_},
        .stages = {{ShaderStage::vertex, vertex, "main"}, {ShaderStage::fragment, fragment, "main"}},
        .targets = {{picture_format}, 1}};
    LIMN_LET(pipeline_, make_pipeline(*context_, PipelineCache(*context_, ""), recipe));
    return {};
  }

  Result<> begin() {
    LIMN_TRY(check(vk_.vkResetCommandPool(device_, pool_, 0), "reset"));
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return check(vk_.vkBeginCommandBuffer(commands_, &info), "begin");
  }

  void change_layout(VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_TRANSFER_READ_BIT,
        .oldLayout = from,
        .newLayout = to,
        .image = native(*picture_),
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    constexpr VkPipelineStageFlags output = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    vk_.vkCmdPipelineBarrier(commands_, output, output | VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1,
                             &barrier);
  }

  void begin_rendering() {
    const VkRect2D area{{}, {picture_size.width, picture_size.height}};
    const VkRenderingAttachmentInfo color{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                          .imageView = native(*view_),
                                          .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    const VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, area, 1, 0, 1, &color};
    vk_.vkCmdBeginRendering(commands_, &info);
    const VkViewport flipped{0, picture_size.height, picture_size.width, -float{picture_size.height}, 0, 1};
    vk_.vkCmdSetViewport(commands_, 0, 1, &flipped);
    vk_.vkCmdSetScissor(commands_, 0, 1, &area);
  }

  Result<> submit() {
    LIMN_TRY(check(vk_.vkEndCommandBuffer(commands_), "end"));
    LIMN_TRY(check(vk_.vkResetFences(device_, 1, &fence_), "reset"));
    const VkSubmitInfo info{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
    return check(vk_.vkQueueSubmit(context_->queue, 1, &info, fence_), "submit");
  }

  std::unique_ptr<Context> context_;
  Method method_;
  const Functions& vk_ = context_->vk;
  VkDevice device_ = context_->device;
  uint32_t stride_ = align_up(sizeof(Dot), context_->gpu.adapter.limits.uniform_alignment);
  Allocator allocator_{*context_};
  Owned<TextureObject> picture_;
  Owned<ViewObject> view_;
  Owned<BufferObject> uniforms_;
  Owned<BindLayoutObject> layout_;
  Owned<BindGroupObject> group_;
  Owned<Object> pipeline_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
};

}  // namespace

Result<std::unique_ptr<Contender>> make_raw_vulkan(Method method) {
  LIMN_LET(auto context, Context::create({}));
  auto contender = std::make_unique<RawVulkan>(std::move(context), method);
  LIMN_TRY(contender->prepare());
  return contender;
}

}  // namespace limn::bench
