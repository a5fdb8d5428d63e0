#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/jobs.hpp"
#include "limn/result.hpp"
#include "rhi/adapter.hpp"
#include "rhi/encoder.hpp"
#include "rhi/ring.hpp"
#include "rhi/types.hpp"

namespace limn::vulkan {
struct Device;
struct SurfaceImage;
}  // namespace limn::vulkan

namespace limn::rhi {

class Window;
struct NullProbe;

struct DeviceDesc {
  BackendKind backend = BackendKind::vulkan;
  Profile profile = Profile::native;
  uint32_t frames_in_flight = 2;
  /// Builds pipelines, and outlives the device. Without it they are built on the calling thread.
  Jobs* jobs = nullptr;
  /// Turns on the API's own validation. Ours is always on.
  bool validate = false;
  /// Gets each warning and error of that validation, on any thread.
  std::function<void(std::string_view)> on_message;
  /// Holds the pipeline cache. If empty, nothing is kept on disk.
  std::string cache_folder;
  /// A window that the device must be able to present to.
  Window* window = nullptr;
  /// Watches and steers the null backend, and outlives the device.
  NullProbe* probe = nullptr;
  /// For the Vulkan backend: the embedder's device, to use in place of one of its own.
  const limn::vulkan::Device* adopted = nullptr;
};

/// What a test can make the driver do, on any backend.
enum class InjectedFault : uint8_t {
  failure,  ///< One call fails with `out-of-memory`.
  loss,     ///< That call and all after it fail with `device-lost`.
};

/// `limn` under `$XDG_CACHE_HOME` or `~/.cache`, or an empty string if the user has neither.
std::string user_cache_folder();

/// The usable adapters, best first.
Result<std::vector<Adapter>> list_adapters(BackendKind backend);

/// A GPU, behind a validator that holds every call to WebGPU's rules. One thread may use it at a time; on GLES, only
/// the thread that made it.
///
/// A frame is `begin_frame`, then one or more transactions. A transaction takes uniforms, opens the encoder, and ends
/// in `submit` or `abandon`.
class Device {
 public:
  static Result<std::unique_ptr<Device>> create(const DeviceDesc& desc);
  /// Waits for the GPU, and destroys what is left.
  ~Device();

  /// As the profile leaves it.
  const Adapter& adapter() const;
  /// The error says that `what` needs the capability.
  Result<> require(Capability capability, std::string_view what) const;
  bool can_filter(TextureFormat format) const;
  bool can_blend(TextureFormat format) const;
  /// Whether a shader can write it as a storage texture whose format it does not name.
  bool can_store(TextureFormat format) const;

  Result<Buffer> create_buffer(const BufferDesc& desc);
  Result<Texture> create_texture(const TextureDesc& desc);
  Result<View> create_view(const ViewDesc& desc);
  Result<Sampler> create_sampler(const SamplerDesc& desc);
  Result<Shader> create_shader(const ShaderDesc& desc);
  Result<BindLayout> create_bind_layout(const BindLayoutDesc& desc);
  Result<BindGroup> create_bind_group(const BindGroupDesc& desc);
  /// With room for so many stamps. It needs the capability `timestamps`.
  Result<Timer> create_timer(uint32_t capacity);

  /// These check the descriptor, queue the build and return. Shaders and layouts may be destroyed straight after.
  Result<Pipeline> create_pipeline(const RenderPipelineDesc& desc);
  Result<Pipeline> create_pipeline(const ComputePipelineDesc& desc);
  /// Whether the pipeline is built, or why its build failed. Only a built pipeline can be set.
  Result<bool> poll(Pipeline pipeline);
  /// Builds it on this thread if no worker has begun to.
  Result<> wait(Pipeline pipeline);

  /// The handle dies at once, and views and bind groups that refer to it are refused from then on. The object lives
  /// until every command so far has run, those of the open encoder too. Null and stale handles are ignored.
  void destroy(Buffer buffer);
  void destroy(Texture texture);
  void destroy(View view);
  void destroy(Sampler sampler);
  void destroy(Shader shader);
  void destroy(BindLayout layout);
  void destroy(BindGroup group);
  void destroy(Pipeline pipeline);
  void destroy(Timer timer);

  /// Nothing if the handle is stale. The label lasts as long as the handle.
  std::optional<BufferDesc> describe(Buffer buffer) const;
  std::optional<TextureDesc> describe(Texture texture) const;

  /// Where the transitions so far have left it, those of the open encoder too. `abandon` takes those back.
  Usage usage_of(Buffer buffer) const;
  Usage usage_of(Texture texture, uint32_t mip = 0) const;

  /// Waits until fewer than `frames_in_flight` submissions are unfinished, and frees what the finished ones held.
  Result<> begin_frame();
  /// The arena for uniform blocks. It needs no encoder and no transitions. Slices last until the transaction ends.
  Ring& uniforms();
  /// The same, for bytes that commands copy from.
  Ring& uploads();
  /// Opens the one encoder. It lasts until the transaction ends.
  Result<Encoder*> begin_commands();
  /// Gives the encoder's first error, if it met one. After any error, all is as after `abandon`.
  Result<Serial> submit();
  /// Ends the transaction with nothing submitted, whether or not the encoder was opened.
  void abandon();

  Serial submitted() const;
  /// Asks the GPU how far it has come, and frees what the finished submissions held.
  Serial completed();
  Result<> wait(Serial serial);
  /// All the time that has been spent waiting for submissions.
  std::chrono::steady_clock::duration waited() const;
  /// All that has been encoded, in abandoned transactions too.
  WorkCounts encoded() const;
  /// The timer's stamps in nanoseconds, which never decrease. It never waits, and gives nothing if their submission has
  /// not finished or the GPU's clock was disturbed.
  std::span<const uint64_t> read(Timer timer);

  /// Starts to map a `readback` buffer, as the submissions so far leave it. Until `unmap`, no command may use it.
  Result<> map(Buffer buffer);
  /// The buffer's bytes, or an empty span while the GPU is not done. It never waits.
  Result<std::span<const std::byte>> mapped(Buffer buffer);
  void unmap(Buffer buffer);

  /// Whether a call has failed with `device-lost`. From then until `reopen`, all that needs the driver does.
  bool lost() const;
  /// Opens the adapter anew, as the device's descriptor said. The transaction ends, every handle is stale and every
  /// submission counts as finished. Surfaces carry on. After an error the device is lost, and this may be tried again.
  Result<> reopen();
  /// The fault strikes after so many more calls that make an object, open the encoder or submit.
  void inject(InjectedFault fault, uint32_t after = 0);

 private:
  friend class Surface;
  explicit Device(std::unique_ptr<DeviceState> state);

  /// `serial` is the submission that took the transaction's commands, if there is one.
  void end_transaction(std::optional<Serial> serial);
  Result<> collect();

  std::unique_ptr<DeviceState> state_;
};

}  // namespace limn::rhi
