#include "assets/gltf/primitive.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "assets/gltf/accessor.hpp"

namespace limn::assets::gltf {
namespace {

using scene::Vertex;

enum class Mode : uint8_t { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

Mode mode_of(const Field& primitive) {
  const uint64_t mode = primitive["mode"].whole(static_cast<uint64_t>(Mode::triangles));
  if (mode > static_cast<uint64_t>(Mode::triangle_fan)) primitive["mode"].refuse("{} is not a primitive mode", mode);
  return static_cast<Mode>(mode);
}

std::vector<uint32_t> read_corners(Document& document, const Field& primitive, size_t vertex_count) {
  if (!primitive["indices"]) {
    std::vector<uint32_t> corners(vertex_count);
    std::iota(corners.begin(), corners.end(), 0U);
    return corners;
  }
  return Accessor(document, primitive["indices"], 1, 1).read_indices();
}

std::vector<uint32_t> triangle_list(Mode mode, std::vector<uint32_t> corners) {
  if (mode == Mode::triangles) return corners;
  std::vector<uint32_t> list;
  list.reserve(3 * (corners.size() - 2));
  for (size_t i = 0; i + 2 < corners.size(); ++i) {
    if (mode == Mode::triangle_strip) {
      list.insert(list.end(), {corners[i], corners[i + 1 + i % 2], corners[i + 2 - i % 2]});
    } else {
      list.insert(list.end(), {corners[i + 1], corners[i + 2], corners[0]});
    }
  }
  return list;
}

/// Checks the size before reading anything.
std::vector<uint32_t> read_triangles(Document& document, const Field& primitive, size_t vertex_count) {
  const Mode mode = mode_of(primitive);
  const uint64_t corners = corner_count(document, primitive);
  if (mode == Mode::triangles && corners % 3 != 0) primitive.refuse("{} corners do not make whole triangles", corners);
  const uint64_t count = mode == Mode::triangles ? corners : 3 * (corners - 2);
  primitive.take(scene::check_mesh_size(vertex_count, count));
  document.spend(primitive, count * sizeof(uint32_t));
  return triangle_list(mode, read_corners(document, primitive, vertex_count));
}

/// Fills `vertices` from the element `first` on.
void read_attributes(Document& document, const Field& attributes, uint64_t uv_set, const Accessor& positions,
                     size_t first, std::span<Vertex> vertices) {
  const auto read = [&](std::string_view name, auto member, uint32_t fewest, uint32_t most) {
    if (!attributes[name]) return;
    const Accessor accessor(document, attributes[name], fewest, most);
    if (accessor.count() != positions.count()) {
      attributes[name].refuse("it has {} elements, but POSITION has {}", accessor.count(), positions.count());
    }
    accessor.read(first, vertices, member);
  };
  positions.read(first, vertices, &Vertex::position);
  read("NORMAL", &Vertex::normal, 3, 3);
  if (attributes["NORMAL"]) read("TANGENT", &Vertex::tangent, 4, 4);
  read(fmt::format("TEXCOORD_{}", uv_set), &Vertex::uv, 2, 2);
  read("COLOR_0", &Vertex::color, 3, 4);

  for (const Vertex& vertex : vertices) {
    if (std::isfinite(vertex.position.x) && std::isfinite(vertex.position.y) && std::isfinite(vertex.position.z))
      continue;
    positions.field().refuse("position {} is not finite", first + (&vertex - vertices.data()));
  }
}

}  // namespace

uint64_t corner_count(const Document& document, const Field& primitive) {
  const Field accessor = primitive["indices"] ? primitive["indices"] : primitive["attributes"]["POSITION"];
  return document.follow("accessors", accessor)["count"].whole();
}

bool has_triangles(const Document& document, const Field& primitive) {
  return mode_of(primitive) >= Mode::triangles && primitive["attributes"]["POSITION"] &&
         corner_count(document, primitive) >= 3;
}

scene::Mesh read_primitive(Document& document, const Field& primitive, uint64_t uv_set) {
  const Field attributes = primitive["attributes"];
  const Accessor positions(document, attributes["POSITION"], 3, 3);
  scene::Mesh mesh;
  mesh.indices = read_triangles(document, primitive, positions.count());

  // Primitives often share one set of attributes, so each takes only the run of vertices that it uses.
  const auto [first, last] = std::ranges::minmax(mesh.indices);
  if (last >= positions.count()) {
    primitive["indices"].refuse("it refers to vertex {}, but there are only {}", last, positions.count());
  }
  for (uint32_t& index : mesh.indices) index -= first;
  document.spend(primitive, (last - first + 1) * sizeof(Vertex));
  mesh.vertices.resize(last - first + 1);
  read_attributes(document, attributes, uv_set, positions, first, mesh.vertices);

  if (!attributes["NORMAL"]) {
    primitive.take(scene::check_mesh_size(mesh.indices.size(), mesh.indices.size()));
    document.spend(primitive, mesh.indices.size() * sizeof(Vertex));
    scene::separate_triangles(mesh);
  }
  scene::complete_normals(mesh);
  scene::complete_tangents(mesh);
  return mesh;
}

}  // namespace limn::assets::gltf
