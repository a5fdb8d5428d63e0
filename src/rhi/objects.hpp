#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "limn/result.hpp"
#include "rhi/types.hpp"

// What the validator knows of each object. A backend derives from these to add its own handles.
namespace limn::rhi {

struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  std::string label;
};

template <class T>
using Owned = std::shared_ptr<T>;

enum class Memory : uint8_t { device, upload, readback };

struct BufferObject : Object {
  static constexpr std::string_view noun = "buffer";

  uint64_t size = 0;
  Usage allowed = Usage::undefined;
  Usage usage = Usage::undefined;  ///< Only `Memory::device` ever changes it.
  Memory memory = Memory::device;
  std::byte* bytes = nullptr;       ///< Set by the backend, for memory that the CPU sees.
  Serial written_by = 0;            ///< The last submission that was to copy into it.
  std::optional<Serial> mapped_at;  ///< The submission that must finish before the CPU may read.
};

struct TimerObject : Object {
  static constexpr std::string_view noun = "timer";

  std::vector<uint64_t> times;  ///< As many as it has room for.
  uint32_t stamps = 0;
  Serial written_by = 0;
};

enum class SurfacePhase : uint8_t { not_a_surface, acquired, submitted };

struct TextureObject : Object {
  static constexpr std::string_view noun = "texture";

  TextureDesc desc;
  std::array<Usage, max_mips> usage{};
  SurfacePhase surface = SurfacePhase::not_a_surface;

  Extent size_at(uint32_t mip) const {
    const auto halved = [mip](uint32_t length) { return std::max(length >> mip, 1U); };
    const uint32_t layers = desc.dimension == Dimension::d3 ? halved(desc.size.layers) : desc.size.layers;
    return {halved(desc.size.width), halved(desc.size.height), layers};
  }
  uint32_t array_layers() const { return desc.dimension == Dimension::d3 ? 1 : desc.size.layers; }
  bool is_depth() const { return desc.format == TextureFormat::depth32float; }
};

struct ViewObject : Object {
  static constexpr std::string_view noun = "view";

  ViewDesc desc;  ///< With its counts filled in.
  Dimension dimension = Dimension::d2;
};

struct SamplerObject : Object {
  static constexpr std::string_view noun = "sampler";

  SamplerDesc desc;
};

struct ShaderObject : Object {
  static constexpr std::string_view noun = "shader";
};

struct BindLayoutObject : Object {
  static constexpr std::string_view noun = "bind layout";

  std::vector<BindLayoutEntry> entries;
  std::vector<uint32_t> numbers;  ///< One for each entry.
  uint64_t shape = 0;             ///< A hash of both, never 0.
};

/// What a dynamic offset must keep to.
struct Slack {
  uint64_t most = 0;
  uint32_t alignment = 1;

  /// `greatest` is that of some offsets, and `bits` has every bit that any of them has.
  bool allows(uint32_t greatest, uint32_t bits) const { return greatest <= most && (bits & (alignment - 1)) == 0; }
};

struct BindGroupObject : Object {
  static constexpr std::string_view noun = "bind group";

  Owned<BindLayoutObject> layout;
  std::vector<BindGroupEntry> entries;
  std::vector<Slack> dynamic;
  uint64_t checked_in = 0;  ///< The `DeviceState::epoch` in which its resources were last found fit.
};

struct RecipeStage {
  ShaderStage stage;
  Owned<ShaderObject> shader;
  std::string entry;
};

struct RecipeVertexBuffer {
  uint32_t stride = 0;
  uint32_t reach = 0;  ///< Where an element's last attribute ends.
  bool per_instance = false;
  std::vector<VertexAttribute> attributes;
};

/// What a render pipeline and a pass must agree on.
struct TargetSet {
  std::array<TextureFormat, max_color_targets> formats{};
  uint32_t count = 0;
  uint32_t samples = 1;
  bool depth = false;

  bool operator==(const TargetSet&) const = default;
};

/// A checked pipeline descriptor that owns its parts, so that a worker can build from it.
struct PipelineRecipe {
  std::string label;
  bool compute = false;
  std::array<Owned<BindLayoutObject>, max_bind_groups> layouts;
  std::vector<RecipeStage> stages;
  std::vector<uint32_t> flags;
  std::vector<RecipeVertexBuffer> vertex_buffers;
  TargetSet targets;
  std::array<Blend, max_color_targets> blends{};
  DepthState depth;
  Topology topology = Topology::triangle_list;
  Cull cull = Cull::none;
  Raster raster;
  uint32_t patch_size = 0;  ///< Zero without tessellation.
};

/// Work that runs at most once, on the first thread to come to it.
class Task {
 public:
  explicit Task(std::function<void()> work) : work_(std::move(work)) {}

  /// Returns when the work is done, by this thread or another.
  void run() {
    std::call_once(once_, [this] {
      phase_ = Phase::running;
      work_();
      phase_ = Phase::done;
    });
  }
  /// Returns when the work is done or can no longer start.
  void cancel() {
    std::call_once(once_, [] {});
  }
  bool running() const { return phase_ == Phase::running; }
  bool done() const { return phase_ == Phase::done; }

 private:
  enum class Phase : uint8_t { queued, running, done };

  std::function<void()> work_;
  std::once_flag once_;
  std::atomic<Phase> phase_ = Phase::queued;
};

struct PipelineObject final : Object {
  static constexpr std::string_view noun = "pipeline";

  ~PipelineObject() override { build->cancel(); }

  PipelineRecipe recipe;
  std::array<uint64_t, max_bind_groups> shapes{};  ///< 0 for an unused group.
  /// The job queue shares it, and may hold it for longer than the device lives.
  std::shared_ptr<Task> build;
  Result<Owned<Object>> native;  ///< Belongs to `build` until that is done.
  bool with_driver = false;      ///< `Backend::finish_pipeline` has yet to say how it ended.
};

}  // namespace limn::rhi
