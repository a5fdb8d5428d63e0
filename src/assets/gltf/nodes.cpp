#include "assets/gltf/nodes.hpp"

#include <algorithm>
#include <cmath>

#include "assets/gltf/accessor.hpp"

namespace limn::assets::gltf {
namespace {

using scene::Transform;

constexpr uint32_t nowhere = ~0U;

bool is_finite(const glm::mat4& transform) {
  return std::ranges::all_of(std::bit_cast<std::array<float, 16>>(transform),
                             [](float value) { return std::isfinite(value); });
}

void read_transform(const Field& field, scene::PrefabNode& node) {
  if (const Field matrix = field["matrix"]) {
    matrix.read_into(node.local);
    node.transform = scene::decompose(node.local);
    return;
  }
  field["translation"].read_into(node.transform.translation);
  field["rotation"].read_into(node.transform.rotation);
  field["scale"].read_into(node.transform.scale);
  node.local = scene::to_matrix(node.transform);
}

/// The place in the file that makes a node a child.
struct Link {
  uint32_t parent = nowhere;
  uint32_t position = 0;
};

std::vector<Link> read_links(const Document& document, const Field& nodes) {
  std::vector<Link> links(nodes.size());
  for (uint32_t parent = 0; parent < links.size(); ++parent) {
    const Field children = nodes.at(parent)["children"];
    for (uint32_t position = 0; position < children.size(); ++position) {
      const uint32_t child = document.index("nodes", children.at(position));
      if (links[child].parent != nowhere) children.at(position).refuse("nodes[{}] has two parents", child);
      links[child] = {parent, position};
    }
  }
  return links;
}

/// `node` has no root above it, so its ancestors run into a circle.
[[noreturn]] void refuse_circle(const Field& nodes, const std::vector<Link>& links, uint32_t node) {
  for (size_t step = 0; step < links.size(); ++step) node = links[node].parent;
  nodes.at(links[node].parent)["children"].at(links[node].position).refuse("nodes[{}] is its own ancestor", node);
}

float positive(const Field& field) {
  if (field.number() <= 0) field.refuse("it must be above 0");
  return field.number();
}

}  // namespace

Hierarchy::Hierarchy(Document& document, scene::Prefab& prefab) : document_(document) {
  read_nodes(prefab.nodes);
  read_scenes(prefab);
}

void Hierarchy::read_nodes(std::vector<scene::PrefabNode>& nodes) {
  const Field fields = document_.root()["nodes"];
  document_.spend(fields, fields.size() * sizeof(scene::PrefabNode));
  const std::vector<Link> links = read_links(document_, fields);
  places_.assign(links.size(), nowhere);
  nodes.reserve(links.size());

  // A stack of our own, since a hierarchy may be deeper than the call stack.
  std::vector<uint32_t> waiting;
  for (uint32_t i = links.size(); i-- > 0;) {
    if (links[i].parent == nowhere) waiting.push_back(i);
  }
  while (!waiting.empty()) {
    const uint32_t origin = waiting.back();
    waiting.pop_back();
    const Field field = fields.at(origin);
    places_[origin] = nodes.size();
    origins_.push_back(origin);
    scene::PrefabNode& node = nodes.emplace_back(scene::PrefabNode{.name = field.name(), .end = places_[origin] + 1});
    if (links[origin].parent != nowhere) node.parent = places_[links[origin].parent];
    read_transform(field, node);
    node.world = node.parent ? nodes[*node.parent].world * node.local : node.local;
    if (!is_finite(node.world)) field.refuse("its transform is not finite");
    const Field children = field["children"];
    for (size_t i = children.size(); i-- > 0;) waiting.push_back(children.at(i).whole());
  }
  if (nodes.size() < links.size()) refuse_circle(fields, links, std::ranges::find(places_, nowhere) - places_.begin());

  for (size_t i = nodes.size(); i-- > 0;) {
    if (const auto parent = nodes[i].parent) nodes[*parent].end = std::max(nodes[*parent].end, nodes[i].end);
  }
}

void Hierarchy::read_scenes(scene::Prefab& prefab) const {
  std::vector<size_t> last_scene(prefab.nodes.size());
  for (const Field& field : document_.root()["scenes"].items()) {
    prefab.scenes.push_back({field.name()});
    for (const Field& index : field["nodes"].items()) {
      const uint32_t root = follow(index);
      if (prefab.nodes[root].parent) index.refuse("nodes[{}] has a parent, so it cannot be a root", index.whole());
      if (std::exchange(last_scene[root], prefab.scenes.size()) == prefab.scenes.size()) {
        index.refuse("nodes[{}] is in the scene twice", index.whole());
      }
      prefab.scenes.back().roots.push_back(root);
    }
  }
  if (const Field chosen = document_.root()["scene"]) prefab.default_scene = document_.index("scenes", chosen);
  if (prefab.scenes.empty()) prefab.scenes.emplace_back();
}

std::vector<Transform> read_instances(Document& document, const Field& node, const glm::mat4& world) {
  const Field attributes = node.extension("EXT_mesh_gpu_instancing")["attributes"];
  if (!attributes) return {};
  std::vector<Transform> transforms;
  const auto read = [&]<class Vector>(std::string_view name, Vector Transform::* member) {
    const Field index = attributes[name];
    if (!index) return;
    const Accessor accessor(document, index, Vector::length(), Vector::length());
    if (accessor.count() == 0) index.refuse("it has no elements");
    if (transforms.empty()) {
      document.spend(index, accessor.count() * sizeof(Transform));
      transforms.resize(accessor.count());
    }
    if (accessor.count() != transforms.size()) {
      index.refuse("it has {} elements, but there are {} instances", accessor.count(), transforms.size());
    }
    accessor.read(0, std::span(transforms), member);
  };
  read("TRANSLATION", &Transform::translation);
  read("ROTATION", &Transform::rotation);
  read("SCALE", &Transform::scale);

  for (size_t i = 0; i < transforms.size(); ++i) {
    if (is_finite(world * scene::to_matrix(transforms[i]))) continue;
    attributes.refuse("the transform of instance {} is not finite", i);
  }
  return transforms;
}

scene::PrefabCamera read_camera(const Field& camera) {
  scene::PrefabCamera read{.name = camera.name(),
                           .orthographic = camera["type"].choice<bool>({"perspective", "orthographic"})};
  const Field lens = camera[camera["type"].text()];
  if (read.orthographic) {
    read.half_size = {lens["xmag"].number(), lens["ymag"].number()};
    if (read.half_size.x == 0 || read.half_size.y == 0) lens.refuse("xmag and ymag must not be 0");
    read.near = lens["znear"].number();
    read.far = lens["zfar"].number();
  } else {
    read.y_fov = positive(lens["yfov"]);
    if (lens["aspectRatio"]) read.aspect = positive(lens["aspectRatio"]);
    read.near = positive(lens["znear"]);
    lens["zfar"].read_into(read.far);
  }
  if (read.far <= read.near) lens["zfar"].refuse("it must be above znear");
  return read;
}

Light read_light(const Field& light) {
  Light read{.kind = light["type"].choice<LightKind>({"directional", "point", "spot"})};
  light["color"].read_into(read.color);
  light["intensity"].read_into(read.intensity);
  if (light["range"]) read.range = positive(light["range"]);
  light["spot"]["innerConeAngle"].read_into(read.inner_angle);
  light["spot"]["outerConeAngle"].read_into(read.outer_angle);
  return read;
}

}  // namespace limn::assets::gltf
