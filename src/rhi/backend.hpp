#pragma once

#include <memory>
#include <optional>
#include <span>

#include "rhi/device.hpp"
#include "rhi/objects.hpp"

// What a backend implements. It gets only calls that the validator has passed, with handles resolved and defaults
// filled in.
namespace limn::rhi {

struct Barrier {
  const TextureObject* texture = nullptr;
  const BufferObject* buffer = nullptr;
  Usage before = Usage::undefined;  ///< The last usage, even when discarding.
  Usage after = Usage::undefined;
  uint32_t mip = 0;
  bool discard = false;
};

struct BoundResource {
  const BufferObject* buffer = nullptr;
  uint64_t offset = 0;
  uint64_t size = 0;
  const ViewObject* view = nullptr;
  const SamplerObject* sampler = nullptr;
};

/// The views of a `RenderPassDesc`, in its order.
struct PassViews {
  std::array<const ViewObject*, max_color_targets> colors{};
  std::array<const ViewObject*, max_color_targets> resolves{};
  const ViewObject* depth = nullptr;
  Extent size;
};

struct TextureSide {
  const TextureObject& texture;
  const TexturePoint& point;
};

struct BufferSide {
  const BufferObject& buffer;
  uint64_t offset = 0;
  uint32_t row_bytes = 0;
};

/// Recording changes nothing outside the recording itself, so that it can be dropped.
class Commands {
 public:
  virtual ~Commands() = default;

  virtual void barriers(std::span<const Barrier> barriers) = 0;
  virtual void clear(BufferSide target, uint64_t size) = 0;
  virtual void copy(BufferSide source, BufferSide target, uint64_t size) = 0;
  virtual void copy(BufferSide source, TextureSide target, Extent size) = 0;
  virtual void copy(TextureSide source, BufferSide target, Extent size) = 0;
  virtual void copy(TextureSide source, TextureSide target, Extent size) = 0;

  virtual void begin_render_pass(const RenderPassDesc& desc, const PassViews& views) = 0;
  virtual void end_render_pass() = 0;
  virtual void set_pipeline(const PipelineObject& pipeline) = 0;
  virtual void set_bind_group(uint32_t group, const BindGroupObject& bind_group, std::span<const uint32_t> offsets) = 0;
  virtual void set_vertex_buffer(uint32_t slot, const BufferObject& buffer, uint64_t offset) = 0;
  virtual void set_index_buffer(const BufferObject& buffer, IndexFormat format, uint64_t offset) = 0;
  virtual void set_viewport(Rect rect) = 0;
  virtual void set_scissor(Rect rect) = 0;
  virtual void draw(const Draw& draw, bool indexed) = 0;
  virtual void draw_run(const DrawRun& run, const BindGroupObject& bind_group) = 0;
  virtual void draw_indirect(BufferSide arguments, bool indexed) = 0;
  virtual void dispatch(uint32_t x, uint32_t y, uint32_t z) = 0;
  virtual void dispatch_indirect(BufferSide arguments) = 0;
  /// Indices go up from 0 in each recording.
  virtual void stamp(const TimerObject& timer, uint32_t index) = 0;
};

struct SwapchainImage {
  Owned<TextureObject> texture;
  Owned<ViewObject> view;
  Extent size;
};

class Swapchain {
 public:
  virtual ~Swapchain() = default;

  virtual TextureFormat format() const = 0;
  /// Gives the same image again if it was not presented and the size has not changed.
  virtual Result<std::optional<SwapchainImage>> acquire(Extent size) = 0;
  /// Follows a submit that was given the image.
  virtual Result<> present() = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual Adapter adapter() const = 0;

  // The validator fills in the fields of the base classes afterwards. It destroys an object only once the GPU is done.
  virtual Result<Owned<BufferObject>> create_buffer(const BufferDesc& desc, Memory memory) = 0;
  virtual Result<Owned<TextureObject>> create_texture(const TextureDesc& desc) = 0;
  virtual Result<Owned<ViewObject>> create_view(const TextureObject& texture, const ViewDesc& desc,
                                                Dimension dimension) = 0;
  virtual Result<Owned<SamplerObject>> create_sampler(const SamplerDesc& desc) = 0;
  virtual Result<Owned<ShaderObject>> create_shader(const ShaderDesc& desc) = 0;
  virtual Result<Owned<BindLayoutObject>> create_bind_layout(const BindLayoutDesc& desc) = 0;
  virtual Result<Owned<BindGroupObject>> create_bind_group(std::string_view label, BindLayoutObject& layout,
                                                           std::span<const BoundResource> resources) = 0;
  virtual Result<Owned<TimerObject>> create_timer(uint32_t capacity) = 0;
  /// Fills in the first `stamps` of its times, in nanoseconds, if they can be trusted. Their submission has finished.
  virtual bool read(TimerObject& timer) = 0;
  /// Called from any thread, unless `driver_builds`.
  virtual Result<Owned<Object>> build_pipeline(const PipelineRecipe& recipe) = 0;
  /// If so, `build_pipeline` is called on the device's thread and only starts the driver's own workers.
  virtual bool driver_builds() const { return false; }
  /// Whether those workers are done with what `build_pipeline` gave, or why they failed.
  virtual Result<bool> finish_pipeline(Object& /*pipeline*/, bool /*wait*/) { return true; }
  virtual Result<std::unique_ptr<Swapchain>> create_swapchain(Window& window) = 0;
  virtual Result<std::unique_ptr<Swapchain>> adopt_swapchain(const limn::vulkan::SurfaceImage& current);

  /// Each `begin` is followed by one `submit` or one `abandon`.
  virtual Result<Commands*> begin() = 0;
  /// `surfaces` are the swapchain images that the commands used, to be made ready for presenting.
  virtual Result<> submit(Serial serial, std::span<TextureObject* const> surfaces) = 0;
  virtual void abandon() = 0;
  virtual Result<Serial> completed() = 0;
  virtual Result<> wait(Serial serial) = 0;
};

Result<std::unique_ptr<Backend>> create_backend(const DeviceDesc& desc);

namespace gles {
Result<std::vector<Adapter>> list_adapters();
Result<std::unique_ptr<Backend>> create_backend(const DeviceDesc& desc);
}  // namespace gles

namespace null {
Adapter adapter();
std::unique_ptr<Backend> create_backend(const DeviceDesc& desc);
}  // namespace null

namespace vulkan {
Result<std::vector<Adapter>> list_adapters();
Result<std::unique_ptr<Backend>> create_backend(const DeviceDesc& desc);
}  // namespace vulkan

namespace webgpu {
Result<std::vector<Adapter>> list_adapters();
Result<std::unique_ptr<Backend>> create_backend(const DeviceDesc& desc);
}  // namespace webgpu

}  // namespace limn::rhi
