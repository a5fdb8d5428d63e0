#include "app/media/av/encoder.hpp"

namespace limn::app::av {
namespace {

// Rendered pictures have fine edges and smooth ramps, so the quality is well above these encoders' defaults.
constexpr Encoder::Recipe mp4{"mp4", "movflags=+faststart+write_colr", "libx264", "crf=17:preset=medium"};
constexpr Encoder::Recipe webm{"webm", "", "libvpx-vp9", "crf=22:b=0:deadline=good:cpu-used=4:row-mt=1"};

/// Writes 8-bit 4:2:0 in BT.709's limited range, which every player takes. The transfer is tagged as what it is, sRGB.
class YuvWriter final : public VideoWriter {
 public:
  explicit YuvWriter(const VideoSettings& settings)
      : encoder_(settings),
        rgb_(make_picture(settings.size, AV_PIX_FMT_RGBA)),
        yuv_(make_picture(settings.size, settings.keep_alpha ? AV_PIX_FMT_YUVA420P : AV_PIX_FMT_YUV420P)) {
    yuv_->colorspace = AVCOL_SPC_BT709;
    yuv_->color_range = AVCOL_RANGE_MPEG;
    yuv_->color_primaries = AVCOL_PRI_BT709;
    yuv_->color_trc = AVCOL_TRC_IEC61966_2_1;
    yuv_->chroma_location = AVCHROMA_LOC_CENTER;
  }

  Result<> open(const VideoSettings& settings) {
    LIMN_LET(scaler_, make_scaler(*rgb_, *yuv_, encoder_.subject()));
    return encoder_.open(settings.format == PictureFormat::mp4 ? mp4 : webm, *yuv_, settings.fps);
  }

  Result<> add(std::span<const uint8_t> pixels) override {
    copy_pixels(pixels, *rgb_);
    LIMN_TRY(encoder_.subject().check(av_frame_make_writable(yuv_.get())));
    LIMN_TRY(encoder_.subject().check(sws_scale_frame(scaler_.get(), yuv_.get(), rgb_.get())));
    return encoder_.add(*yuv_);
  }

  Result<> finish(OnProgress) override { return encoder_.finish(); }

 private:
  Encoder encoder_;
  Frame rgb_;
  Frame yuv_;
  Scaler scaler_;
};

}  // namespace

Result<std::unique_ptr<VideoWriter>> write_video(const VideoSettings& settings) {
  if (settings.format == PictureFormat::gif) return write_gif(settings);
  auto writer = std::make_unique<YuvWriter>(settings);
  LIMN_TRY(writer->open(settings));
  return writer;
}

}  // namespace limn::app::av
