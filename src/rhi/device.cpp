#include "rhi/device.hpp"

#include <algorithm>
#include <cstdlib>

#include "rhi/state.hpp"
#include "rhi/surface.hpp"

namespace limn::rhi {

std::string user_cache_folder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache == '/') return fmt::format("{}/limn", cache);
  if (const char* home = std::getenv("HOME"); home && *home == '/') return fmt::format("{}/.cache/limn", home);
  return {};
}

Result<std::unique_ptr<Device>> Device::create(const DeviceDesc& desc) {
  LIMN_LET(auto backend, create_backend(desc));
  Adapter adapter = restrict_to(desc.profile, backend->adapter());
  return std::unique_ptr<Device>(
      new Device(std::make_unique<DeviceState>(desc, std::move(adapter), std::move(backend))));
}

Device::Device(std::unique_ptr<DeviceState> state) : state_(std::move(state)) {}

Device::~Device() {
  abandon();
  state_->drop_objects();
}

Result<> Device::reopen() {
  DeviceState& state = *state_;
  if (state.opened_with.adopted) {
    return fail_system("device-lost",
                       "the device was lost, and only the application can make it again, since Limn adopted it; "
                       "destroy this engine and adopt a new device");
  }
  for (Ring* ring : {&state.uniforms, &state.uploads}) ring->drop_buffer(ring->capacity_);
  abandon();
  state.drop_objects();
  for (Surface* surface : state.surfaces) surface->close();
  state.driver.replace(nullptr);  // A window may not have two backends at once.
  state.completed = state.submitted;

  Result<std::unique_ptr<Backend>> backend = create_backend(state.opened_with);
  if (!backend) {
    return fail_system("device-lost", "the device was lost, and cannot be opened again: {}", backend.error().message);
  }
  // What was made and chosen for one adapter may not suit another.
  if (const std::string name = (*backend)->adapter().name; name != state.adapter.name) {
    return fail_system("device-lost", "{} was lost, and only {} can be opened now", state.adapter.name, name);
  }
  state.driver.replace(std::move(*backend));
  return {};
}

bool Device::lost() const { return state_->driver.lost(); }
void Device::inject(InjectedFault fault, uint32_t after) { state_->driver.inject(fault, after); }

const Adapter& Device::adapter() const { return state_->adapter; }
bool Device::can_store(TextureFormat format) const { return adapter().stored_formats[static_cast<size_t>(format)]; }
Ring& Device::uniforms() { return state_->uniforms; }
Ring& Device::uploads() { return state_->uploads; }
Serial Device::submitted() const { return state_->submitted; }
std::chrono::steady_clock::duration Device::waited() const { return state_->waited; }
WorkCounts Device::encoded() const { return state_->encoded; }

void Device::destroy(Buffer buffer) { state_->retire(state_->buffers, buffer); }
void Device::destroy(Texture texture) { state_->retire(state_->textures, texture); }
void Device::destroy(View view) { state_->retire(state_->views, view); }
void Device::destroy(Sampler sampler) { state_->retire(state_->samplers, sampler); }
void Device::destroy(Shader shader) { state_->retire(state_->shaders, shader); }
void Device::destroy(BindLayout layout) { state_->retire(state_->layouts, layout); }
void Device::destroy(BindGroup group) { state_->retire(state_->groups, group); }
void Device::destroy(Timer timer) { state_->retire(state_->timers, timer); }

void Device::destroy(Pipeline pipeline) {
  const PipelineObject* object = state_->pipelines.get(pipeline);
  if (object && object->build->running()) return state_->unwanted.push_back(state_->pipelines.remove(pipeline));
  if (object) object->build->cancel();
  state_->retire(state_->pipelines, pipeline);
}

Result<> Device::begin_frame() {
  const Serial allowed = state_->frames_in_flight - 1;
  return wait(submitted() > allowed ? submitted() - allowed : 0);
}

Result<Encoder*> Device::begin_commands() {
  if (state_->recording.commands) return fail("encoder-open", "an encoder is open; submit or abandon it first");
  LIMN_LET(state_->recording.commands, state_->driver.order([](Backend& backend) { return backend.begin(); }));
  return &state_->encoder;
}

