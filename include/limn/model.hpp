#pragma once

#include <span>
#include <string>

#include "limn/camera.hpp"
#include "limn/material.hpp"
#include "limn/mesh.hpp"
#include "limn/resolver.hpp"

namespace limn {

namespace scene {
struct ModelState;
}

/// All of a glTF file. Copies are the same model, and its instances share its meshes, materials and pictures.
class Model {
 public:
  struct Animation {
    std::string name;
    float duration;  ///< In seconds.
  };
  struct NamedMaterial {
    std::string name;
    Material material;
  };
  struct NamedCamera {
    std::string name;
    Camera camera;
  };

  /// A `.gltf` or `.glb` file.
  static Result<Model> load(const std::string& path);
  static Result<Model> load(Resolver& resolver, std::string_view path);

  bool operator==(const Model&) const = default;

  /// These four are in the file's order.
  std::span<const std::string> scenes() const;
  std::span<const Animation> animations() const;
  std::span<const std::string> variants() const;
  std::span<const NamedMaterial> materials() const;

  /// Those of its default scene, where they stand at rest.
  std::span<const NamedCamera> cameras() const;
  /// Around its default scene at rest, as it is skinned and morphed. Each call measures it.
  Box bounds() const;

 private:
  friend struct scene::Access;
  explicit Model(std::shared_ptr<const scene::ModelState> state) : state_(std::move(state)) {}

  std::shared_ptr<const scene::ModelState> state_;
};

}  // namespace limn
