#include "sketch/library.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "scene/tables.hpp"
#include "sketch/records.hpp"

namespace limn::sketch {
namespace {

template <class Vector>
auto to_floats(const Vector& vector) {
  return std::bit_cast<std::array<float, sizeof(Vector) / sizeof(float)>>(vector);
}

std::span<const VertexRecord> records_of(const scene::Geometry& mesh) {
  static_assert(sizeof(Vertex) == sizeof(VertexRecord) && offsetof(Vertex, normal) == offsetof(VertexRecord, normal) &&
                offsetof(Vertex, tangent) == offsetof(VertexRecord, tangent) &&
                offsetof(Vertex, uv) == offsetof(VertexRecord, uv));
  return {reinterpret_cast<const VertexRecord*>(mesh.vertices.data()), mesh.vertices.size()};
}

/// One pixel of (x, x, 1, 1), where `x` is the bits of a half. No byte stands for exactly 0.5.
scene::Image neutral_image(uint16_t x) {
  return {1, 1, TextureFormat::rgba16float, true,
          scene::make_pixels(4, [&](size_t i) { return i < 2 ? x : uint16_t{0x3C00}; })};
}

}  // namespace

/// An asset's meshes and textures on the executor, pinned for as long as this lives.
class Library::Upload {
 public:
  explicit Upload(sites::Executor& executor) : executor_(executor) {}
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;

  ~Upload() {
    for (const Ref mesh : meshes_) executor_.heap().unpin(mesh);
    for (const Ref texture : textures_) executor_.heap().unpin(texture);
  }

  Result<> fill(const Asset& asset) {
    for (const scene::Geometry& mesh : asset.content->meshes) {
      LIMN_TRY(keep(meshes_, executor_.make_mesh(records_of(mesh), mesh.indices)));
    }
    for (const Picture& picture : asset.pictures)
      LIMN_TRY(add_texture(asset.name, scene::Access::state(picture)->image));
    if (asset.kind != AssetKind::model) return {};
    LIMN_TRY(add_texture("white", neutral_image(0x3C00)));
    return add_texture("flat normal", neutral_image(0x3800));
  }

  Ref mesh(uint32_t index) const { return meshes_[index]; }
  Result<Ref> fresh_texture(size_t index) const { return executor_.clone_texture(textures_[index]); }

  /// The texture that changes nothing in a slot of a model's pbr.
  size_t neutral(TextureSlot slot) const { return textures_.size() - (slot == TextureSlot::normal ? 1 : 2); }

 private:
  Result<> add_texture(const std::string& label, const scene::Image& image) {
    return keep(textures_, executor_.make_texture(label, {image.width, image.height}, image.format, image.pixels));
  }

  Result<> keep(std::vector<Ref>& refs, Result<Ref> made) {
    return std::move(made).map([&](Ref ref) {
      executor_.heap().pin(ref);
      refs.push_back(ref);
    });
  }

