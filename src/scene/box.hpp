#pragma once

#include <glm/common.hpp>
#include <glm/vec3.hpp>
#include <limits>

namespace limn::scene {

/// It starts empty.
struct Box {
  glm::vec3 low{std::numeric_limits<float>::infinity()};
  glm::vec3 high{-std::numeric_limits<float>::infinity()};

  void include(glm::vec3 point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
};

}  // namespace limn::scene
