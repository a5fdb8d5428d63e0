#include "assets/gltf/primitive.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "assets/gltf/draco.hpp"
#include "scene/directions.hpp"
#include "scene/tangents.hpp"

namespace limn::assets::gltf {
namespace {

using scene::Influences;
using scene::Topology;

enum class Mode : uint8_t { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

Mode mode_of(const Field& primitive) {
  const uint64_t mode = primitive["mode"].whole(static_cast<uint64_t>(Mode::triangles));
  if (mode > static_cast<uint64_t>(Mode::triangle_fan)) primitive["mode"].refuse("{} is not a primitive mode", mode);
  return static_cast<Mode>(mode);
}

bool is_list(Mode mode) { return mode == Mode::points || mode == Mode::lines || mode == Mode::triangles; }

/// How many indices there are once the corners are made into a list.
uint64_t list_size(Mode mode, uint64_t corners) {
  if (is_list(mode)) return corners;
  if (mode == Mode::line_loop) return 2 * corners;
  return mode == Mode::line_strip ? 2 * (corners - 1) : 3 * (corners - 2);
}

std::vector<uint32_t> make_list(Mode mode, std::vector<uint32_t> corners) {
  if (is_list(mode)) return corners;
  const size_t size = list_size(mode, corners.size());
  std::vector<uint32_t> list;
  list.reserve(size);
  for (size_t i = 0; list.size() < size; ++i) {
    if (mode == Mode::triangle_strip) {
      list.insert(list.end(), {corners[i], corners[i + 1 + i % 2], corners[i + 2 - i % 2]});
    } else if (mode == Mode::triangle_fan) {
      list.insert(list.end(), {corners[i + 1], corners[i + 2], corners[0]});
    } else {
      list.insert(list.end(), {corners[i], corners[(i + 1) % corners.size()]});
    }
  }
  return list;
}

/// Keeps the four of most weight, in order.
void add_influence(Influences& influences, uint16_t joint, float weight) {
  for (int i = 0; i < 4; ++i) {
    if (weight <= influences.weights[i]) continue;
    std::swap(influences.weights[i], weight);
    std::swap(influences.joints[i], joint);
  }
}

class GeometryReader {
 public:
  GeometryReader(Document& document, const Field& field, scene::Primitive& primitive)
      : document_(document), field_(field), attributes_(field["attributes"]), primitive_(primitive) {}

  void read(uint32_t tangent_uv_set) {
    if (const Field compression = field_.extension("KHR_draco_mesh_compression")) decode(compression);
    const Accessor positions = accessor("POSITION", 3, 3);
    element_count_ = positions.count();
    read_indices();
    read_vertices(positions);
    read_more_uvs();
    read_influences();
    read_targets();
    if (primitive_.topology == Topology::triangles) {
      complete_normals();
      complete_tangents(tangent_uv_set);
    } else {
      for (Vertex& vertex : mesh().vertices) vertex.normal = scene::direction_of(vertex.normal).value_or(glm::vec3(0));
    }
    scene::measure(primitive_);
  }

 private:
  scene::Geometry& mesh() { return primitive_.geometry; }

  void decode(const Field& compression) {
    if (primitive_.topology != Topology::triangles) compression.refuse("it is only for triangles");
    draco_.emplace(document_, compression, list_size(mode_of(field_), corner_count(document_, field_)) / 3);
  }

  Accessor accessor(std::string_view name, uint32_t fewest, uint32_t most) const {
    return {document_, attributes_[name], fewest, most, draco_ ? draco_->attribute(name) : std::nullopt};
  }

  void check_count(const Field& index, const Accessor& accessor) const {
    if (accessor.count() == element_count_) return;
    index.refuse("it has {} elements, but POSITION has {}", accessor.count(), element_count_);
  }

  Accessor attribute(std::string_view name, uint32_t fewest, uint32_t most) const {
    Accessor found = accessor(name, fewest, most);
    check_count(attributes_[name], found);
    return found;
  }

  /// Checks the size before reading anything.
  std::vector<uint32_t> read_list() const {
    const Mode mode = mode_of(field_);
    const uint64_t corners = corner_count(document_, field_);
    const uint64_t size = list_size(mode, corners);
    if (size % static_cast<uint64_t>(primitive_.topology) != 0) {
      field_.refuse("{} corners do not make whole {}", corners, mode == Mode::lines ? "lines" : "triangles");
    }
    field_.take(scene::check_mesh_size(element_count_, size));
    document_.spend(field_, size * sizeof(uint32_t));
    if (field_["indices"]) return make_list(mode, Accessor(document_, field_["indices"], 1, 1).read_indices());
    std::vector<uint32_t> in_order(corners);
    std::iota(in_order.begin(), in_order.end(), 0U);
    return make_list(mode, std::move(in_order));
  }

  /// Primitives often share one set of attributes, so each takes only the run of vertices that it uses.
  void read_indices() {
    mesh().indices = draco_ ? draco_->indices() : read_list();
    const auto [first, last] = std::ranges::minmax(mesh().indices);
    if (last >= element_count_) {
      field_["indices"].refuse("it refers to vertex {}, but there are only {}", last, element_count_);
    }
    for (uint32_t& index : mesh().indices) index -= first;
    first_ = first;
    count_ = last - first + 1;
    field_.take(scene::check_mesh_size(count_, mesh().indices.size()));
  }

