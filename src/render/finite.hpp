#pragma once

#include <algorithm>
#include <cmath>
#include <glm/vec3.hpp>

// Numbers on their way to a shader, where one NaN would spread through the picture.
namespace limn::render {

/// More than any size or brightness, and yet its square is finite.
inline constexpr float vast = 1e18F;

/// NaN counts as zero.
inline float within(float value, float low = 0, float high = 1) {
  return std::clamp(std::isnan(value) ? 0 : value, low, high);
}

inline glm::vec3 within(glm::vec3 value, float low = 0, float high = 1) {
  return {within(value.x, low, high), within(value.y, low, high), within(value.z, low, high)};
}

template <class Value>
Value finite(Value value) {
  return within(value, -vast, vast);
}

}  // namespace limn::render
