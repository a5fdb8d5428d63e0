#include "rhi/backend.hpp"

#include <cstdlib>

#include "base/fail.hpp"
#include "rhi/null/probe.hpp"

namespace limn::rhi::null {
namespace {

void note(NullProbe& probe, std::string_view event, std::string_view label = {}) {
  if (!probe.logging) return;
  probe.log.push_back(label.empty() ? std::string(event) : fmt::format("{} {}", event, label));
}

/// Counts down to zero, and says whether there was anything left.
template <class Counter>
bool take_one(Counter& counter) {
  if (counter == 0) return false;
  --counter;
  return true;
}

template <class Base, ObjectKind Kind>
class Counted : public Base {
 public:
  explicit Counted(NullProbe& probe, std::string_view name = {}) : probe_(probe) {
    ++probe.creations[static_cast<size_t>(Kind)];
    if (logged) note(probe, "create", name);
  }
  ~Counted() override {
    ++probe_.destructions[static_cast<size_t>(Kind)];
    if (logged) note(probe_, "destroy", this->label);
  }

 private:
  static constexpr bool logged = Kind <= ObjectKind::view;

  NullProbe& probe_;
};

struct NullBuffer final : Counted<BufferObject, ObjectKind::buffer> {
  using Counted::Counted;
  ~NullBuffer() override { std::free(bytes); }
};

struct NullTimer final : TimerObject {
  mutable std::vector<uint64_t> stamped;
};

class NullCommands final : public Commands {
 public:
  explicit NullCommands(NullProbe& probe) : probe_(probe) {}

  void barriers(std::span<const Barrier> barriers) override {
    probe_.encoded.transitions += barriers.size();
    if (!probe_.logging) return;
    for (const Barrier& barrier : barriers) {
      note(probe_, "transition", barrier.texture ? barrier.texture->label : barrier.buffer->label);
    }
  }
  void clear(BufferSide target, uint64_t) override { copy_to(target.buffer); }
  void copy(BufferSide, BufferSide target, uint64_t) override { copy_to(target.buffer); }
  void copy(BufferSide, TextureSide target, Extent) override { copy_to(target.texture); }
  void copy(TextureSide, BufferSide target, Extent) override { copy_to(target.buffer); }
  void copy(TextureSide, TextureSide target, Extent) override { copy_to(target.texture); }

  void begin_render_pass(const RenderPassDesc& desc, const PassViews&) override {
    ++probe_.encoded.render_passes;
    note(probe_, "pass", desc.label);
  }
  void end_render_pass() override {}
  void set_pipeline(const PipelineObject& pipeline) override {
    ++probe_.encoded.pipelines;
    note(probe_, "pipeline", pipeline.label);
  }
  void set_bind_group(uint32_t, const BindGroupObject&, std::span<const uint32_t>) override {
    ++probe_.encoded.bind_groups;
  }
  void set_vertex_buffer(uint32_t, const BufferObject&, uint64_t) override {}
  void set_index_buffer(const BufferObject&, IndexFormat, uint64_t) override {}
  void set_viewport(Rect) override {}
  void set_scissor(Rect) override {}

  void draw(const Draw& draw, bool) override {
    ++probe_.encoded.draws;
    if (probe_.logging) note_draw(draw.count, draw.instances);
  }
  void draw_run(const DrawRun& run, const BindGroupObject&) override {
    probe_.encoded.bind_groups += run.draws.size();
    probe_.encoded.draws += run.draws.size();
    if (!probe_.logging) return;
    for (const RunDraw& draw : run.draws) note_draw(draw.count, draw.instances);
  }
  void draw_indirect(BufferSide, bool indexed) override { draw({}, indexed); }
  void dispatch(uint32_t, uint32_t, uint32_t) override {
    ++probe_.encoded.dispatches;
    note(probe_, "dispatch");
  }
  void dispatch_indirect(BufferSide) override { dispatch(0, 0, 0); }
  void stamp(const TimerObject& timer, uint32_t index) override {
    const CommandCounts& done = probe_.encoded;
    static_cast<const NullTimer&>(timer).stamped[index] =
        (done.draws + done.dispatches + done.copies) * probe_.command_nanoseconds;
  }

 private:
  void copy_to(const Object& target) {
    ++probe_.encoded.copies;
    note(probe_, "copy to", target.label);
  }
  [[gnu::noinline]] void note_draw(uint32_t count, uint32_t instances) {
    note(probe_, "draw", fmt::format("{}x{}", count, instances));
  }

  NullProbe& probe_;
};

class NullSwapchain final : public Swapchain {
 public:
  TextureFormat format() const override { return TextureFormat::bgra8unorm; }
  Result<std::optional<SwapchainImage>> acquire(Extent size) override { return SwapchainImage{texture_, view_, size}; }
  Result<> present() override { return {}; }

 private:
  Owned<TextureObject> texture_ = std::make_shared<TextureObject>();
  Owned<ViewObject> view_ = std::make_shared<ViewObject>();
};

class NullBackend final : public Backend {
 public:
  explicit NullBackend(NullProbe* probe) : probe_(probe ? *probe : own_probe_) {}

  Adapter adapter() const override { return null::adapter(); }

