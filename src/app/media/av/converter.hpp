#pragma once

#include "app/media/av/libav.hpp"

namespace limn::app::av {

/// Turns decoded pictures into what a texture holds: upright, with square pixels, and in sRGB's primaries. Ordinary
/// video becomes sRGB bytes. That with more bits, or another transfer or gamut, becomes linear half floats.
class Converter {
 public:
  Result<> convert(AVFrame& picture, const AVStream& stream, const Subject& subject, sketch::MediaFrame& frame);

 private:
  Result<> prepare(const AVFrame& picture, uint32_t width, const Subject& subject);
  std::array<uint16_t, 4> to_linear(std::array<uint16_t, 4> pixel) const;

  std::array<int, 9> prepared_for_{};
  Scaler scaler_;
  Frame rgb_;
  // By 16-bit value. `light_` is empty for ordinary video, and `gain_`, which goes by luminance, for all but HLG.
  std::vector<float> light_;
  std::vector<float> gain_;
  std::array<float, 9> to_srgb_{};
};

}  // namespace limn::app::av
