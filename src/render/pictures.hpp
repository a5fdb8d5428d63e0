#pragma once

#include <unordered_map>

#include "base/hash.hpp"
#include "render/ledger.hpp"
#include "render/owned.hpp"
#include "scene/tables.hpp"
#include "sites/copier.hpp"

namespace limn::render {

struct Services;

/// A picture that is a texture of one engine.
struct DevicePicture : scene::PictureState {
  /// It may declare passes, such as a clear that is due.
  virtual Result<graph::Texture> import(graph::Graph& graph) const = 0;
  /// A picture of pixels that is the same, for as long as there is one.
  virtual Picture still() const { return {}; }
};

/// Keeps pictures of pixels on the device, with their mips, for as long as they live.
class Pictures {
 public:
  explicit Pictures(Services& services);

  /// Floats become halves, which every device filters. One that is too large for the device is halved until it fits.
  Result<graph::Texture> texture(const Picture& picture);
  /// An array texture with the pictures as its layers, all at the size of the largest.
  Result<graph::Texture> layers(std::span<const Picture> pictures, TextureFormat format);
  /// Makes each level of the texture above the first.
  graph::Texture fill_mips(graph::Texture texture) { return copier_.fill_mips(texture); }

  /// For between frames: frees those that are gone.
  void sweep();
  void clear() { entries_.clear(); }

 private:
  struct Entry {
    bool expired() const;

    std::vector<std::weak_ptr<const scene::PictureState>> sources;
    OwnedTexture texture;
    Stamp filled = 0;
  };

  /// Its texture is null if it is new.
  Entry& entry_for(std::span<const Picture> pictures, uint64_t seed);

  Services& services_;
  sites::Copier copier_;
  std::unordered_map<uint64_t, Entry, SpreadBits> entries_;
};

}  // namespace limn::render
