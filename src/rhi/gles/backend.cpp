#include "rhi/gles/egl.hpp"
#include "rhi/gles/queue.hpp"
#include "rhi/gles/swapchain.hpp"
#include "rhi/gles/timer.hpp"

namespace limn::rhi::gles {
namespace {

class GlBackend final : public Backend {
 public:
  GlBackend(std::unique_ptr<Context> context, const Window* window) : context_(std::move(context)), window_(window) {}

  Adapter adapter() const override { return context_->adapter; }

  Result<Owned<BufferObject>> create_buffer(const BufferDesc& desc, Memory memory) override {
    return make_buffer(*context_, desc, memory);
  }
  Result<Owned<TextureObject>> create_texture(const TextureDesc& desc) override {
    return make_texture(*context_, framebuffers_, desc);
  }
  Result<Owned<ViewObject>> create_view(const TextureObject& texture, const ViewDesc&, Dimension) override {
    return std::make_shared<GlView>(texture);
  }
  Result<Owned<SamplerObject>> create_sampler(const SamplerDesc& desc) override {
    return make_sampler(*context_, desc);
  }
  Result<Owned<ShaderObject>> create_shader(const ShaderDesc& desc) override { return make_shader(desc); }
  Result<Owned<BindLayoutObject>> create_bind_layout(const BindLayoutDesc&) override {
    return std::make_shared<BindLayoutObject>();
  }
  Result<Owned<BindGroupObject>> create_bind_group(std::string_view label, BindLayoutObject& layout,
                                                   std::span<const BoundResource> resources) override {
    return make_bind_group(label, layout, resources);
  }
  Result<Owned<TimerObject>> create_timer(uint32_t capacity) override { return GlTimer::create(*context_, capacity); }
  bool read(TimerObject& timer) override { return static_cast<GlTimer&>(timer).read(); }

  Result<Owned<Object>> build_pipeline(const PipelineRecipe& recipe) override { return pipelines_.start(recipe); }
  bool driver_builds() const override { return true; }
  Result<bool> finish_pipeline(Object& pipeline, bool wait) override {
    return pipelines_.finish(static_cast<GlPipeline&>(pipeline), wait);
  }

  Result<std::unique_ptr<Swapchain>> create_swapchain(Window& window) override {
    if (&window == window_) return make_swapchain(*context_, framebuffers_, window.wants_srgb());
    return fail("no-surface", "an OpenGL ES device can only present to the window that it was made for");
  }

  Result<Commands*> begin() override { return queue_.begin(); }
  Result<> submit(Serial serial, std::span<TextureObject* const>) override { return queue_.submit(serial); }
  void abandon() override {}
  Result<Serial> completed() override { return queue_.advance(0); }
  Result<> wait(Serial serial) override {
    LIMN_TRY(queue_.advance(serial));
    return {};
  }

 private:
  std::unique_ptr<Context> context_;
  const Window* window_;
  Framebuffers framebuffers_{context_->gl};
  Pipelines pipelines_{*context_};
  Queue queue_{*context_, framebuffers_};
};

Result<std::unique_ptr<GlContext>> open_context(const DeviceDesc& desc) {
  if (desc.window) return desc.window->create_gl_context(desc.validate);
  LIMN_LET(auto contexts, open_headless_contexts(1, desc.validate));
  return std::move(contexts.front());
}

}  // namespace

Result<std::vector<Adapter>> list_adapters() {
  LIMN_LET(auto natives, open_headless_contexts(SIZE_MAX, false));
  std::vector<Adapter> adapters;
  for (std::unique_ptr<GlContext>& native : natives) {
    if (const auto context = Context::create(std::move(native), {})) adapters.push_back((*context)->adapter);
  }
  return adapters;
}

Result<std::unique_ptr<Backend>> create_backend(const DeviceDesc& desc) {
  LIMN_LET(auto native, open_context(desc));
  LIMN_LET(auto context, Context::create(std::move(native), desc));
  return std::make_unique<GlBackend>(std::move(context), desc.window);
}

}  // namespace limn::rhi::gles
