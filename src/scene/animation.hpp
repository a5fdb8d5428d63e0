#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace limn::scene {

/// A rotation is x, y, z, w.
enum class Property : uint8_t { translation, rotation, scale, weights };
enum class Interpolation : uint8_t { step, linear, cubic };

/// One property of one node over time.
struct Channel {
  uint32_t node = 0;
  Property property = Property::translation;
  Interpolation interpolation = Interpolation::linear;
  std::vector<float> times;  ///< In seconds. There is at least one, and they never fall.
  /// For each time a value, or if cubic the slope before, the value and the slope after.
  std::vector<float> values;

  /// The numbers in one value.
  size_t width() const { return values.size() / times.size() / (interpolation == Interpolation::cubic ? 3 : 1); }
};

struct Animation {
  std::string name;
  float duration = 0;  ///< From 0 to the last time of any channel.
  std::vector<Channel> channels;
};

/// Writes the channel's `width()` numbers at `time`. The first and last values hold beyond the ends. A rotation has
/// unit length, and if linear takes the shorter arc at a steady speed.
void sample(const Channel& channel, float time, std::span<float> value);

}  // namespace limn::scene