Result<Serial> Device::submit() {
  Recording& recording = state_->recording;
  if (!recording.commands) return fail("no-encoder", "there is nothing to submit: no encoder is open");
  if (recording.pass && !recording.error) {
    recording.error = fail("pass-open", "pass '{}' was not ended", recording.pass_label).value();
  }
  if (recording.error) {
    Failure failure(std::move(*recording.error));
    abandon();
    return failure;
  }
  const Serial serial = submitted() + 1;
  Result<> result = state_->driver.submit(serial, recording.surfaces);
  end_transaction(result ? std::optional(serial) : std::nullopt);
  LIMN_TRY(std::move(result));
  return serial;
}

void Device::abandon() {
  if (state_->recording.commands) state_->driver.abandon();
  end_transaction(std::nullopt);
}

void Device::end_transaction(std::optional<Serial> serial) {
  Recording& recording = state_->recording;
  if (serial) {
    state_->submitted = *serial;
    for (TextureObject* surface : recording.surfaces) {
      surface->surface = SurfacePhase::submitted;
      surface->usage = {};
    }
  } else {
    for (size_t i = recording.changes.size(); i-- > 0;) *recording.changes[i].usage = recording.changes[i].was;
    for (DeviceState::Retired& retired : state_->retired) retired.until = std::min(retired.until, submitted());
    for (TimerObject* timer : recording.timers) timer->stamps = 0;
    ++state_->epoch;
  }
  recording.commands = nullptr;
  recording.error.reset();
  recording.pass.reset();
  recording.bindings = {};
  recording.changes.clear();
  recording.surfaces.clear();
  recording.timers.clear();
  state_->uniforms.end_transaction(serial);
  state_->uploads.end_transaction(serial);
}

Result<> Device::collect() {
  LIMN_LET(state_->completed, state_->driver.completed());
  auto& retired = state_->retired;
  const auto in_use = std::ranges::find_if(retired, [&](const auto& entry) { return entry.until > state_->completed; });
  // One by one, so that objects go in the order in which they were destroyed.
  std::for_each(retired.begin(), in_use, [](auto& entry) { entry.object.reset(); });
  retired.erase(retired.begin(), in_use);
  std::erase_if(state_->unwanted, [](const auto& pipeline) { return pipeline->build->done(); });
  state_->uniforms.release(state_->completed);
  state_->uploads.release(state_->completed);
  return {};
}

Serial Device::completed() {
  // A lost device makes no progress, and the next wait or submit says why.
  std::ignore = collect();
  return state_->completed;
}

Result<> Device::wait(Serial serial) {
  if (serial > submitted()) return fail("not-submitted", "submission {} cannot finish: it was never made", serial);
  if (serial > state_->completed) {
    const auto start = std::chrono::steady_clock::now();
    LIMN_TRY(state_->driver.wait(serial));
    state_->waited += std::chrono::steady_clock::now() - start;
  }
  return collect();
}

Result<> Device::map(Buffer buffer) {
  LIMN_LET(BufferObject* const object, state_->buffers.need(buffer));
  if (object->memory != Memory::readback) {
    return fail("usage-not-allowed", "'{}' cannot be mapped: it was not created for readback", object->label);
  }
  if (object->mapped_at) return fail("buffer-mapped", "'{}' is mapped already", object->label);
  if (object->written_by == submitted() + 1 && state_->recording.commands) {
    return fail("not-submitted", "'{}' cannot be mapped until the copy into it is submitted", object->label);
  }
  object->mapped_at = std::min(object->written_by, submitted());
  return {};
}

Result<std::span<const std::byte>> Device::mapped(Buffer buffer) {
  LIMN_LET(const BufferObject* object, state_->buffers.need(buffer));
  if (!object->mapped_at) return fail("buffer-not-mapped", "'{}' is not mapped", object->label);
  if (*object->mapped_at > state_->completed) LIMN_TRY(collect());
  if (*object->mapped_at > state_->completed) return std::span<const std::byte>();
  return std::span<const std::byte>(object->bytes, object->size);
}

void Device::unmap(Buffer buffer) {
  if (BufferObject* object = state_->buffers.get(buffer)) object->mapped_at.reset();
}

}  // namespace limn::rhi