  sites::Executor& executor_;
  std::vector<Ref> meshes_;
  std::vector<Ref> textures_;
};

void Library::inherit(const Library* running, const AssetSet& latest) {
  for (const SharedAsset& asset : latest) slots_.try_emplace(asset);
  if (!running) return;
  for (const auto& [asset, old] : running->slots_) {
    Slot& slot = slots_[asset];
    if (!superseded(*asset, latest)) slot.upload = old.upload;
    slot.wanted = old.last_frame != 0;
  }
}

void Library::hold(const AssetSet& assets) {
  for (const SharedAsset& asset : assets) slots_[asset].held = true;
}

void Library::drop_unwanted() {
  std::erase_if(slots_, [](const Slots::value_type& entry) { return !entry.second.held && !entry.second.wanted; });
}

void Library::end_frame() {
  if (std::exchange(grew_, false)) drop_oldest_idle();
  ++frame_;
}

void Library::drop_oldest_idle() {
  std::vector<Slots::iterator> idle;
  for (auto entry = slots_.begin(); entry != slots_.end(); ++entry) {
    if (!entry->second.held && entry->second.last_frame != frame_) idle.push_back(entry);
  }
  std::ranges::sort(idle, std::greater(), [](Slots::iterator entry) { return entry->second.last_frame; });
  size_t bytes = 0;
  for (size_t i = 0; i < idle.size(); ++i) {
    bytes += idle[i]->first->bytes();
    if (i < max_idle_assets && bytes <= max_idle_bytes) continue;
    files_changed_ |= !idle[i]->first->readings.empty();
    slots_.erase(idle[i]);
  }
}

AssetSet Library::files() const {
  AssetSet assets;
  for (const auto& [asset, slot] : slots_) {
    if (!asset->readings.empty()) assets.insert(assets.end(), asset);
  }
  return assets;
}

/// A load that failed is kept like any other, so that its files are watched.
Result<const Library::Slots::value_type*> Library::use(AssetKey key) {
  auto entry = slots_.find(key);
  if (entry == slots_.end()) {
    entry = slots_.try_emplace(load_asset(key, context_.resolver, context_.jobs)).first;
    grew_ = true;
    files_changed_ |= !entry->first->readings.empty();
  }
  auto& [asset, slot] = *entry;
  if (loads_) {
    loads_->insert(asset);
    slot.held = true;
  } else {
    slot.last_frame = frame_;
  }
  if (!asset->content) return Failure(asset->content.error());
  if (!slot.upload) {
    auto upload = std::make_shared<Upload>(context_.executor);
    LIMN_TRY(upload->fill(*asset));
    slot.upload = std::move(upload);
    for (const Diagnostic& warning : asset->warnings) context_.report(warning);
  }
  return &*entry;
}

Result<Ref> Library::texture(AssetKey key) {
  LIMN_LET(const auto* entry, use(key));
  return entry->second.upload->fresh_texture(0);
}

Result<Ref> Library::mesh(AssetKey key) {
  LIMN_LET(const auto* entry, use(key));
  return entry->second.upload->mesh(0);
}

Result<Ref> Library::media(MediaKind kind, std::string_view path, int32_t device) {
  const bool builds_state = loads_ != nullptr;
  if (kind == MediaKind::camera || kind == MediaKind::microphone) {
    if (device < 0) return fail("bad-argument", "cameras count from 0, and this index is {}", device);
    return context_.feeds.open({kind, "the device", nullptr, device}, builds_state);
  }
  LIMN_LET(const auto* entry, use({kind == MediaKind::video ? AssetKind::video : AssetKind::sound, path}));
  return context_.feeds.open(entry->first->media, builds_state);
}

Result<Ref> Library::make_material(const scene::PrefabMaterial& material, const Asset& asset, const Upload& upload) {
  const Pbr& pbr = material.pbr;
  MaterialRecord record{.color = to_floats(pbr.color),
                        .emissive = to_floats(pbr.emissive),
                        .metallic = pbr.metallic,
                        .roughness = pbr.roughness,
                        .normal_scale = pbr.normal_scale,
                        .occlusion_strength = pbr.occlusion_strength,
                        .alpha_cutoff = pbr.alpha_mode == AlphaMode::mask ? pbr.alpha_cutoff : 0,
                        .blended = pbr.alpha_mode == AlphaMode::blend,
                        .double_sided = pbr.double_sided};
  for (size_t slot = 0; slot < base_slot_count; ++slot) {
    const MaterialTexture& texture = material.textures[slot];
    const size_t index = texture.picture ? std::ranges::find(asset.pictures, texture.picture) - asset.pictures.begin()
                                         : upload.neutral(static_cast<TextureSlot>(slot));
    LIMN_LET(record.textures[slot], upload.fresh_texture(index));
    record.uv_transforms[slot] = to_floats(texture.uv_transform);
  }
  return context_.executor.heap().make_list(to_words(record), true);
}

Result<ModelRecord> Library::model(std::string_view path) {
  LIMN_LET(const auto* entry, use({AssetKind::model, path}));
  const Asset& asset = *entry->first;
  const Upload& upload = *entry->second.upload;
  materials_.clear();
  for (const scene::PrefabMaterial& material : asset.content->materials) {
    LIMN_LET(materials_.emplace_back(), make_material(material, asset, upload));
  }
  parts_.clear();
  for (const scene::Part& part : asset.content->parts) {
    append_words(parts_, PartRecord{upload.mesh(part.mesh), to_floats(part.transform), materials_[part.material]});
  }
  return ModelRecord{context_.executor.heap().make_list(parts_, true), to_floats(asset.bounds.low),
                     to_floats(asset.bounds.high)};
}

}  // namespace limn::sketch
