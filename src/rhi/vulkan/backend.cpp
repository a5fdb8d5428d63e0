#include "rhi/vulkan/pipelines.hpp"
#include "rhi/vulkan/swapchain.hpp"
#include "rhi/vulkan/timer.hpp"

namespace limn::rhi::vulkan {
namespace {

class VulkanBackend final : public Backend {
 public:
  VulkanBackend(std::unique_ptr<Context> context, const DeviceDesc& desc)
      : context_(std::move(context)), allocator_(*context_), cache_(*context_, desc.cache_folder), queue_(*context_) {}

  Adapter adapter() const override { return context_->gpu.adapter; }

  Result<Owned<BufferObject>> create_buffer(const BufferDesc& desc, Memory memory) override {
    return make_buffer(*context_, allocator_, desc, memory);
  }
  Result<Owned<TextureObject>> create_texture(const TextureDesc& desc) override {
    return make_texture(*context_, allocator_, desc);
  }
  Result<Owned<ViewObject>> create_view(const TextureObject& texture, const ViewDesc& desc,
                                        Dimension dimension) override {
    return make_view(*context_, texture, desc, dimension);
  }
  Result<Owned<SamplerObject>> create_sampler(const SamplerDesc& desc) override {
    return make_sampler(*context_, desc);
  }
  Result<Owned<ShaderObject>> create_shader(const ShaderDesc& desc) override { return make_shader(*context_, desc); }
  Result<Owned<BindLayoutObject>> create_bind_layout(const BindLayoutDesc& desc) override {
    return make_bind_layout(*context_, desc);
  }
  Result<Owned<BindGroupObject>> create_bind_group(std::string_view label, BindLayoutObject& layout,
                                                   std::span<const BoundResource> resources) override {
    return make_bind_group(label, static_cast<VulkanBindLayout&>(layout), resources);
  }
  Result<Owned<TimerObject>> create_timer(uint32_t capacity) override {
    return VulkanTimer::create(*context_, allocator_, capacity);
  }
  bool read(TimerObject& timer) override { return static_cast<VulkanTimer&>(timer).read(); }
  Result<Owned<Object>> build_pipeline(const PipelineRecipe& recipe) override {
    return make_pipeline(*context_, cache_, recipe);
  }
  Result<std::unique_ptr<Swapchain>> create_swapchain(Window& window) override {
    return make_swapchain(*context_, queue_, window);
  }
  Result<std::unique_ptr<Swapchain>> adopt_swapchain(const limn::vulkan::SurfaceImage& current) override {
    return make_swapchain(*context_, current);
  }

  Result<Commands*> begin() override { return queue_.begin(); }
  Result<> submit(Serial serial, std::span<TextureObject* const> surfaces) override {
    return queue_.submit(serial, surfaces);
  }
  void abandon() override { queue_.abandon(); }
  Result<Serial> completed() override { return queue_.completed(); }
  Result<> wait(Serial serial) override { return queue_.wait(serial); }

 private:
  std::unique_ptr<Context> context_;
  Allocator allocator_;
  PipelineCache cache_;
  Queue queue_;
};

}  // namespace

Result<std::vector<Adapter>> list_adapters() {
  LIMN_LET(const auto instance, Instance::create({}));
  LIMN_LET(const std::vector<Gpu> gpus, instance->gpus(nullptr));
  std::vector<Adapter> adapters(gpus.size());
  std::ranges::transform(gpus, adapters.begin(), &Gpu::adapter);
  return adapters;
}

Result<std::unique_ptr<Backend>> create_backend(const DeviceDesc& desc) {
  LIMN_LET(auto context, Context::create(desc));
  return std::make_unique<VulkanBackend>(std::move(context), desc);
}

}  // namespace limn::rhi::vulkan
