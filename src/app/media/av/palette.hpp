#pragma once

#include <libimagequant.h>

#include <random>

#include "app/media/av/libav.hpp"

namespace limn::app::av {

/// Chooses colours for a film of any length, from an even sample of its pixels. libimagequant's choice leaves less
/// error than that of FFmpeg 5's `palettegen`.
class PaletteMaker {
 public:
  /// Takes RGBA bytes.
  void add(std::span<const uint8_t> pixels);
  /// 16 by 16, as `paletteuse` wants it: 255 colours, and then a transparent one.
  Frame make() const;

 private:
  std::vector<liq_color> sample_;
  size_t mean_gap_ = 1;
  std::minstd_rand random_;  ///< A regular gap would fall on the same columns in every row.
};

}  // namespace limn::app::av
