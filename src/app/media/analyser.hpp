#pragma once

#include <array>
#include <complex>

#include "sketch/media.hpp"

namespace limn::app {

/// Makes the audio texture as Shadertoy does, which is by the defaults of Web Audio's `AnalyserNode`.
class Analyser {
 public:
  static constexpr size_t window_length = 2048;
  using Window = std::array<float, window_length>;

  Analyser();

  /// `samples` are the latest, oldest first. `step` is the time since the last call, over which the spectrum fades.
  void analyse(const Window& samples, double step, sketch::MediaFrame& frame);

 private:
  void transform(const Window& samples);

  Window blackman_{};
  std::array<std::complex<float>, window_length / 2> turns_{};
  std::array<std::complex<float>, window_length> bins_{};
  std::array<float, sketch::audio_size.width> smoothed_{};
};

}  // namespace limn::app
