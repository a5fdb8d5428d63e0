#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "base/fail.hpp"
#include "rhi/driver.hpp"

namespace limn::rhi {

class Surface;

template <class T, class H>
class Objects : public Pool<Owned<T>, H> {
 public:
  T* get(H handle) const {
    const Owned<T>* found = this->find(handle);
    return found ? found->get() : nullptr;
  }
  Result<T*> need(H handle) const {
    if (T* object = get(handle)) [[likely]]
      return object;
    return fail("stale-handle", "a {} is null or was destroyed", T::noun);
  }
  void clear() {
    this->for_each([&](H handle, const Owned<T>&) { this->remove(handle); });
  }
};

struct BoundGroup {
  BindGroupObject* object = nullptr;
  BindGroup handle;
  /// For a group with one dynamic offset: while the epoch is this, `slack` is all that a new offset must satisfy.
  uint64_t movable_in = 0;
  Slack slack;
};

/// What is set, inside a render pass or between two. It is empty after an error, and while no encoder is open.
struct Bindings {
  const PipelineObject* pipeline = nullptr;
  std::array<BoundGroup, max_bind_groups> groups;
  std::array<std::optional<uint64_t>, max_vertex_buffers> vertex_bytes;
  std::optional<uint64_t> indices;
  /// Whether all that a draw needs is set, and the two counts below hold. It spares later draws those checks.
  bool drawable = false;
  uint64_t vertices = 0;
  uint64_t instances = 0;
};

struct OpenPass {
  TargetSet targets;
  Extent size;
  bool depth_read_only = false;
};

/// The open encoder's state.
struct Recording {
  struct Change {
    Usage* usage;
    Usage was;
  };

  Commands* commands = nullptr;  ///< Null while no encoder is open.
  std::optional<Diagnostic> error;
  std::optional<OpenPass> pass;
  std::string pass_label;
  Bindings bindings;
  std::vector<Change> changes;  ///< Undone, last first, if nothing is submitted.
  std::vector<TextureObject*> surfaces;
  std::vector<TimerObject*> timers;
  std::vector<Barrier> barriers;  ///< Scratch.
};

struct DeviceState {
  DeviceState(const DeviceDesc& desc, Adapter found, std::unique_ptr<Backend> created);

  Result<Buffer> create_buffer(const BufferDesc& desc, Memory memory);
  Result<> require(Capability capability, std::string_view what) const;
  bool can_filter(TextureFormat format) const;
  bool allows_storage(TextureFormat format) const {
    return format_info(format).storage || adapter.stored_formats[static_cast<size_t>(format)];
  }

  /// Ends the handle, and keeps the object until the commands so far have run.
  template <class T, class H>
  void retire(Objects<T, H>& objects, H handle) {
    if (!objects.get(handle)) return;
    retired.push_back({submitted + (recording.commands ? 1 : 0), objects.remove(handle)});
    ++epoch;
  }

  /// Destroys every object of the backend, once the GPU is done.
  void drop_objects();

  /// Runs one command of the encoder, unless an earlier one failed.
  template <class Command>
  void encode(const Command& command) {
    LIMN_CHECK(recording.commands != nullptr);
    if (recording.error) [[unlikely]]
      return;
    if (Result<> result = command(*recording.commands); !result) [[unlikely]]
      keep_error(result.error());
  }
  void keep_error(Diagnostic& error);

  /// Looks a resource up, and checks that it is ready for `usage`.
  Result<BufferObject*> use(Buffer buffer, Usage usage) const;
  Result<TextureObject*> use(Texture texture, uint32_t first_mip, uint32_t mips, Usage usage) const;

  struct Retired {
    Serial until;
    Owned<Object> object;
  };

  Driver driver;  // First, so that it outlives its objects.
  DeviceDesc opened_with;
  Adapter adapter;
  Jobs* jobs;
  uint32_t frames_in_flight;

  Objects<BufferObject, Buffer> buffers;
  Objects<TextureObject, Texture> textures;
  Objects<ViewObject, View> views;
  Objects<SamplerObject, Sampler> samplers;
  Objects<ShaderObject, Shader> shaders;
  Objects<BindLayoutObject, BindLayout> layouts;
  Objects<BindGroupObject, BindGroup> groups;
  Objects<PipelineObject, Pipeline> pipelines;
  Objects<TimerObject, Timer> timers;
  std::vector<Retired> retired;  ///< In order of `until`.
  /// Destroyed while a worker was building them. Freeing one now would wait for that worker.
  std::vector<Owned<PipelineObject>> unwanted;
  std::vector<Surface*> surfaces;

  Serial submitted = 0;
  Serial completed = 0;
  std::chrono::steady_clock::duration waited{};
  WorkCounts encoded;
  /// Advances whenever a resource dies or changes its usage.
  uint64_t epoch = 1;

  Ring uniforms;
  Ring uploads;
  Recording recording;
  Encoder encoder{*this};
};

/// Such as `sampled|copy_source`.
std::string to_string(Usage usage);
/// Whether a resource created for `allowed` may be used as `usage`.
bool allows(Usage allowed, Usage usage);
inline bool has_filter(const SamplerDesc& desc, Filter filter) {
  return desc.filter == filter || desc.minify == filter || desc.between_mips == filter;
}
/// What a binding of this type asks of its buffer or texture.
Usage usage_for(BindingType type);
/// Holds the entries of one layout, or of all of a pipeline's, to the limits for each stage.
Result<> check_binding_counts(std::string_view label, std::span<const BindLayoutEntry> entries);
/// Checks that all that the group refers to is alive and in the usage that its binding needs.
Result<> check_resources(const DeviceState& device, BindGroupObject& group);
/// Checks formats against the limit on the bytes that a pass writes for each sample.
Result<> check_target_bytes(std::string_view label, const TargetSet& targets);
/// Whether `[offset, offset + size)` lies in `[0, length)`, with no overflow.
constexpr bool fits(uint64_t offset, uint64_t size, uint64_t length) {
  return size <= length && offset <= length - size;
}

}  // namespace limn::rhi
