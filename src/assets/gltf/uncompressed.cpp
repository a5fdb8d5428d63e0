// Linked in place of `draco.cpp` and `meshopt.cpp` where those libraries are not to be had.

#include "assets/gltf/draco.hpp"
#include "assets/gltf/meshopt.hpp"

namespace limn::assets::gltf {
namespace {

[[noreturn]] void refuse(const Field& compression) {
  compression.refuse("a browser cannot unpack this; `limn export` writes the model without it");
}

}  // namespace

DracoMesh::DracoMesh(Document& document, const Field& compression, uint64_t /*most_triangles*/)
    : document_(document), compression_(compression) {
  refuse(compression);
}

std::vector<uint32_t> DracoMesh::indices() const { refuse(compression_); }
std::optional<Decoded> DracoMesh::attribute(std::string_view /*name*/) const { refuse(compression_); }

std::string decode_meshopt(Document& /*document*/, const Field& compression) { refuse(compression); }

}  // namespace limn::assets::gltf
