#include "app/media/av/palette.hpp"

#include <algorithm>

namespace limn::app::av {
namespace {

constexpr size_t max_sample = size_t{1} << 21U;
constexpr int side = 16;
constexpr int color_count = side * side - 1;

}  // namespace

void PaletteMaker::add(std::span<const uint8_t> pixels) {
  for (size_t at = 4 * (random_() % mean_gap_); at < pixels.size(); at += 4 * (1 + random_() % (2 * mean_gap_ - 1))) {
    if (pixels[at + 3] >= 128) sample_.push_back({pixels[at], pixels[at + 1], pixels[at + 2], 255});
    if (sample_.size() < max_sample) continue;
    for (size_t i = 0; i < max_sample / 2; ++i) sample_[i] = sample_[2 * i + random_() % 2];
    sample_.resize(max_sample / 2);
    mean_gap_ *= 2;
  }
}

Frame PaletteMaker::make() const {
  std::array<liq_color, color_count + 1> colors{};
  std::fill_n(colors.begin(), color_count, liq_color{0, 0, 0, 255});
  if (!sample_.empty()) {
    const Owned<liq_attr, liq_attr_destroy> settings(need(liq_attr_create()));
    liq_set_max_colors(settings.get(), color_count);
    const Owned<liq_image, liq_image_destroy> image(
        need(liq_image_create_rgba(settings.get(), sample_.data(), static_cast<int>(sample_.size()), 1, 0)));
    const Owned<liq_result, liq_result_destroy> result(need(liq_quantize_image(settings.get(), image.get())));
    const liq_palette& chosen = *liq_get_palette(result.get());
    for (unsigned i = 0; i < color_count; ++i) colors[i] = chosen.entries[i % chosen.count];
  }
  Frame palette = make_picture({side, side}, AV_PIX_FMT_RGBA);
  copy_pixels({reinterpret_cast<const uint8_t*>(colors.data()), sizeof colors}, *palette);
  return palette;
}

}  // namespace limn::app::av
