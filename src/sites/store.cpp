#include "sites/store.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace limn::sites {
namespace {

constexpr TextureFormat canvas_format = TextureFormat::rgba16float;
constexpr Color opaque_black{0, 0, 0, 1};

Result<TextureFormat> float_format(Word format) {
  if (format < float_format_count) return static_cast<TextureFormat>(format);
  return fail("bad-format", "a program's textures need a format that reads as floats");
}

std::string_view name_of(rhi::Dimension dimension) {
  constexpr std::array names{"a texture", "an array texture", "a cube texture", "a 3D texture"};
  return names[static_cast<size_t>(dimension)];
}

/// For recipes of our own, whose sizes have been checked.
template <class Id>
Id created(const Result<Id>& id) {
  LIMN_CHECK(id.has_value());
  return *id;
}

engine::Recipe mesh_recipe(uint64_t bytes, rhi::Usage usage) {
  return {usage == rhi::Usage::vertex ? "mesh vertices" : "mesh indices", engine::buffer_shape(bytes),
          usage | rhi::Usage::copy_target};
}

engine::BufferId create_filled(engine::Resources& resources, std::span<const std::byte> bytes, rhi::Usage usage) {
  if (bytes.empty()) return {};
  engine::Recipe recipe = mesh_recipe(bytes.size(), usage);
  recipe.contents = std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
  return created(resources.create_buffer(std::move(recipe)));
}

}  // namespace

Store::Store(engine::Engine& engine, rhi::Extent canvas_size, bool kernels_on_vm)
    : device_(engine.device()),
      resources_(engine.resources()),
      limits_(device_.adapter().limits),
      buffers_(engine, heap_, kernels_on_vm) {
  use_canvas(add_blank(engine::texture_shape(canvas_size, canvas_format), 1, opaque_black));
  canvas_ref_ = refer_to(canvas_slot_);
  heap_.pin(canvas_ref_);
  textures_.items[ended_slot_].loan = Loan::ended;
}

Store::~Store() {
  for (Texture& texture : textures_.items) destroy(texture);
  for (Mesh& mesh : meshes_.items) destroy(mesh);
}

Result<> Store::check_size(std::string_view what, int64_t width, int64_t height) const {
  if (width <= 0 || height <= 0) {
    return fail("bad-size", "{} cannot be {}x{}; both sides must be at least 1", what, width, height);
  }
  if (std::max(width, height) > limits_.texture_size) {
    return fail("too-large", "{} cannot be {}x{}; this device's limit is {} a side", what, width, height,
                limits_.texture_size);
  }
  return {};
}

rhi::Extent Store::scaled(rhi::Extent canvas, float scale) const {
  const auto side = [&](double length) {
    return static_cast<uint32_t>(std::clamp<double>(std::round(length * scale), 1, limits_.texture_size));
  };
  return {side(canvas.width), side(canvas.height)};
}

uint32_t Store::add_blank(const engine::Shape& shape, float scale, const Color& blank) {
  const uint32_t slot = textures_.take();
  Texture& texture = textures_.items[slot];
  texture.shape = shape;
  texture.scale = scale;
  texture.blank = blank;
  texture.staged.clear = texture.committed.clear = blank;
  texture.mirror = Mirror(texture.shape, blank, nullptr);
  heap_.note_growth(texture.shape.content_bytes());
  return slot;
}

Ref Store::refer_to(uint32_t texture) { return heap_.make_resource(vm::ResourceKind::texture, texture); }

