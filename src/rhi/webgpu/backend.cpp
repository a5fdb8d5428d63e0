#include "base/fail.hpp"
#include "rhi/surface.hpp"
#include "rhi/webgpu/commands.hpp"

namespace limn::rhi::webgpu {
namespace {

/// In the order in which `limn_gpu_open` gives them.
Adapter describe(ParcelReader facts, const char* name) {
  using enum Capability;
  Adapter adapter{.name = name,
                  .driver = "WebGPU",
                  .backend = BackendKind::webgpu,
                  .kind = facts.flag() ? AdapterKind::software : AdapterKind::other,
                  .capabilities = core_capabilities(),
                  .blocks = false};
  Capabilities& can = adapter.capabilities;
  for (const Capability each :
       {float32_filterable, float32_blendable, f16, subgroups, clip_distances, dual_source_blending, primitive_index}) {
    can.set(each, facts.flag());
  }
  Limits& limits = adapter.limits;
  limits.texture_size = facts.word();
  limits.texture_size_3d = facts.word();
  limits.texture_layers = facts.word();
  limits.buffer_bytes = facts.word();
  limits.storage_binding_bytes = facts.word();
  limits.workgroup_invocations = facts.word();
  limits.workgroup_size[0] = facts.word();
  limits.workgroup_size[1] = facts.word();
  limits.workgroup_bytes = facts.word();
  const Limits usual;
  can.set(large_textures, limits.texture_size > usual.texture_size);
  can.set(large_buffers, limits.storage_binding_bytes > usual.storage_binding_bytes);
  can.set(large_workgroups, limits.workgroup_invocations > usual.workgroup_invocations);
  for (uint32_t format = 0; format < texture_format_count; ++format)
    adapter.stored_formats[format] = format_info(static_cast<TextureFormat>(format)).storage;
  return adapter;
}

class WebSwapchain final : public Swapchain {
 public:
  explicit WebSwapchain(bool srgb)
      : image_{std::make_shared<TextureObject>(), std::make_shared<Web<ViewObject>>(limn_gpu_surface(srgb, &format_))} {
  }

  TextureFormat format() const override { return static_cast<TextureFormat>(format_); }
  Result<std::optional<SwapchainImage>> acquire(Extent size) override {
    image_.size = size;
    return image_;
  }
  Result<> present() override { return {}; }

 private:
  uint32_t format_ = 0;
  SwapchainImage image_;
};

class WebBackend final : public Backend {
 public:
  WebBackend(uint32_t device, Adapter adapter) : device_(device), adapter_(std::move(adapter)) {}
  ~WebBackend() override { limn_gpu_drop(device_); }

  Adapter adapter() const override { return adapter_; }

  Result<Owned<BufferObject>> create_buffer(const BufferDesc& desc, Memory memory) override {
    return make_buffer(desc, memory);
  }
  Result<Owned<TextureObject>> create_texture(const TextureDesc& desc) override { return make_texture(desc); }
  Result<Owned<ViewObject>> create_view(const TextureObject& texture, const ViewDesc& desc,
                                        Dimension dimension) override {
    return make_view(texture, desc, dimension);
  }
  Result<Owned<SamplerObject>> create_sampler(const SamplerDesc& desc) override { return make_sampler(desc); }
  Result<Owned<ShaderObject>> create_shader(const ShaderDesc& desc) override { return make_shader(desc); }
  Result<Owned<BindLayoutObject>> create_bind_layout(const BindLayoutDesc& desc) override { return make_layout(desc); }
  Result<Owned<BindGroupObject>> create_bind_group(std::string_view label, BindLayoutObject& layout,
                                                   std::span<const BoundResource> resources) override {
    return make_group(label, layout, resources);
  }
  // The adapter never has `timestamps`.
  Result<Owned<TimerObject>> create_timer(uint32_t) override { LIMN_UNREACHABLE(); }
  bool read(TimerObject&) override { LIMN_UNREACHABLE(); }

  Result<Owned<Object>> build_pipeline(const PipelineRecipe& recipe) override { return make_pipeline(recipe); }
  bool driver_builds() const override { return true; }
  Result<bool> finish_pipeline(Object& pipeline, bool wait) override {
    std::array<char, 2048> message{};
    const int32_t state = limn_gpu_build(id_of(pipeline), wait, message.data(), message.size() - 1);
    if (state < 0) return fail_system("pipeline-failed", "cannot build '{}': {}", pipeline.label, message.data());
    return state > 0;
  }

  Result<std::unique_ptr<Swapchain>> create_swapchain(Window& window) override {
    return std::make_unique<WebSwapchain>(window.wants_srgb());
  }

  Result<Commands*> begin() override {
    LIMN_TRY(completed());
    commands_.begin();
    return &commands_;
  }
  Result<> submit(Serial serial, std::span<TextureObject* const>) override {
    commands_.finish();
    limn_gpu_submit(device_, serial);
    return {};
  }
  void abandon() override {}
  Result<Serial> completed() override {
    const int32_t serial = limn_gpu_completed(device_);
    if (serial < 0) return fail_system("device-lost", "the device was lost");
    return serial;
  }
  /// The browser has copied all that a submission reads, and keeps alive all that it uses.
  Result<> wait(Serial) override { return {}; }

 private:
  uint32_t device_;
  Adapter adapter_;
  WebCommands commands_;
};

}  // namespace

Result<std::unique_ptr<Backend>> create_backend(const DeviceDesc& /*desc*/) {
  std::array<uint32_t, 32> facts{};
  std::array<char, 256> name{};
  const uint32_t device = limn_gpu_open(facts.data(), name.data(), name.size() - 1);
  if (device == 0) return fail_system("no-device", "this browser has no WebGPU");
  return std::make_unique<WebBackend>(device, describe(ParcelReader(facts.data()), name.data()));
}

Result<std::vector<Adapter>> list_adapters() {
  LIMN_LET(const auto backend, webgpu::create_backend({}));
  return std::vector{backend->adapter()};
}

}  // namespace limn::rhi::webgpu
