// The public types that come from files.

#include <filesystem>

#include "assets/gltf.hpp"
#include "assets/image.hpp"
#include "base/fail.hpp"
#include "scene/model.hpp"
#include "scene/tables.hpp"

namespace limn {

Result<Picture> Picture::load(const std::string& path, bool data) {
  LIMN_LET(const std::string bytes, FileResolver("").read(path));
  LIMN_LET(const scene::Image image, assets::decode_image(bytes, path));
  return scene::make_picture(data ? image : scene::as_color(image));
}

Result<Model> Model::load(const std::string& path) {
  const std::filesystem::path file(path);
  FileResolver folder(file.parent_path().string());
  return load(folder, file.filename().string());
}

Result<Model> Model::load(Resolver& resolver, std::string_view path) {
  Jobs jobs;
  LIMN_LET(assets::LoadedPrefab loaded, assets::load_prefab(resolver, path, jobs));
  return scene::make_model(std::move(loaded.prefab));
}

}  // namespace limn
