#include "app/media/analyser.hpp"

#include <algorithm>
#include <numbers>

#include "sites/texels.hpp"

namespace limn::app {
namespace {

constexpr float quietest_decibels = -100;
constexpr float loudest_decibels = -30;
/// The share of the spectrum that is left after a sixtieth of a second.
constexpr double smoothing = 0.8;

}  // namespace

Analyser::Analyser() {
  for (size_t i = 0; i < window_length; ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / window_length;
    blackman_[i] = static_cast<float>(0.42 - 0.5 * std::cos(angle) + 0.08 * std::cos(2 * angle));
    if (i < turns_.size()) turns_[i] = std::polar(1.0, -angle);
  }
}

/// A radix-2 FFT by decimation in frequency, which leaves the bins in bit-reversed order.
void Analyser::transform(const Window& samples) {
  std::ranges::transform(samples, blackman_, bins_.begin(), std::multiplies());
  for (size_t half = window_length / 2; half != 0; half /= 2) {
    for (size_t start = 0; start < window_length; start += 2 * half) {
      for (size_t i = 0; i < half; ++i) {
        const std::complex<float> difference = bins_[start + i] - bins_[start + half + i];
        bins_[start + i] += bins_[start + half + i];
        bins_[start + half + i] = difference * turns_[i * (turns_.size() / half)];
      }
    }
  }
}

void Analyser::analyse(const Window& samples, double step, sketch::MediaFrame& frame) {
  constexpr size_t width = sketch::audio_size.width;
  frame.size = sketch::audio_size;
  frame.format = TextureFormat::r16float;
  frame.pixels.resize(2 * width * sizeof(uint16_t));
  const auto put = [&](size_t texel, float value) {
    sites::encode_texel(frame.format, {std::clamp(value, 0.F, 1.F)}, &frame.pixels[texel * sizeof(uint16_t)]);
  };

  transform(samples);
  const auto kept = static_cast<float>(std::pow(smoothing, step * 60));
  for (size_t i = 0; i < width; ++i) {
    size_t reversed = 0;
    for (size_t bit = 1; bit < window_length; bit *= 2) reversed = 2 * reversed + ((i & bit) != 0 ? 1 : 0);
    smoothed_[i] = kept * smoothed_[i] + (1 - kept) * std::abs(bins_[reversed]) / window_length;
    put(i, (20 * std::log10(smoothed_[i]) - quietest_decibels) / (loudest_decibels - quietest_decibels));
    put(width + i, 0.5F + 0.5F * samples[window_length - width + i]);
  }
}

}  // namespace limn::app
