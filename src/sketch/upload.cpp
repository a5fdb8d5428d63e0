#include "sketch/upload.hpp"

#include "base/fail.hpp"
#include "scene/tables.hpp"

namespace limn::sketch {
namespace {

std::span<const VertexRecord> records_of(const scene::Geometry& mesh) {
  static_assert(sizeof(Vertex) == sizeof(VertexRecord) && offsetof(Vertex, normal) == offsetof(VertexRecord, normal) &&
                offsetof(Vertex, tangent) == offsetof(VertexRecord, tangent) &&
                offsetof(Vertex, uv) == offsetof(VertexRecord, uv));
  return {reinterpret_cast<const VertexRecord*>(mesh.vertices.data()), mesh.vertices.size()};
}

/// One pixel of (x, x, 1, 1), where `x` is the bits of a half. No byte stands for exactly 0.5.
Picture pixel_of_halves(uint16_t x) {
  return scene::make_picture({1, 1, TextureFormat::rgba16float, true,
                              scene::make_pixels(4, [&](size_t i) { return i < 2 ? x : uint16_t{0x3C00}; })});
}

}  // namespace

const Picture& neutral_picture(TextureSlot slot) {
  static const Picture white = pixel_of_halves(0x3C00);
  static const Picture flat = pixel_of_halves(0x3800);
  return slot == TextureSlot::normal ? flat : white;
}

Result<std::shared_ptr<Upload>> Upload::create(sites::Executor& executor, SharedAsset asset) {
  std::shared_ptr<Upload> upload(new Upload(executor, std::move(asset)));
  const AssetContent& content = *upload->asset().content;
  if (content.mesh) LIMN_TRY(upload->add_mesh(*content.mesh));
  for (const Picture& picture : content.pictures) LIMN_TRY(upload->add_texture(upload->asset().name, picture));
  if (content.file.prefab) {
    LIMN_TRY(upload->add_texture("white", neutral_picture(TextureSlot::color)));
    LIMN_TRY(upload->add_texture("flat normal", neutral_picture(TextureSlot::normal)));
  }
  return upload;
}

Upload::~Upload() {
  for (const Ref mesh : meshes_) executor_.heap().unpin(mesh);
  for (const auto& [picture, texture] : textures_) executor_.heap().unpin(texture);
}

Result<> Upload::add_mesh(const scene::Geometry& mesh) {
  LIMN_LET(const Ref ref, executor_.make_mesh(records_of(mesh), mesh.indices));
  executor_.heap().pin(meshes_.emplace_back(ref));
  return {};
}

Result<> Upload::add_texture(const std::string& label, const Picture& picture) {
  const scene::PictureState* state = scene::Access::state(picture).get();
  const scene::Image& image = state->image;
  LIMN_LET(const Ref ref, executor_.make_texture(label, {image.width, image.height}, image.format, image.pixels));
  executor_.heap().pin(textures_[state] = ref);
  return {};
}

Result<Ref> Upload::fresh_texture(const Picture& picture) const {
  return executor_.clone_texture(textures_.at(scene::Access::state(picture).get()));
}

Result<std::span<const scene::Part>> Upload::parts() {
  if (has_parts()) return parts_;
  LIMN_LET(assets::LoadedModel loaded, assets::flatten(asset_->content->file));
  // An earlier call may have failed partway.
  for (const scene::Geometry& mesh : std::span(loaded.model.meshes).subspan(meshes_.size())) LIMN_TRY(add_mesh(mesh));
  return parts_ = std::move(loaded.model.parts);
}

}  // namespace limn::sketch
