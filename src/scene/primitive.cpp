#include "scene/primitive.hpp"

#include <algorithm>
#include <numeric>

#include "scene/directions.hpp"

namespace limn::scene {
namespace {

/// Visits each list that runs beside the vertices.
void for_each_list(auto& primitive, auto visit) {
  const auto unless_empty = [&](auto& list) {
    if (!list.empty()) visit(list);
  };
  for (auto& uvs : primitive.more_uvs) unless_empty(uvs);
  unless_empty(primitive.influences);
  for (auto& target : primitive.targets) {
    for (auto* list : {&target.positions, &target.normals, &target.tangents}) unless_empty(*list);
  }
}

template <class Value>
void append_copies(std::vector<Value>& target, const std::vector<Value>& values, std::span<const uint32_t> sources) {
  target.reserve(target.size() + sources.size());
  for (const uint32_t source : sources) target.push_back(values[source]);
}

void derive_flat_normals(MorphTarget& target, const std::vector<Vertex>& corners) {
  target.normals.resize(target.positions.size());
  const auto moved = [&](size_t i) { return corners[i].position + target.positions[i]; };
  for (size_t first = 0; first < target.normals.size(); first += 3) {
    const glm::vec3 before = corners[first].normal;
    const glm::vec3 after = face_normal(moved(first), moved(first + 1), moved(first + 2)).value_or(before);
    for (size_t i = first; i < first + 3; ++i) target.normals[i] = after - before;
  }
}

void morph(std::vector<Vertex>& vertices, const MorphTarget& target, float weight) {
  for (size_t i = 0; i < target.positions.size(); ++i) vertices[i].position += weight * target.positions[i];
  for (size_t i = 0; i < target.normals.size(); ++i) vertices[i].normal += weight * target.normals[i];
  for (size_t i = 0; i < target.tangents.size(); ++i) vertices[i].tangent += glm::vec4(weight * target.tangents[i], 0);
}

glm::mat4 blend(const Influences& influences, std::span<const glm::mat4> joints) {
  glm::mat4 sum(0);
  for (int i = 0; i < 4; ++i) sum += joints[influences.joints[i]] * influences.weights[i];
  return sum;
}

/// For each of `count` sets of vertices, a sphere about the middle of its box. `for_each(visit)` calls
/// `visit(set, position)`.
std::vector<Sphere> spheres_around(size_t count, auto for_each) {
  std::vector<Box> boxes(count);
  for_each([&](size_t set, glm::vec3 position) { boxes[set].include(position); });
  std::vector<Sphere> spheres(count);
  for (size_t set = 0; set < count; ++set) spheres[set] = {boxes[set].center(), -1};
  for_each([&](size_t set, glm::vec3 position) {
    spheres[set].radius = std::max(spheres[set].radius, glm::distance(position, spheres[set].center));
  });
  return spheres;
}

}  // namespace

void measure(Primitive& primitive) {
  const std::vector<Vertex>& vertices = primitive.geometry.vertices;
  primitive.bounds = bounds(primitive.geometry);
  primitive.sphere = spheres_around(1, [&](auto visit) {
                       for (const Vertex& vertex : vertices) visit(0, vertex.position);
                     }).front();

  // One about the origin is quicker to move.
  float farthest = 0;
  for (const Vertex& vertex : vertices) farthest = std::max(farthest, glm::length(vertex.position));
  if (farthest <= 1.1F * primitive.sphere.radius) primitive.sphere = {glm::vec3(0), farthest};

  const auto for_each_influence = [&](auto visit) {
    for (size_t i = 0; i < primitive.influences.size(); ++i) {
      const Influences& influences = primitive.influences[i];
      for (int k = 0; k < 4 && influences.weights[k] > 0; ++k) visit(influences.joints[k], vertices[i].position);
    }
  };
  size_t joint_count = 0;
  for_each_influence([&](size_t joint, glm::vec3) { joint_count = std::max(joint_count, joint + 1); });
  const std::vector<Sphere> spheres = spheres_around(joint_count, for_each_influence);
  primitive.joint_spheres.clear();
  for (uint32_t joint = 0; joint < joint_count; ++joint) {
    if (spheres[joint].radius >= 0) primitive.joint_spheres.push_back({joint, spheres[joint]});
  }
}

float morph_reach(const Primitive& primitive, std::span<const float> weights) {
  float reach = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    const Box& box = primitive.targets[i].reach;
    reach += std::abs(weights[i]) * glm::length(glm::max(-box.low, box.high));
  }
  return reach;
}

