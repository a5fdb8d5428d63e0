#include "sketch/asset.hpp"

#include <cstring>

#include "assets/image.hpp"
#include "base/check.hpp"
#include "base/fail.hpp"
#include "blueprint/primitives.hpp"
#include "scene/shapes.hpp"
#include "scene/tables.hpp"

namespace limn::sketch {
namespace {

AssetContent holding(scene::Geometry mesh) { return {std::move(mesh)}; }

size_t bytes_of(const scene::Geometry& mesh) {
  return std::span(mesh.vertices).size_bytes() + std::span(mesh.indices).size_bytes();
}

Result<scene::Geometry> make_shape(std::string_view record) {
  ShapeRecord shape{};
  std::memcpy(&shape, record.data(), sizeof shape);
  const glm::ivec2 segments(shape.segments[0], shape.segments[1]);
  switch (shape.kind) {
    case ShapeKind::cube: return scene::make_cube({shape.size[0], shape.size[1], shape.size[2]});
    case ShapeKind::sphere: return scene::make_sphere(shape.size[0], segments);
    case ShapeKind::plane: return scene::make_plane({shape.size[0], shape.size[1]}, segments);
    case ShapeKind::torus: return scene::make_torus(shape.size[0], shape.size[1], segments);
  }
  return fail("bad-shape", "there is no shape of kind {}", static_cast<Word>(shape.kind));
}

Result<AssetContent> load_image(const Asset& asset, Resolver& resolver) {
  LIMN_LET(const std::string bytes, resolver.read(asset.name));
  LIMN_LET(const scene::Image image, assets::decode_image(bytes, resolver.display_name(asset.name)));
  return AssetContent{
      .pictures = {scene::make_picture(asset.kind == AssetKind::color_image ? scene::as_color(image) : image)}};
}

Result<AssetContent> load_mesh(Asset& asset, Resolver& resolver, Jobs& jobs) {
  LIMN_LET(assets::LoadedModel loaded, assets::load_gltf(resolver, asset.name, jobs, assets::ModelContents::geometry));
  asset.warnings = std::move(loaded.warnings);
  return scene::merge(loaded.model).map(holding);
}

Result<AssetContent> load_model(const Asset& asset, Resolver& resolver, Jobs& jobs) {
  AssetContent content;
  LIMN_LET(content.file, assets::load_prefab(resolver, asset.name, jobs));
  const scene::Prefab& prefab = *content.file.prefab;
  content.bounds = scene::rest_bounds(prefab);
  content.cameras = scene::rest_cameras(prefab);
  std::set<const scene::PictureState*> seen{nullptr};
  for (const scene::PrefabMaterial& material : prefab.materials) {
    for (const MaterialTexture& texture : std::span(material.textures).first(base_slot_count)) {
      if (seen.insert(scene::Access::state(texture.picture).get()).second) content.pictures.push_back(texture.picture);
    }
  }
  return content;
}

Result<AssetContent> load_media(Asset& asset, MediaKind kind, Resolver& resolver) {
  LIMN_LET(std::string bytes, resolver.read(asset.name));
  asset.media = {kind, resolver.display_name(asset.name), std::make_shared<const std::string>(std::move(bytes))};
  return {};
}

AssetContent look_for(const Asset& asset, Resolver& resolver) {
  const Result<std::string> bytes = resolver.read(asset.name);
  return {.found = bytes || bytes.error().id != "missing-file"};
}

Result<AssetContent> load_content(Asset& asset, Resolver& resolver, Jobs& jobs) {
  switch (asset.kind) {
    case AssetKind::color_image:
    case AssetKind::data_image: return load_image(asset, resolver);
    case AssetKind::mesh: return load_mesh(asset, resolver, jobs);
    case AssetKind::model: return load_model(asset, resolver, jobs);
    case AssetKind::shape: return make_shape(asset.name).map(holding);
    case AssetKind::video: return load_media(asset, MediaKind::video, resolver);
    case AssetKind::sound: return load_media(asset, MediaKind::sound, resolver);
    case AssetKind::presence: return look_for(asset, resolver);
  }
  LIMN_UNREACHABLE();
}

}  // namespace

size_t Asset::bytes() const {
  if (!content) return 0;
  size_t total = media.bytes ? media.bytes->size() : 0;
  for (const Picture& picture : content->pictures) total += scene::Access::state(picture)->image.pixels->size();
  if (content->mesh) total += bytes_of(*content->mesh);
  if (!content->file.prefab) return total;
  for (const scene::PrefabMesh& mesh : content->file.prefab->meshes) {
    for (const scene::Primitive& primitive : mesh.primitives) total += bytes_of(primitive.geometry);
  }
  return total;
}

SharedAsset load_asset(AssetKey key, Resolver& resolver, Jobs& jobs) {
  auto asset = std::make_shared<Asset>(Asset{key.kind, std::string(key.name)});
  NotingResolver noting(resolver);
  asset->content = load_content(*asset, noting, jobs);
  asset->readings = noting.take_readings();
  return asset;
}

bool superseded(const Asset& asset, const AssetSet& assets) {
  const auto other = assets.find(asset.key());
  return other != assets.end() && (*other)->readings != asset.readings;
}

}  // namespace limn::sketch
