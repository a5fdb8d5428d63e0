#pragma once

#include "assets/gltf/accessor.hpp"

namespace draco {
class Mesh;
}

namespace limn::assets::gltf {

/// What a primitive's `KHR_draco_mesh_compression` object holds. Its counts overrule those of the accessors, which
/// exporters often leave as they were before compression.
class DracoMesh {
 public:
  /// Refuses one with more than `most_triangles`.
  DracoMesh(Document& document, const Field& compression, uint64_t most_triangles);

  /// A list of triangles.
  std::vector<uint32_t> indices() const;
  /// Nothing if this attribute is not among the compressed ones.
  std::optional<Decoded> attribute(std::string_view name) const;

 private:
  [[maybe_unused]] Document& document_;
  Field compression_;
  std::shared_ptr<const draco::Mesh> mesh_;
};

}  // namespace limn::assets::gltf
