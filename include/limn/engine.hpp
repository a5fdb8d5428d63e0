#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "limn/frame.hpp"
#include "limn/library.hpp"

namespace limn {

/// `null` checks everything and draws nothing. A browser has `webgpu` in place of `vulkan`, and its `gles` is WebGL2.
enum class Backend : uint8_t { vulkan, gles, null, webgpu };

#ifdef __EMSCRIPTEN__
inline constexpr Backend best_backend = Backend::webgpu;
#else
inline constexpr Backend best_backend = Backend::vulkan;
#endif

struct EngineOptions {
  Backend backend = best_backend;
  /// Of the textures that are given to `begin_frame`. An adopted device has its surface's, and a browser its canvas's.
  TextureFormat window_format = TextureFormat::rgba8unorm_srgb;
  /// The threads that build pipelines: by default, one for each core but one. With 0, `begin_frame` builds them, and so
  /// always has all that the library has compiled.
  std::optional<unsigned> workers;
  bool cache_on_disk = true;  ///< Keeps the driver's builds in the user's cache folder.
  bool validate = false;      ///< Turns on the graphics API's own validation. Limn's is always on.
  /// Keeps a copy of what is uploaded to textures and buffers, so that it comes back after the device was lost.
  bool keep_uploads = true;
  /// Gets `not-rebuilt` and `device-restored` warnings inside `begin_frame`, and what validation says on any thread.
  OnDiagnostic on_diagnostic = print_diagnostic;
};

/// Draws with a library's programs on one device. Copies are the same engine, and it lives until all that it made is
/// gone. One thread may use it and those things at a time; on GLES, only the thread that made it.
class Engine {
 public:
  /// On the best device there is, with no window of its own. `limn/vulkan.hpp` adopts an application's.
  static Result<Engine> create(Library library, const EngineOptions& options = {});

  const std::string& device_name() const;
  bool supports(ShaderFeature feature) const;

  /// Waits until it is built. An equal program with equal options gives the same pipeline.
  Result<Pipeline> pipeline(const ProgramName& program, PipelineOptions options = {}) const;
  /// Waits until all that the library has heard of is compiled and built, so that the next frame has it.
  void catch_up() const;
  /// How many GPU pipelines it has begun to build.
  uint64_t pipelines_built() const;

  /// For pipelines that derive this layout. Any other derived layout refuses it.
  Result<Buffer> vertices(const VertexLayout& layout, Bytes data) const;
  /// For pipelines with `vertex_buffers` of their own.
  Result<Buffer> vertices(Bytes data) const;
  /// Of 16 or 32 bits each.
  Result<Buffer> indices(Bytes data) const;
  /// For a `var<storage>` or a `var<uniform>`, as WGSL lays it out.
  Result<Buffer> buffer(Bytes data) const;
  /// Without pixels it cannot be read until something writes it.
  Result<Texture> texture(const TextureOptions& options, Bytes pixels = {}) const;
  Result<BindGroup> bind_group(const Result<BindLayout>& layout, Values values = {}) const;

  /// The sync point: pipelines that have been rebuilt take their new code here, all together. It waits for the GPU if
  /// two frames are in flight, and never for a compiler. A frame that is still open is dropped. If the device has been
  /// lost, it first opens it again and rebuilds every pipeline. In a browser, the window is by default the canvas.
  Frame begin_frame(const Texture& window = {}) const;

  /// Between frames. These wait for the GPU, and give tight rows from the top.
  Result<std::vector<std::byte>> read(const Texture& texture) const;
  Result<std::vector<std::byte>> read(const Buffer& buffer) const;

 private:
  friend struct live::Access;
  explicit Engine(std::shared_ptr<live::Core> state) : state_(std::move(state)) {}

  std::shared_ptr<live::Core> state_;
};

}  // namespace limn
