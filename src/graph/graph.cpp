#include "graph/graph.hpp"

#include <atomic>

#include "graph/profiler.hpp"

namespace limn::graph {
namespace {

uint32_t next_frame_id() {
  static std::atomic<uint32_t> last = 0;
  const uint32_t id = ++last;
  return id != 0 ? id : ++last;
}

Failure destroyed_import(std::string_view name) {
  return fail("destroyed-resource", "`{}` cannot be imported, because it has been destroyed", name);
}

}  // namespace

void Frame::refuse(Failure failure) {
  if (status) status = std::move(failure);
}

Failure Frame::in_pass(uint32_t pass, Failure failure) const {
  const Label& label = passes[pass].label;
  Diagnostic& error = failure.value();
  error.message = fmt::format("pass `{}`: {}", label.name, error.message);
  if (label.place && error.place.file.empty()) error.place = *label.place;
  return failure;
}

void PassBuilder::after(const PassBuilder& earlier) {
  if (!open()) return;
  if (earlier.frame_id_ == frame_id_ && earlier.pass_ < pass_)
    return frame_.outline.dependencies.push_back(earlier.pass_);
  refuse(fail("dependency-cycle", "can run only after an earlier pass of this frame"));
}

void PassBuilder::refuse(Failure failure) {
  frame_.refuse(frame_.id == frame_id_ ? frame_.in_pass(pass_, std::move(failure)) : std::move(failure));
}

void PassBuilder::refuse_closed() {
  refuse(fail("pass-closed", "declare all of a pass before the next is added or the frame ends"));
}

void PassBuilder::refuse_handle(Version version) {
  refuse(fail("stale-handle", "uses a handle that is {}",
              version ? "from another frame; create or import it again" : "null"));
}

Graph::Graph(engine::Engine& engine) : engine_(engine), profiler_(std::make_unique<Profiler>(engine, frame_)) {
  reset();
}

Graph::~Graph() = default;

void Graph::reset() {
  profiler_->forget_declarations();
  frame_.id = next_frame_id();
  frame_.open_pass = none;
  frame_.outline.resources.clear();
  frame_.outline.passes.clear();
  frame_.outline.accesses.clear();
  frame_.outline.dependencies.clear();
  frame_.resources.clear();
  frame_.imports.clear();
  frame_.passes.clear();
  frame_.clears.clear();
  frame_.arena.reset();
  frame_.status = {};
}

Version Graph::import(std::string_view name, const ResourceOutline& outline, const engine::Allocation& allocation,
                      engine::ResourceId id) {
  std::vector<uint32_t>& table = allocation.texture ? import_of_texture_ : import_of_buffer_;
  const uint32_t key = allocation.texture ? allocation.texture.index : allocation.buffer.index;
  if (key >= table.size()) table.resize(key + 1);
  uint32_t& known = table[key];
  if (known < frame_.imports.size()) {
    const Frame::Import& import = frame_.imports[known];
    if (import.allocation.texture == allocation.texture && import.allocation.buffer == allocation.buffer) {
      return {frame_.id, import.resource, frame_.resources[import.resource].last_writer};
    }
  }
  known = static_cast<uint32_t>(frame_.imports.size());
  const std::span<const char> kept_name = frame_.arena.copy(std::span(name));
  const Version version = frame_.add_resource({kept_name.data(), kept_name.size()}, outline);
  frame_.resources.back().import = known;
  frame_.imports.push_back({allocation, id, version.resource});
  return version;
}

Version Graph::import_held(engine::ResourceId id, engine::Side side) {
  Result<engine::Copy> copy = engine_.resources().resolve(id, side);
  if (!copy) {
    refuse(Failure(std::move(copy.error())));
    return {};
  }
  const engine::Recipe& recipe = *engine_.resources().find(id);
  Version version = import(recipe.label, {recipe.shape, recipe.usage, copy->valid}, copy->allocation, id);
  frame_.outline.resources[version.resource].valid = copy->valid;  // An upload may have been queued since.
  if (side == engine::Side::committed) version.writer = none;
  return version;
}

Texture Graph::import(std::string_view name, rhi::Texture texture, rhi::View view, bool valid) {
  const std::optional<rhi::TextureDesc> desc = engine_.device().describe(texture);
  if (!desc) {
    refuse(destroyed_import(name));
    return {};
  }
  engine::Shape shape = engine::texture_shape(desc->size, desc->format, desc->samples);
  shape.dimension = desc->dimension;
  shape.mips = static_cast<uint8_t>(desc->mips);
  return {import(name, {shape, desc->usage, valid}, {texture, view}, {})};
}

Buffer Graph::import(std::string_view name, rhi::Buffer buffer, bool valid) {
  const std::optional<rhi::BufferDesc> desc = engine_.device().describe(buffer);
  if (!desc) {
    refuse(destroyed_import(name));
    return {};
  }
  return {import(name, {engine::buffer_shape(desc->size), desc->usage, valid}, {.buffer = buffer}, {})};
}

History Graph::history(engine::TextureId id) {
  History history{import(id), import(id, engine::Side::back)};
  if (!history.previous || !history.next) return {};
  frame_.imports[frame_.resources[history.next.resource].import].flips = true;
  history.valid = frame_.outline.resources[history.previous.resource].valid != 0;
  if (history.valid) return history;

  // A transient stands in, because clearing the texture itself would make it pass for valid in the next frame.
  const engine::Shape blank_shape = shape(history.previous);
  const Texture blank = create_texture(frame_.resources[history.previous.resource].name, blank_shape);
  ScenePass pass = add_scene_pass({"blank history"});
  history.previous =
      blank_shape.format == TextureFormat::depth32float ? pass.depth(blank, 0.0F) : pass.color(blank, Color{});
  return history;
}

bool Graph::allows(Version resource, rhi::Usage usage) const {
  if (resource.frame != frame_.id) return false;
  const ResourceOutline& outline = frame_.outline.resources[resource.resource];
  return !outline.imported() || has_all(outline.allowed, usage);
}

Texture Graph::samples_of(Texture resolved) const {
  const std::vector<Access>& accesses = frame_.outline.accesses;
  if (resolved.frame != frame_.id || resolved.writer == none || accesses[resolved.writer].role != Role::resolve)
    return {};
  const Texture samples{{frame_.id, accesses[resolved.writer - 1].resource, resolved.writer - 1}};
  return latest(samples) == samples ? samples : Texture();
}

std::string_view Graph::name(Version resource) const {
  return resource.frame == frame_.id ? frame_.resources[resource.resource].name : std::string_view();
}

engine::Shape Graph::shape(Version resource) const {
  return resource.frame == frame_.id ? frame_.outline.resources[resource.resource].shape : engine::Shape{};
}

}  // namespace limn::graph