// A vertex is a mean of where its joints would each put it, so whatever is convex and holds those holds it.
[[gnu::flatten]] Sphere skinned_sphere(const Primitive& primitive, std::span<const Affine> joints, float reach) {
  // Unlike a box's, this middle is not finite if any joint is not.
  glm::vec3 center(0);
  for (const auto& [joint, sphere] : primitive.joint_spheres) center += joints[joint] * sphere.center;
  center /= static_cast<float>(primitive.joint_spheres.size());
  float radius = reach * 0;
  for (const auto& [joint, sphere] : primitive.joint_spheres) {
    const Sphere placed = joints[joint] * Sphere{sphere.center, sphere.radius + reach};
    radius = std::max(radius, glm::distance(center, placed.center) + placed.radius);
  }
  return {center, radius};
}

size_t bytes_per_vertex(const Primitive& primitive) {
  size_t bytes = sizeof(Vertex);
  for_each_list(primitive, [&](const auto& list) { bytes += sizeof list.front(); });
  return bytes;
}

void swap_uvs(Primitive& primitive, uint32_t set) {
  if (set == 0) return;
  std::vector<Vertex>& vertices = primitive.geometry.vertices;
  if (set > primitive.more_uvs.size()) {
    for (Vertex& vertex : vertices) vertex.uv = glm::vec2(0);
    return;
  }
  for (size_t i = 0; i < vertices.size(); ++i) std::swap(vertices[i].uv, primitive.more_uvs[set - 1][i]);
}

void make_flat(Primitive& primitive) {
  Geometry& mesh = primitive.geometry;
  const auto separate = [&]<class Value>(std::vector<Value>& list) {
    std::vector<Value> corners;
    append_copies(corners, list, mesh.indices);
    list = std::move(corners);
  };
  separate(mesh.vertices);
  for_each_list(primitive, separate);
  std::iota(mesh.indices.begin(), mesh.indices.end(), 0U);

  for (Vertex& vertex : mesh.vertices) vertex.normal = glm::vec3(0);
  complete_normals(mesh);
  for (MorphTarget& target : primitive.targets) derive_flat_normals(target, mesh.vertices);
}

void follow_copies(Primitive& primitive, std::span<const uint32_t> sources) {
  for_each_list(primitive, [&](auto& list) { append_copies(list, list, sources); });
}

glm::vec3 posed_position(const Primitive& primitive, size_t vertex, std::span<const float> weights,
                         std::span<const glm::mat4> joints) {
  glm::vec3 position = primitive.geometry.vertices[vertex].position;
  for (size_t i = 0; i < weights.size(); ++i) {
    const std::vector<glm::vec3>& offsets = primitive.targets[i].positions;
    if (!offsets.empty()) position += weights[i] * offsets[vertex];
  }
  if (joints.empty() || primitive.influences.empty()) return position;
  return blend(primitive.influences[vertex], joints) * glm::vec4(position, 1);
}

Geometry pose(const Primitive& primitive, std::span<const float> weights, std::span<const glm::mat4> joints) {
  Geometry mesh = primitive.geometry;
  for (size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] != 0) morph(mesh.vertices, primitive.targets[i], weights[i]);
  }
  complete_normals(mesh);
  const bool skinned = !joints.empty() && !primitive.influences.empty();
  const auto placement = [&](size_t i) {
    return Placement(skinned ? blend(primitive.influences[i], joints) : glm::mat4(1));
  };
  for (size_t i = 0; i < mesh.vertices.size(); ++i) mesh.vertices[i] = placement(i)(mesh.vertices[i]);
  if (placement(mesh.indices.front()).mirrored()) reverse_winding(mesh.indices);
  return mesh;
}

}  // namespace limn::scene
