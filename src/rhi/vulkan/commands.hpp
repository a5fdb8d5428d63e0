#pragma once

#include <string>
#include <vector>

#include "rhi/vulkan/objects.hpp"

namespace limn::rhi::vulkan {

struct VulkanTimer;

class VulkanCommands final : public Commands {
 public:
  explicit VulkanCommands(const Context& context);

  void start(VkCommandBuffer buffer);
  /// Makes what was copied for readback visible to the CPU, and the surfaces ready for presenting.
  void finish(std::span<TextureObject* const> surfaces);

  void barriers(std::span<const Barrier> barriers) override;
  void clear(BufferSide target, uint64_t size) override;
  void copy(BufferSide source, BufferSide target, uint64_t size) override;
  void copy(BufferSide source, TextureSide target, Extent size) override;
  void copy(TextureSide source, BufferSide target, Extent size) override;
  void copy(TextureSide source, TextureSide target, Extent size) override;

  void begin_render_pass(const RenderPassDesc& desc, const PassViews& views) override;
  void end_render_pass() override;
  void set_pipeline(const PipelineObject& pipeline) override;
  void set_bind_group(uint32_t group, const BindGroupObject& bind_group, std::span<const uint32_t> offsets) override;
  void set_vertex_buffer(uint32_t slot, const BufferObject& buffer, uint64_t offset) override;
  void set_index_buffer(const BufferObject& buffer, IndexFormat format, uint64_t offset) override;
  void set_viewport(Rect rect) override;
  void set_scissor(Rect rect) override;
  void draw(const Draw& draw, bool indexed) override;
  void draw_run(const DrawRun& run, const BindGroupObject& bind_group) override;
  void draw_indirect(BufferSide arguments, bool indexed) override;
  void dispatch(uint32_t x, uint32_t y, uint32_t z) override;
  void dispatch_indirect(BufferSide arguments) override;
  void stamp(const TimerObject& timer, uint32_t index) override;

 private:
  VkBuffer written(const BufferObject& buffer);
  /// Records `images_`, and one barrier that stands for all buffers.
  void flush_barriers(const VkMemoryBarrier2& memory);

  /// An inline block as it was last set.
  struct Inline {
    const VulkanBindGroup* group = nullptr;
    uint32_t offset = 0;
  };

  const Functions& vk_;
  bool labels_;
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  uint32_t pushed_group_ = max_bind_groups;
  std::array<Inline, max_bind_groups> inlines_;
  VkPipelineBindPoint bind_point_ = VK_PIPELINE_BIND_POINT_GRAPHICS;
  bool wrote_readback_ = false;
  std::vector<VkImageMemoryBarrier2> images_;
  std::vector<const VulkanTimer*> timers_;
  std::string label_;
};

}  // namespace limn::rhi::vulkan
