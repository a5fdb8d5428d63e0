#pragma once

#include "sites/executor.hpp"
#include "sketch/asset.hpp"

namespace limn::sketch {

/// An asset's meshes and textures on the executor, pinned for as long as this lives.
class Upload {
 public:
  /// The asset has content.
  static Result<std::shared_ptr<Upload>> create(sites::Executor& executor, SharedAsset asset);
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;
  ~Upload();

  const Asset& asset() const { return *asset_; }
  Ref mesh(uint32_t index) const { return meshes_[index]; }
  Result<Ref> fresh_texture(const Picture& picture) const;

  bool has_parts() const { return !parts_.empty(); }
  /// Of a model. The first call makes their meshes, which a scene has no use for.
  Result<std::span<const scene::Part>> parts();

 private:
  Upload(sites::Executor& executor, SharedAsset asset) : executor_(executor), asset_(std::move(asset)) {}
  Result<> add_mesh(const scene::Geometry& mesh);
  Result<> add_texture(const std::string& label, const Picture& picture);

  sites::Executor& executor_;
  SharedAsset asset_;
  std::vector<Ref> meshes_;
  std::map<const scene::PictureState*, Ref> textures_;
  std::vector<scene::Part> parts_;
};

/// One pixel that changes nothing in this slot of a material. A model's upload has it.
const Picture& neutral_picture(TextureSlot slot);

}  // namespace limn::sketch
