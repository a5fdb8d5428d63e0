#pragma once

#include <memory>
#include <vector>

#include "assets/gltf.hpp"
#include "sketch/media.hpp"
#include "sketch/readings.hpp"

namespace limn::sketch {

enum class AssetKind : uint8_t { color_image, data_image, mesh, model, shape, video, sound, presence };

/// `name` is a path, or the bytes of a `ShapeRecord`.
struct AssetKey {
  AssetKind kind;
  std::string_view name;

  auto operator<=>(const AssetKey&) const = default;
};

struct AssetContent {
  std::optional<scene::Geometry> mesh;
  std::vector<Picture> pictures;  ///< An image, or those of a model that its materials have as textures.
  bool found = true;              ///< A `presence` is no more than this.
  // These are only of a model.
  assets::LoadedPrefab file;
  Box bounds;
  std::vector<Model::NamedCamera> cameras;
};

/// The outcome of one load. It never changes, so threads can share it.
struct Asset {
  AssetKind kind;
  std::string name;
  Readings readings;
  Result<AssetContent> content;
  MediaRequest media{};  ///< Only of a video or a sound, which is kept as its file's bytes.
  std::vector<Diagnostic> warnings;

  AssetKey key() const { return {kind, name}; }
  size_t bytes() const;
};

using SharedAsset = std::shared_ptr<const Asset>;

/// Orders assets by key, and finds them by it.
struct ByKey {
  using is_transparent = void;
  static AssetKey key(AssetKey key) { return key; }
  static AssetKey key(const SharedAsset& asset) { return asset->key(); }
  bool operator()(const auto& a, const auto& b) const { return key(a) < key(b); }
};
using AssetSet = std::set<SharedAsset, ByKey>;

SharedAsset load_asset(AssetKey key, Resolver& resolver, Jobs& jobs);

/// Whether `assets` has this one as made from other bytes.
bool superseded(const Asset& asset, const AssetSet& assets);

}  // namespace limn::sketch