  void read_vertices(const Accessor& positions) {
    document_.spend(field_, count_ * sizeof(Vertex));
    mesh().vertices.resize(count_);
    const std::span vertices(mesh().vertices);
    const auto read = [&](std::string_view name, auto member, uint32_t fewest, uint32_t most) {
      if (attributes_[name]) attribute(name, fewest, most).read(first_, vertices, member);
    };
    positions.read(first_, vertices, &Vertex::position);
    read("NORMAL", &Vertex::normal, 3, 3);
    if (attributes_["NORMAL"]) read("TANGENT", &Vertex::tangent, 4, 4);
    read("TEXCOORD_0", &Vertex::uv, 2, 2);
    read("COLOR_0", &Vertex::color, 3, 4);

    for (size_t i = 0; i < count_; ++i) {
      if (!scene::is_finite(vertices[i].position)) positions.field().refuse("position {} is not finite", first_ + i);
    }
  }

  void read_more_uvs() {
    for (size_t set = 1;; ++set) {
      const std::string name = fmt::format("TEXCOORD_{}", set);
      if (!attributes_[name]) return;
      primitive_.more_uvs.push_back(attribute(name, 2, 2).read<glm::vec2>(first_, count_));
    }
  }

  void read_influences() {
    if (!attributes_["JOINTS_0"]) return;
    document_.spend(field_, count_ * sizeof(Influences));
    primitive_.influences.assign(count_, {.weights = glm::vec4(0)});
    for (size_t set = 0; attributes_[fmt::format("JOINTS_{}", set)]; ++set) add_influences(set);
    for (Influences& influences : primitive_.influences) {
      const glm::dvec4 weights(influences.weights);
      const double sum = weights.x + weights.y + weights.z + weights.w;
      influences.weights = sum > 0 ? glm::vec4(weights / sum) : Influences().weights;
    }
  }

  void add_influences(size_t set) {
    const Accessor joint_accessor = attribute(fmt::format("JOINTS_{}", set), 4, 4);
    const auto joints = joint_accessor.read_finite<float>(first_, count_);
    const auto weights = attribute(fmt::format("WEIGHTS_{}", set), 4, 4).read_finite<float>(first_, count_);
    for (size_t i = 0; i < joints.size(); ++i) {
      if (joints[i] < 0 || joints[i] > 65535) joint_accessor.field().refuse("{} is not a joint", joints[i]);
      add_influence(primitive_.influences[i / 4], static_cast<uint16_t>(joints[i]), weights[i]);
    }
  }

  void read_targets() {
    const Field targets = field_["targets"];
    for (size_t i = 0; i < targets.size(); ++i) {
      scene::MorphTarget& target = primitive_.targets[i];
      target.positions = read_offsets(targets.at(i)["POSITION"]);
      for (const glm::vec3& offset : target.positions) target.reach.include(offset);
      if (!attributes_["NORMAL"]) continue;
      target.normals = read_offsets(targets.at(i)["NORMAL"]);
      if (attributes_["TANGENT"]) target.tangents = read_offsets(targets.at(i)["TANGENT"]);
    }
  }

  std::vector<glm::vec3> read_offsets(const Field& index) const {
    if (!index) return {};
    const Accessor offsets(document_, index, 3, 3);
    check_count(index, offsets);
    return offsets.read_finite<glm::vec3>(first_, count_);
  }

  void complete_normals() {
    if (attributes_["NORMAL"]) return scene::complete_normals(mesh());
    const size_t corners = mesh().indices.size();
    field_.take(scene::check_mesh_size(corners, corners));
    document_.spend(field_,
                    corners * (scene::bytes_per_vertex(primitive_) + primitive_.targets.size() * sizeof(glm::vec3)));
    scene::make_flat(primitive_);
  }

  void complete_tangents(uint32_t uv_set) {
    if (uv_set > primitive_.more_uvs.size()) uv_set = 0;
    if (attributes_["TEXCOORD_0"]) document_.spend(field_, mesh().indices.size() * scene::tangent_bytes_per_index);
    scene::swap_uvs(primitive_, uv_set);
    const std::vector<uint32_t> sources = field_.take(scene::complete_tangents(mesh()));
    document_.spend(field_, sources.size() * scene::bytes_per_vertex(primitive_));
    scene::follow_copies(primitive_, sources);
    scene::swap_uvs(primitive_, uv_set);
  }

  Document& document_;
  const Field& field_;
  Field attributes_;
  scene::Primitive& primitive_;
  std::optional<DracoMesh> draco_;
  size_t element_count_ = 0;  ///< Of each attribute.
  size_t first_ = 0;          ///< Of the elements that are used.
  size_t count_ = 0;
};

}  // namespace

uint64_t corner_count(const Document& document, const Field& primitive) {
  const Field accessor = primitive["indices"] ? primitive["indices"] : primitive["attributes"]["POSITION"];
  return document.follow("accessors", accessor)["count"].whole();
}

std::optional<Topology> topology_of(const Document& document, const Field& primitive) {
  const Mode mode = mode_of(primitive);
  const Topology topology =
      mode >= Mode::triangles ? Topology::triangles : (mode == Mode::points ? Topology::points : Topology::lines);
  if (!primitive["attributes"]["POSITION"]) return std::nullopt;
  if (corner_count(document, primitive) < static_cast<uint64_t>(topology)) return std::nullopt;
  return topology;
}

void read_geometry(Document& document, const Field& field, uint32_t tangent_uv_set, scene::Primitive& primitive) {
  GeometryReader(document, field, primitive).read(tangent_uv_set);
}

}  // namespace limn::assets::gltf
