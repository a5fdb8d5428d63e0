// Finds what a ray meets, in the same tables that a renderer draws.

#include <bit>

#include "scene/directions.hpp"
#include "scene/world.hpp"

namespace limn::scene {
namespace {

class RayCaster {
 public:
  RayCaster(const Tables& tables, glm::vec3 origin, glm::vec3 direction)
      : tables_(tables), origin_(origin), direction_(direction) {}

  void try_chunk(uint32_t index, uint32_t layers) {
    const Chunk& chunk = tables_.chunks[index];
    if (chunk.shown == 0 || !may_meet({chunk.bounds.center(), glm::distance(chunk.bounds.low, chunk.bounds.high) / 2}))
      return;
    for (uint64_t left = chunk.shown; left != 0; left &= left - 1) {
      const uint32_t lane = std::countr_zero(left);
      if ((chunk.layers[lane] & layers) == 0) continue;
      if (may_meet({{chunk.x[lane], chunk.y[lane], chunk.z[lane]}, chunk.radius[lane]})) {
        try_object(tables_.objects.items[index * chunk_size + lane], tables_.groups[chunk.group[lane]]);
      }
    }
  }

  uint32_t node = none;
  double distance = std::numeric_limits<float>::max();
  glm::vec3 normal{0};

 private:
  bool may_meet(const Sphere& sphere) const {
    const glm::dvec3 offset = glm::dvec3(sphere.center) - origin_;
    const double along = glm::dot(offset, direction_);
    const double radius = sphere.radius * 1.0001;
    return along >= -radius && along - radius < distance && glm::length(offset - along * direction_) <= radius;
  }

  void try_object(const Object& object, const Group& group) {
    const Primitive& primitive = *group.primitive;
    if (primitive.topology != Topology::triangles) return;
    const std::vector<uint32_t>& indices = primitive.geometry.indices;
    for (size_t first = 0; first < indices.size(); first += 3) {
      const auto corner = [&](size_t i) { return drawn_position(tables_, object, group, indices[first + i]); };
      if (!try_triangle(corner(0), corner(1), corner(2))) continue;
      node = object.node;
      if (group.mirrored) normal = -normal;
    }
  }

  /// Möller and Trumbore's test. Edges are a little wide, so that no ray slips between two triangles.
  bool try_triangle(glm::dvec3 a, glm::dvec3 b, glm::dvec3 c) {
    constexpr double edge = 1e-9;
    const glm::dvec3 across = glm::cross(direction_, c - a);
    const glm::dvec3 turned = glm::cross(origin_ - a, b - a);
    const auto [u, v, along] = std::bit_cast<std::array<double, 3>>(
        glm::dvec3(glm::dot(origin_ - a, across), glm::dot(direction_, turned), glm::dot(c - a, turned)) /
        glm::dot(b - a, across));
    if (!(u >= -edge && v >= -edge && u + v <= 1 + edge && along >= 0 && along < distance)) return false;
    distance = along;
    normal = face_normal(a, b, c).value_or(glm::vec3(-direction_));
    return true;
  }

  const Tables& tables_;
  glm::dvec3 origin_;
  glm::dvec3 direction_;
};

}  // namespace

glm::vec3 drawn_position(const Tables& tables, const Object& object, const Group& group, size_t vertex) {
  const Primitive& primitive = *group.primitive;
  const std::vector<glm::vec4>& poses = tables.poses.items;
  glm::vec3 position = primitive.geometry.vertices[vertex].position;
  for (size_t i = 0; i < primitive.targets.size(); ++i) {
    const std::vector<glm::vec3>& offsets = primitive.targets[i].positions;
    if (!offsets.empty()) position += poses[object.pose + i / 4][static_cast<int>(i % 4)] * offsets[vertex];
  }
  if (!group.skinned) return tables.transforms.items[object.transform] * position;
  const Influences& influences = primitive.influences[vertex];
  glm::vec3 sum(0);
  for (int i = 0; i < 4; ++i) {
    const glm::vec4* rows = &poses[object.pose + (primitive.targets.size() + 3) / 4 + 3 * influences.joints[i]];
    sum += (Affine{{rows[0], rows[1], rows[2]}} * position) * influences.weights[i];
  }
  return sum;
}

}  // namespace limn::scene

namespace limn {

std::optional<Hit> Scene::cast_ray(glm::vec3 origin, glm::vec3 direction, uint32_t layers) const {
  const std::optional<glm::vec3> unit = scene::direction_of(direction);
  if (!unit) return std::nullopt;
  const scene::Tables& tables = state_->update();
  scene::RayCaster caster(tables, origin, *unit);
  for (uint32_t chunk = 0; chunk < tables.chunks.size(); ++chunk) caster.try_chunk(chunk, layers);
  if (caster.node == scene::none) return std::nullopt;
  const auto distance = static_cast<float>(caster.distance);
  return Hit{state_->handle(caster.node), origin + *unit * distance, caster.normal, distance};
}

}  // namespace limn
