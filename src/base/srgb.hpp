#pragma once

#include <cmath>
#include <concepts>

namespace limn {

/// The linear value that an sRGB value from 0 to 1 stands for.
template <std::floating_point T>
T decode_srgb(T value) {
  return value <= T(0.04045) ? value / T(12.92) : std::pow((value + T(0.055)) / T(1.055), T(2.4));
}

inline float encode_srgb(float linear) {
  return linear <= 0.0031308F ? linear * 12.92F : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

}  // namespace limn