  Result<Owned<BufferObject>> create_buffer(const BufferDesc& desc, Memory memory) override {
    if (take_one(probe_.failing_allocations)) return out_of_memory(desc.label);
    auto buffer = std::make_shared<NullBuffer>(probe_, desc.label);
    if (memory == Memory::device) return buffer;
    buffer->bytes = static_cast<std::byte*>(std::calloc(desc.size, 1));
    if (!buffer->bytes) return out_of_memory(desc.label);
    return buffer;
  }
  Result<Owned<TextureObject>> create_texture(const TextureDesc& desc) override {
    if (take_one(probe_.failing_allocations)) return out_of_memory(desc.label);
    return std::make_shared<Counted<TextureObject, ObjectKind::texture>>(probe_, desc.label);
  }
  Result<Owned<ViewObject>> create_view(const TextureObject& texture, const ViewDesc&, Dimension) override {
    return std::make_shared<Counted<ViewObject, ObjectKind::view>>(probe_, texture.label);
  }
  Result<Owned<SamplerObject>> create_sampler(const SamplerDesc&) override {
    return std::make_shared<Counted<SamplerObject, ObjectKind::sampler>>(probe_);
  }
  Result<Owned<ShaderObject>> create_shader(const ShaderDesc&) override {
    return std::make_shared<Counted<ShaderObject, ObjectKind::shader>>(probe_);
  }
  Result<Owned<BindLayoutObject>> create_bind_layout(const BindLayoutDesc&) override {
    return std::make_shared<Counted<BindLayoutObject, ObjectKind::bind_layout>>(probe_);
  }
  Result<Owned<BindGroupObject>> create_bind_group(std::string_view, BindLayoutObject&,
                                                   std::span<const BoundResource>) override {
    return std::make_shared<Counted<BindGroupObject, ObjectKind::bind_group>>(probe_);
  }
  Result<Owned<TimerObject>> create_timer(uint32_t capacity) override {
    auto timer = std::make_shared<NullTimer>();
    timer->stamped.resize(capacity);
    return timer;
  }
  bool read(TimerObject& timer) override {
    timer.times = static_cast<NullTimer&>(timer).stamped;
    return true;
  }
  Result<Owned<Object>> build_pipeline(const PipelineRecipe& recipe) override {
    const std::scoped_lock lock(building_);
    if (take_one(probe_.failing_pipelines)) return fail_system("pipeline-failed", "cannot build '{}'", recipe.label);
    return std::make_shared<Counted<Object, ObjectKind::pipeline>>(probe_);
  }
  Result<std::unique_ptr<Swapchain>> create_swapchain(Window&) override { return std::make_unique<NullSwapchain>(); }

  Result<Commands*> begin() override {
    ++probe_.encoded.encoders;
    return &commands_;
  }
  Result<> submit(Serial serial, std::span<TextureObject* const>) override {
    LIMN_TRY(check_alive());
    if (take_one(probe_.failing_submits)) return out_of_memory("a submission");
    ++probe_.submits;
    note(probe_, "submit");
    submitted_ = serial;
    if (!probe_.hold_submissions) probe_.finished = serial;
    return {};
  }
  void abandon() override {
    ++probe_.abandons;
    note(probe_, "abandon");
  }
  Result<Serial> completed() override {
    LIMN_TRY(check_alive());
    probe_.finished = probe_.hold_submissions ? std::min(probe_.finished, submitted_) : submitted_;
    return probe_.finished;
  }
  Result<> wait(Serial serial) override {
    LIMN_LET(const Serial finished, completed());
    if (finished >= serial) return {};
    ++probe_.stalls;
    probe_.finished = serial;
    return {};
  }

 private:
  static Failure out_of_memory(std::string_view what) { return fail_system("out-of-memory", "no memory for {}", what); }
  Result<> check_alive() const { return probe_.lost ? fail_system("device-lost", "the device was lost") : Result<>(); }

  NullProbe own_probe_;
  NullProbe& probe_;
  NullCommands commands_{probe_};
  std::mutex building_;
  Serial submitted_ = 0;
};

}  // namespace

Adapter adapter() {
  Adapter adapter{.name = "Null", .driver = "runs no commands", .backend = BackendKind::null};
  for (uint32_t i = 0; i < capability_count; ++i) adapter.capabilities.set(static_cast<Capability>(i));
  // As on a desktop card, so that CPU times measured here carry over.
  adapter.limits = {.texture_size = 16384,
                    .texture_layers = 2048,
                    .buffer_bytes = 1U << 31U,
                    .storage_binding_bytes = 1U << 31U,
                    .uniform_alignment = 64,
                    .storage_alignment = 16,
                    .workgroup_invocations = 1024,
                    .workgroup_size = {1024, 1024, 64},
                    .workgroup_bytes = 48 << 10};
  for (uint32_t format = 0; format < texture_format_count; ++format) {
    const FormatInfo& info = format_info(static_cast<TextureFormat>(format));
    adapter.stored_formats[format] = !info.srgb && static_cast<TextureFormat>(format) != TextureFormat::depth32float;
  }
  adapter.least_subgroup_size = 32;
  return adapter;
}

std::unique_ptr<Backend> create_backend(const DeviceDesc& desc) { return std::make_unique<NullBackend>(desc.probe); }

}  // namespace limn::rhi::null
