#include "sketch/asset.hpp"

#include <algorithm>
#include <cstring>

#include "assets/gltf.hpp"
#include "assets/image.hpp"
#include "base/check.hpp"
#include "base/fail.hpp"
#include "blueprint/primitives.hpp"
#include "scene/shapes.hpp"
#include "scene/tables.hpp"

namespace limn::sketch {
namespace {

scene::FlatModel holding(scene::Geometry mesh) {
  scene::FlatModel model;
  model.meshes.push_back(std::move(mesh));
  return model;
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

Result<scene::FlatModel> load_image(Asset& asset, Resolver& resolver) {
  LIMN_LET(const std::string bytes, resolver.read(asset.name));
  LIMN_LET(const scene::Image image, assets::decode_image(bytes, resolver.display_name(asset.name)));
  asset.pictures = {scene::make_picture(asset.kind == AssetKind::color_image ? scene::as_color(image) : image)};
  return {};
}

Result<scene::FlatModel> load_model(Asset& asset, Resolver& resolver, Jobs& jobs) {
  const bool merged = asset.kind == AssetKind::mesh;
  LIMN_LET(const assets::LoadedPrefab file,
           assets::load_prefab(resolver, asset.name, jobs,
                               merged ? assets::ModelContents::geometry : assets::ModelContents::everything));
  LIMN_LET(assets::LoadedModel loaded, assets::flatten(file));
  asset.warnings = std::move(loaded.warnings);
  if (merged) return scene::merge(loaded.model).map(holding);
  asset.bounds = scene::rest_bounds(*file.prefab);
  for (const scene::PrefabMaterial& material : loaded.model.materials) {
    for (const MaterialTexture& texture : std::span(material.textures).first(base_slot_count)) {
      if (texture.picture && !std::ranges::count(asset.pictures, texture.picture))
        asset.pictures.push_back(texture.picture);
    }
  }
  return std::move(loaded.model);
}

Result<scene::FlatModel> load_media(Asset& asset, MediaKind kind, Resolver& resolver) {
  LIMN_LET(std::string bytes, resolver.read(asset.name));
  asset.media = {kind, resolver.display_name(asset.name), std::make_shared<const std::string>(std::move(bytes))};
  return {};
}

Result<scene::FlatModel> load_content(Asset& asset, Resolver& resolver, Jobs& jobs) {
  switch (asset.kind) {
    case AssetKind::color_image:
    case AssetKind::data_image: return load_image(asset, resolver);
    case AssetKind::mesh:
    case AssetKind::model: return load_model(asset, resolver, jobs);
    case AssetKind::shape: return make_shape(asset.name).map(holding);
    case AssetKind::video: return load_media(asset, MediaKind::video, resolver);
    case AssetKind::sound: return load_media(asset, MediaKind::sound, resolver);
  }
  LIMN_UNREACHABLE();
}

}  // namespace

size_t Asset::bytes() const {
  if (!content) return 0;
  size_t total = media.bytes ? media.bytes->size() : 0;
  for (const Picture& picture : pictures) total += scene::Access::state(picture)->image.pixels->size();
  for (const scene::Geometry& mesh : content->meshes) {
    total += mesh.vertices.size() * sizeof(Vertex) + mesh.indices.size() * sizeof(uint32_t);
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
