#include "assets/gltf/nodes.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

namespace limn::assets::gltf {
namespace {

glm::mat4 local_transform(const Field& node) {
  if (node["matrix"]) return node["matrix"].numbers(glm::mat4(1));
  const glm::vec4 rotation = node["rotation"].numbers(glm::vec4(0, 0, 0, 1));
  const glm::vec3 scale = node["scale"].numbers(glm::vec3(1));
  glm::mat4 transform = glm::mat4_cast(glm::normalize(glm::quat(rotation.w, rotation.x, rotation.y, rotation.z)));
  for (int axis = 0; axis < 3; ++axis) transform[axis] *= scale[axis];
  transform[3] = {node["translation"].numbers(glm::vec3(0)), 1};
  return transform;
}

bool is_finite(const glm::mat4& transform) {
  return std::ranges::all_of(std::bit_cast<std::array<float, 16>>(transform),
                             [](float value) { return std::isfinite(value); });
}

}  // namespace

void visit_nodes(const Document& document, FunctionRef<void(const Field& node, const glm::mat4& world)> visit) {
  // A stack of our own, since a hierarchy may be deeper than the call stack.
  std::vector<std::pair<Field, glm::mat4>> waiting;
  const auto push = [&](const Field& indices, const glm::mat4& parent) {
    for (size_t i = indices.size(); i-- > 0;) waiting.emplace_back(indices.at(i), parent);
  };
  const Field& root = document.root();
  const Field scene = root["scene"] ? document.follow("scenes", root["scene"]) : root["scenes"].at(0);
  push(scene["nodes"], glm::mat4(1));

  std::vector<bool> visited(root["nodes"].size());
  while (!waiting.empty()) {
    const auto [index, parent] = std::move(waiting.back());
    waiting.pop_back();
    const Field node = document.follow("nodes", index);
    if (visited[index.whole()]) index.refuse("{} is its own ancestor, or has two parents", node.path());
    visited[index.whole()] = true;
    const glm::mat4 world = parent * local_transform(node);
    if (!is_finite(world)) node.refuse("its transform is not finite");
    visit(node, world);
    push(node["children"], world);
  }
}

}  // namespace limn::assets::gltf