Result<Ref> Store::make_blank_texture(int64_t width, int64_t height, Word format) {
  LIMN_TRY(check_size("a texture", width, height));
  LIMN_LET(const TextureFormat checked, float_format(format));
  const rhi::Extent size{static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
  return refer_to(add_blank(engine::texture_shape(size, checked), 0, {}));
}

Result<> Store::check_layered(const engine::Shape& shape) const {
  const bool volume = shape.dimension == rhi::Dimension::d3;
  const auto refuse = [&](uint64_t limit, std::string_view unit) {
    return fail("too-large", "{} cannot be {}; this device's limit is {} {}", name_of(shape.dimension),
                size_name(shape), limit, unit);
  };
  const uint32_t side = volume ? limits_.texture_size_3d : limits_.texture_size;
  if (std::max({shape.width, shape.height, volume ? shape.layers : 1}) > side) return refuse(side, "a side");
  if (!volume && shape.layers > limits_.texture_layers) return refuse(limits_.texture_layers, "layers");
  // No API gives a limit on a texture's bytes, and the largest sides make for more than any device holds.
  const uint64_t bytes = buffers_.on_vm() ? max_mirrored_bytes : std::max(max_mirrored_bytes, limits_.buffer_bytes);
  if (shape.content_bytes() <= bytes) return {};
  return refuse(bytes,
                fmt::format("bytes, and in `{}` this takes {}", format_info(shape.format).name, shape.content_bytes()));
}

Result<Ref> Store::make_layered_texture(rhi::Dimension dimension, std::array<int32_t, 3> size, Word format) {
  if (std::ranges::min(size) <= 0) {
    return fail("bad-size", "{} cannot be {}x{}x{}; each side must be at least 1", name_of(dimension), size[0], size[1],
                size[2]);
  }
  LIMN_LET(const TextureFormat checked, float_format(format));
  engine::Shape shape = engine::texture_shape(std::bit_cast<rhi::Extent>(size), checked);
  shape.dimension = dimension;
  LIMN_TRY(check_layered(shape));
  return refer_to(add_blank(shape, 0, {}));
}

Result<Ref> Store::make_scaled_texture(float scale, Word format) {
  if (!(scale > 0)) return fail("bad-size", "a texture's scale must be above 0, and this is {}", scale);
  const rhi::Extent canvas = canvas_->shape.size();
  if (std::round(static_cast<double>(std::max(canvas.width, canvas.height)) * scale) > limits_.texture_size) {
    return fail("too-large", "a texture cannot be {} times the canvas's {}x{}; this device's limit is {} a side", scale,
                canvas.width, canvas.height, limits_.texture_size);
  }
  LIMN_LET(const TextureFormat checked, float_format(format));
  return refer_to(add_blank(engine::texture_shape(scaled(canvas, scale), checked), scale, {}));
}

Result<Ref> Store::make_image(std::string label, rhi::Extent size, TextureFormat format, engine::SharedBytes pixels) {
  LIMN_TRY(check_size(label, size.width, size.height));
  LIMN_TRY(float_format(static_cast<Word>(format)));
  if (!pixels) return fail("bad-upload", "`{}` has no pixels", label);
  const engine::Shape shape = engine::texture_shape({size.width, size.height}, format);
  LIMN_LET(const engine::TextureId plain, resources_.create_texture({label, shape, usage_for(shape), pixels}));
  const engine::TextureId with_mips =
      created(resources_.create_texture({std::move(label), shape.with_mips(), usage_for(shape), std::move(pixels)}));
  return add_image({new Image{plain, with_mips}, [&resources = resources_](const Image* image) {
                      resources.destroy(image->plain);
                      resources.destroy(image->with_mips);
                      delete image;
                    }});
}

Result<Ref> Store::clone_image(Ref original) {
  const Texture* source = texture(original);
  if (!source || !source->image) return fail("no-resource", "only a texture that was made from pixels can be cloned");
  return add_image(source->image);
}

Ref Store::add_image(std::shared_ptr<const Image> image) {
  const uint32_t slot = textures_.take();
  Texture& texture = textures_.items[slot];
  const engine::Recipe& recipe = *resources_.find(image->plain);
  texture.shape = recipe.shape;
  texture.mirror = Mirror(recipe.shape, {}, recipe.contents);
  texture.image = std::move(image);
  return refer_to(slot);
}

Ref Store::make_stand_in() {
  const Ref ref = refer_to(textures_.take());
  heap_.pin(ref);
  return ref;
}

void Store::lend(Ref stand_in, graph::Texture target, const engine::Shape& shape) {
  Texture& lent = *texture(stand_in);
  lent.shape = shape;
  lent.lent = target;
  lent.loan = Loan::surface;
  lent.staged = lent.committed = {.clear = Color{}};
}

Ref Store::lend(graph::Texture target, const engine::Shape& shape, Loan loan) {
  const Ref stand_in = heap_.make_borrowed(textures_.take());
  heap_.pin(stand_in);
  lend(stand_in, target, shape);
  Texture& lent = *texture(stand_in);
  lent.loan = loan;
  lent.staged = lent.committed = {.mips = shape.mips > 1};
  return stand_in;
}

void Store::end_loan(Ref stand_in) {
  release(vm::ResourceKind::texture, heap_.resource(stand_in));
  heap_.rebind(stand_in, ended_slot_);
  heap_.unpin(stand_in);
}

Result<> Store::check_mesh(std::span<const VertexRecord> vertices, std::span<const uint32_t> indices) const {
  if (const size_t bytes = std::max(vertices.size_bytes(), indices.size_bytes()); bytes > limits_.buffer_bytes) {
    return fail("too-large",
                "a mesh of {} vertices and {} indices needs a buffer of {} bytes; this device's limit is {}",
                vertices.size(), indices.size(), bytes, limits_.buffer_bytes);
  }
  const auto stray = std::ranges::find_if(indices, [&](uint32_t index) { return index >= vertices.size(); });
  if (stray == indices.end()) return {};
  return fail("index-out-of-range", "the mesh's index at {} is {}, but it has only {} vertices",
              stray - indices.begin(), *stray, vertices.size());
}

Result<Ref> Store::make_mesh(std::span<const VertexRecord> vertices, std::span<const uint32_t> indices) {
  LIMN_TRY(check_mesh(vertices, indices));
  heap_.note_growth(vertices.size_bytes() + indices.size_bytes());
  const uint32_t slot = meshes_.take();
  meshes_.items[slot] = {create_filled(resources_, std::as_bytes(vertices), rhi::Usage::vertex),
                         create_filled(resources_, std::as_bytes(indices), rhi::Usage::index),
                         static_cast<uint32_t>(vertices.size()), static_cast<uint32_t>(indices.size())};
  return heap_.make_resource(vm::ResourceKind::mesh, slot);
}

Result<> Store::refill(Mesh& mesh, std::span<const VertexRecord> vertices, std::span<const uint32_t> indices) {
  LIMN_TRY(check_mesh(vertices, indices));
  mesh.vertex_count = mesh.index_count = 0;  // So that it draws nothing if only one buffer can be had.
  LIMN_TRY(refill(mesh.vertices, std::as_bytes(vertices), rhi::Usage::vertex));
  LIMN_TRY(refill(mesh.indices, std::as_bytes(indices), rhi::Usage::index));
  mesh = {mesh.vertices, mesh.indices, static_cast<uint32_t>(vertices.size()), static_cast<uint32_t>(indices.size())};
  return {};
}

Result<> Store::refill(engine::BufferId& id, std::span<const std::byte> bytes, rhi::Usage usage) {
  if (bytes.empty()) return {};
  const engine::Recipe* recipe = resources_.find(id);
  if (!recipe || recipe->contents || recipe->shape.bytes < bytes.size()) {
    resources_.destroy(id);
    id = created(resources_.create_buffer(
        mesh_recipe(std::min<uint64_t>(std::bit_ceil(bytes.size()), limits_.buffer_bytes), usage)));
  }
  return resources_.upload(id, bytes);
}

rhi::Usage Store::usage_for(const engine::Shape& shape) const {
  using enum rhi::Usage;
  return sampled | copy_source | copy_target | (shape.is_layered() ? undefined : attachment) |
         (device_.can_store(shape.format) ? storage : undefined);
}

void Store::use_canvas(uint32_t slot) {
  canvas_slot_ = slot;
  canvas_ = &textures_.items[slot];
}

void Store::replace_canvas() {
  if (replaced_canvas_) {
    textures_.released.push_back(canvas_slot_);
  } else {
    replaced_canvas_ = canvas_slot_;
  }
  use_canvas(add_blank(canvas_->shape, 1, opaque_black));
}

void Store::settle_canvas(bool keep_new) {
  if (!replaced_canvas_) return;
  textures_.released.push_back(keep_new ? *replaced_canvas_ : canvas_slot_);
  if (!keep_new) use_canvas(*replaced_canvas_);
  replaced_canvas_.reset();
}

engine::TextureId Store::create(const Texture& texture, const engine::Shape& shape) {
  return created(resources_.create_texture({&texture == canvas_ ? "canvas" : "texture", shape, usage_for(shape)}));
}

engine::TextureId Store::create_like(const Texture& texture, rhi::Extent size) {
  return create(texture, engine::texture_shape(size, texture.shape.format));
}

engine::TextureId Store::replace_id(Texture& texture, engine::TextureId id) {
  if (touch(texture).committed_id) {
    resources_.destroy(texture.id);
  } else {
    texture.committed_id = texture.id;
  }
  return texture.id = id;
}

engine::TextureId Store::writable(Texture& texture) {
  if (texture.id) return texture.id;
  if (!texture.image) return texture.id = create(texture, texture.shape);
  touch(texture).staged.mips = false;
  return replace_id(texture, created(resources_.create_texture(*resources_.find(texture.image->plain))));
}

engine::TextureId Store::make_room_for_mips(Texture& texture) {
  return replace_id(texture, create(texture, texture.shape.with_mips()));
}

engine::TextureId Store::companion(engine::TextureId& id, std::string_view label, const engine::Shape& shape) {
  if (!id) id = created(resources_.create_texture({std::string(label), shape, rhi::Usage::attachment}));
  resources_.reshape(id, shape);
  return id;
}

engine::TextureId Store::samples_of(Texture& texture) {
  return companion(texture.samples, "samples", engine::texture_shape(texture.shape.size(), texture.shape.format, 4));
}

engine::TextureId Store::depth_of(Texture& texture, uint32_t samples) {
  return companion(texture.depths[samples > 1], "depth",
                   engine::texture_shape(texture.shape.size(), TextureFormat::depth32float, samples));
}

void Store::finish_resize(Texture& texture, engine::TextureId id, rhi::Extent size) {
  resources_.destroy(std::exchange(texture.id, id));
  texture.shape = engine::texture_shape(size, texture.shape.format);
  texture.staged = texture.committed = {.clear = texture.staged.clear};
  texture.mirror.resize(size);
}

void Store::release(vm::ResourceKind kind, uint64_t key) {
  if (kind == vm::ResourceKind::buffer) return buffers_.release(static_cast<uint32_t>(key));
  (kind == vm::ResourceKind::texture ? textures_.released : meshes_.released).push_back(static_cast<uint32_t>(key));
}

void Store::end_transaction(bool committed, FunctionRef<void(Texture&)> forget) {
  for (Texture* texture : touched_) {
    committed ? texture->mirror.commit() : texture->mirror.roll_back();
    texture->staged = texture->committed = committed ? texture->staged : texture->committed;
    texture->touched = false;
    texture->vm_upload = {};
    if (!committed) texture->forget_cpu_mips();
    if (const std::optional<engine::TextureId> old = std::exchange(texture->committed_id, std::nullopt))
      resources_.destroy(committed ? *old : std::exchange(texture->id, *old));
  }
  touched_.clear();

  for (const uint32_t slot : textures_.released) {
    forget(textures_.items[slot]);
    destroy(textures_.items[slot]);
    textures_.free.push_back(slot);
  }
  textures_.released.clear();
  for (const uint32_t slot : meshes_.released) {
    destroy(meshes_.items[slot]);
    meshes_.free.push_back(slot);
  }
  meshes_.released.clear();
}

void Store::destroy(Texture& texture) {
  for (const engine::TextureId id : {texture.id, texture.samples, texture.depths[0], texture.depths[1]})
    resources_.destroy(id);
  if (texture.committed_id) resources_.destroy(*texture.committed_id);
  texture = {};
}

void Store::destroy(Mesh& mesh) {
  resources_.destroy(mesh.vertices);
  resources_.destroy(mesh.indices);
  mesh = {};
}

}  // namespace limn::sites
