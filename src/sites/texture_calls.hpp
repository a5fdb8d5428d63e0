#pragma once

#include "blueprint/primitives.hpp"
#include "sites/snapshots.hpp"

namespace limn::sites {

/// The texel that the arguments of a primitive name after their texture.
inline Position position_in(const Word* arguments, bool layered) {
  return {arguments[1], arguments[2], layered ? arguments[3] : 0};
}

/// Serves the primitives by which host code makes, reads and writes textures.
class TextureCalls {
 public:
  /// Gets the snapshot that a texture is owed.
  using Fetch = std::function<Result<>(Texture& texture)>;

  TextureCalls(Store& store, Recorder& recorder, Snapshots& snapshots, Fetch fetch)
      : store_(store), recorder_(recorder), snapshots_(snapshots), fetch_(std::move(fetch)) {}

  Result<> call(Primitive primitive, const Word* arguments, Word* result);

 private:
  Result<Ref> make(Primitive primitive, const Word* arguments);
  Result<> use(Texture& texture, Primitive primitive, const Word* arguments, Word* result);
  Result<> copy_faces(Texture& cube, const Word* refs);
  Result<> read(Texture& texture, Position at, uint32_t level, Word* result);

  Store& store_;
  Recorder& recorder_;
  Snapshots& snapshots_;
  Fetch fetch_;
};

}  // namespace limn::sites
