#include "limn/resources.hpp"

#include <algorithm>

#include "base/succeed.hpp"
#include "live/core.hpp"

namespace limn {

using live::Access;
using live::ResourceState;

namespace {

constexpr rhi::Usage copies = rhi::Usage::copy_source | rhi::Usage::copy_target;

Result<std::shared_ptr<ResourceState>> create_resource(const std::shared_ptr<live::Core>& core, engine::Recipe recipe) {
  engine::Resources& resources = core->engine.resources();
  auto state = std::make_shared<ResourceState>();
  state->core = core;
  state->shape = recipe.shape;
  state->usage = recipe.usage;
  recipe.keeps_uploads = core->keep_uploads;
  if (recipe.shape.is_buffer()) {
    LIMN_LET(state->id, resources.create_buffer(std::move(recipe)));
  } else {
    LIMN_LET(state->id, resources.create_texture(std::move(recipe)));
  }
  LIMN_TRY(resources.resolve(state->id));
  return state;
}

Result<> upload(const ResourceState* resource, std::span<const std::byte> bytes, uint64_t offset) {
  if (!resource) return fail("null-handle", "the texture or buffer is null");
  if (resource->shape.format == TextureFormat::depth32float) {
    return fail("bad-upload", "`{}` holds depth, which only a pass can write", resource->label());
  }
  engine::Resources& resources = resource->core->engine.resources();
  if (resources.lost(resource->id) && bytes.size() < resource->shape.bytes) {
    return fail("contents-lost", "what was in `{}` has been lost; write all of it before any part", resource->label());
  }
  return resources.upload(resource->id, bytes, offset);
}

/// Pads the data to whole words.
Result<Buffer> create_buffer(const std::shared_ptr<live::Core>& core, std::string label, rhi::Usage usage,
                             std::span<const std::byte> data) {
  if (data.empty()) return fail("empty-resource", "a buffer needs at least one byte");
  LIMN_LET(auto state,
           create_resource(core, {std::move(label), engine::buffer_shape(align_up(data.size(), 4)), usage | copies}));
  const size_t whole = data.size() / 4 * 4;
  LIMN_TRY(upload(state.get(), data.first(whole), 0));
  std::array<std::byte, 4> rest{};
  std::ranges::copy(data.subspan(whole), rest.begin());
  if (whole != data.size()) LIMN_TRY(upload(state.get(), rest, whole));
  return Access::wrap<Buffer>(std::move(state));
}

/// Structs and plain bytes may hold anything.
bool can_fill(Bytes::Number number, const VertexAttribute& attribute) {
  if (number.size <= 1) return true;
  const bool takes_floats = attribute.format <= VertexFormat::float32x4;
  const bool takes_doubles = attribute.type.find("f64") != std::string::npos;
  if (number.size == sizeof(double))
    return number.is_float && !takes_floats && (takes_doubles || attribute.type.empty());
  return number.size == sizeof(float) && number.is_float == takes_floats && !takes_doubles;
}

}  // namespace

namespace live {

ResourceState::~ResourceState() { core->engine.resources().destroy(id); }

std::string_view ResourceState::label() const { return core->engine.resources().find(id)->label; }

graph::Version ResourceState::import(graph::Graph& graph) const {
  if (shape.is_buffer()) return graph.import(engine::BufferId{id});
  return graph.import(engine::TextureId{id});
}

Result<> check_own(const Core& core, const ResourceState* resource) {
  if (!resource) return fail("null-handle", "a texture or buffer is null");
  if (resource->core.get() == &core) return succeed();
  return fail("wrong-engine", "`{}` belongs to another engine", resource->label());
}

ReadbackState::~ReadbackState() { core->engine.readbacks().cancel(id); }

}  // namespace live

Result<Buffer> Engine::vertices(const VertexLayout& layout, Bytes data) const {
  const size_t stride = layout.stride;
  if (stride == 0 || data.all.size() % stride != 0 || (stride % data.item_size != 0 && data.item_size % stride != 0)) {
    return fail("vertex-mismatch", "{} items of {} bytes do not make vertices of {} bytes, as the layout has them",
                data.all.size() / data.item_size, data.item_size, stride);
  }
  for (const VertexAttribute& attribute : layout.attributes) {
    if (can_fill(data.number, attribute)) continue;
    return fail("vertex-mismatch", "{}-bit {} cannot fill the {} input at location {}", 8 * data.number.size,
                data.number.is_float ? "floats" : "integers", attribute.type.empty() ? "vertex" : attribute.type,
                attribute.location);
  }
  LIMN_LET(Buffer buffer, vertices(data));
  Access::state(buffer)->vertex_signature.emplace(layout);
  return buffer;
}

Result<Buffer> Engine::vertices(Bytes data) const {
  return create_buffer(state_, "vertices", rhi::Usage::vertex, data.all);
}

Result<Buffer> Engine::indices(Bytes data) const {
  if (data.item_size != 2 && data.item_size != 4) return fail("wrong-type", "an index must have 16 or 32 bits");
  LIMN_LET(Buffer buffer, create_buffer(state_, "indices", rhi::Usage::index, data.all));
  Access::state(buffer)->index_size = static_cast<uint32_t>(data.item_size);
  Access::state(buffer)->index_count = data.all.size() / data.item_size;
  return buffer;
}

Result<Buffer> Engine::buffer(Bytes data) const {
  const rhi::Usage storage = supports(ShaderFeature::compute) ? rhi::Usage::storage : rhi::Usage::undefined;
  return create_buffer(state_, "buffer", rhi::Usage::uniform | storage, data.all);
}

Result<Texture> Engine::texture(const TextureOptions& options, Bytes pixels) const {
  const std::optional<rhi::Dimension> dimension = engine::dimension_of(options.dimension);
  if (!dimension) return fail("bad-dimension", "`{}` must be 2D, an array of 2D layers, a cube or 3D", options.label);
  engine::Shape shape = engine::texture_shape({options.width, options.height, options.layers}, options.format);
  shape.dimension = *dimension;
  rhi::Usage usage = copies | rhi::Usage::sampled;
  if (shape.dimension == rhi::Dimension::d2) usage |= rhi::Usage::attachment;
  if (options.storage) usage |= rhi::Usage::storage;
  LIMN_LET(auto state, create_resource(state_, {options.label, shape, usage}));
  if (!pixels.all.empty()) {
    LIMN_TRY(upload(state.get(), pixels.all, 0));
  } else if (options.storage) {
    LIMN_TRY(upload(state.get(), std::vector<std::byte>(shape.content_bytes()), 0));
  }
  return Access::wrap<Texture>(std::move(state));
}

uint64_t Buffer::size() const { return state_ ? state_->shape.bytes : 0; }
Result<> Buffer::write(Bytes bytes, uint64_t offset) const { return upload(state_.get(), bytes.all, offset); }

uint32_t Texture::width() const { return state_ ? state_->shape.width : 0; }
uint32_t Texture::height() const { return state_ ? state_->shape.height : 0; }
Result<> Texture::write(Bytes pixels) const { return upload(state_.get(), pixels.all, 0); }

bool Readback::ready() const { return !state_ || state_->core->engine.readbacks().finished(state_->id); }

Result<std::vector<std::byte>> Readback::take() const {
  if (!state_) return fail("no-readback", "the readback is null");
  std::vector<std::byte> contents(state_->bytes);
  LIMN_TRY(state_->core->engine.readbacks().take(state_->id, contents));
  return contents;
}

}  // namespace limn
