#include "assets/gltf/draco.hpp"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include "scene/geometry.hpp"

namespace limn::assets::gltf {
namespace {

/// Roughly what the library works in.
constexpr uint64_t bytes_per_triangle = 64;
constexpr uint64_t bytes_per_vertex = 64;

struct Counts {
  uint32_t vertices = 0;
  uint32_t triangles = 0;
};

/// The library allocates whatever a stream asks for, so its counts are read first.
Counts read_counts(draco::DecoderBuffer stream, const Field& compression) {
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&stream, &header).ok()) compression.refuse("its data is not Draco's");
  if (header.encoder_type != draco::TRIANGULAR_MESH || header.version_major != 2 || header.version_minor != 2) {
    compression.refuse("its data must be a Draco mesh of version 2.2");
  }
  stream.set_bitstream_version(DRACO_BITSTREAM_VERSION(2, 2));
  draco::GeometryMetadata metadata;
  const bool has_metadata = (header.flags & METADATA_FLAG_MASK) != 0;
  const auto read = [&](uint32_t& count) { return draco::DecodeVarint(&count, &stream); };
  Counts counts;
  uint8_t traversal = 0;
  const bool whole = (!has_metadata || draco::MetadataDecoder().DecodeGeometryMetadata(&stream, &metadata)) &&
                     (header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING
                          ? stream.Decode(&traversal) && read(counts.vertices) && read(counts.triangles)
                          : read(counts.triangles) && read(counts.vertices));
  if (!whole) compression.refuse("its data is damaged");
  return counts;
}

ComponentType component_type(const draco::PointAttribute& attribute, const Field& id) {
  switch (attribute.data_type()) {
    case draco::DT_INT8: return ComponentType::i8;
    case draco::DT_UINT8: return ComponentType::u8;
    case draco::DT_INT16: return ComponentType::i16;
    case draco::DT_UINT16: return ComponentType::u16;
    case draco::DT_UINT32: return ComponentType::u32;
    case draco::DT_FLOAT32: return ComponentType::f32;
    default: id.refuse("its components are of a type that glTF does not have");
  }
}

}  // namespace

DracoMesh::DracoMesh(Document& document, const Field& compression, uint64_t most_triangles)
    : document_(document), compression_(compression) {
  const std::string_view bytes = document.view_contents(document.follow("bufferViews", compression["bufferView"]));
  draco::DecoderBuffer stream;
  stream.Init(bytes.data(), bytes.size());
  const Counts counts = read_counts(stream, compression);
  if (counts.triangles > most_triangles) {
    compression.refuse("it holds {} triangles, but its accessors allow for {}", counts.triangles, most_triangles);
  }
  compression.take(scene::check_mesh_size(counts.vertices, uint64_t{3} * counts.triangles));
  document.spend(compression, counts.vertices * bytes_per_vertex + counts.triangles * bytes_per_triangle);

  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&stream);
  if (!decoded.ok() || decoded.value()->num_faces() == 0) compression.refuse("its data is damaged");
  mesh_ = std::move(decoded).value();
}

std::vector<uint32_t> DracoMesh::indices() const {
  std::vector<uint32_t> indices;
  indices.reserve(size_t{3} * mesh_->num_faces());
  for (draco::FaceIndex face(0); face < mesh_->num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh_->face(face)) indices.push_back(corner.value());
  }
  return indices;
}

std::optional<Decoded> DracoMesh::attribute(std::string_view name) const {
  const Field id = compression_["attributes"][name];
  if (!id) return std::nullopt;
  const draco::PointAttribute* attribute = mesh_->GetAttributeByUniqueId(id.whole());
  if (!attribute) id.refuse("the data has no attribute {}", id.whole());

  Decoded decoded{component_type(*attribute, id), attribute->num_components(), mesh_->num_points()};
  const auto element_size = static_cast<size_t>(attribute->byte_stride());
  document_.spend(id, decoded.count * element_size);
  decoded.bytes.resize(decoded.count * element_size);
  for (draco::PointIndex point(0); point < mesh_->num_points(); ++point) {
    const draco::AttributeValueIndex value = attribute->mapped_index(point);
    if (value.value() >= attribute->size()) id.refuse("its data is damaged");
    attribute->GetValue(value, &decoded.bytes[point.value() * element_size]);
  }
  return decoded;
}

}  // namespace limn::assets::gltf
