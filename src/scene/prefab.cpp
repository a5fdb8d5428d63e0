#include "scene/prefab.hpp"

namespace limn::scene {

std::vector<uint32_t> nodes_of(const Prefab& prefab, uint32_t scene) {
  std::vector<uint32_t> nodes;
  for (const uint32_t root : prefab.scenes[scene].roots) {
    for (uint32_t node = root; node < prefab.nodes[root].end; ++node) nodes.push_back(node);
  }
  return nodes;
}

}  // namespace limn::scene
