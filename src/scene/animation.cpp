#include "scene/animation.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

#include "base/check.hpp"

namespace limn::scene {
namespace {

glm::quat load_rotation(const float* xyzw) { return glm::normalize(glm::quat(xyzw[3], xyzw[0], xyzw[1], xyzw[2])); }

void store_rotation(const glm::quat& rotation, std::span<float> xyzw) {
  std::ranges::copy(std::array{rotation.x, rotation.y, rotation.z, rotation.w}, xyzw.begin());
}

/// Most keys are so close that the chord between them is within a millionth of a radian of the arc.
glm::quat follow_arc(glm::quat from, glm::quat to, float t) {
  return glm::dot(from, to) > 0.9995F ? glm::normalize(from * (1 - t) + to * t) : glm::slerp(from, to, t);
}

/// The Hermite spline between two values, each of which lies between its slopes.
void follow_spline(const float* from, const float* to, float seconds, float t, std::span<float> value) {
  const float* slope_out = from + value.size();
  const float* slope_in = to - value.size();
  const float eased = t * t * (3 - 2 * t);
  const float bulge = seconds * t * (1 - t);
  for (size_t i = 0; i < value.size(); ++i) {
    value[i] = glm::mix(from[i], to[i], eased) + bulge * ((1 - t) * slope_out[i] - t * slope_in[i]);
  }
}

}  // namespace

[[gnu::flatten]] void sample(const Channel& channel, float time, std::span<float> value) {
  LIMN_CHECK(value.size() == channel.width());
  const bool cubic = channel.interpolation == Interpolation::cubic;
  const bool rotation = channel.property == Property::rotation;
  const auto value_of = [&](size_t key) { return channel.values.data() + (cubic ? 3 * key + 1 : key) * value.size(); };

  const size_t next = std::ranges::upper_bound(channel.times, time) - channel.times.begin();
  const float* from = value_of(std::max<size_t>(next, 1) - 1);
  if (next == 0 || next == channel.times.size() || channel.interpolation == Interpolation::step) {
    std::copy_n(from, value.size(), value.begin());
  } else {
    const float* to = value_of(next);
    const float seconds = channel.times[next] - channel.times[next - 1];
    const float t = (time - channel.times[next - 1]) / seconds;
    if (cubic) {
      follow_spline(from, to, seconds, t, value);
    } else if (rotation) {
      return store_rotation(follow_arc(load_rotation(from), load_rotation(to), t), value);
    } else {
      for (size_t i = 0; i < value.size(); ++i) value[i] = glm::mix(from[i], to[i], t);
    }
  }
  if (rotation) store_rotation(load_rotation(value.data()), value);
}

}  // namespace limn::scene
