#include "app/media/av/libav.hpp"

extern "C" {
#include <libavdevice/avdevice.h>
#include <libavutil/imgutils.h>
}

namespace limn::app::av {

Failure Subject::fail(std::string_view why) const {
  Failure error = limn::fail(id, "{}: {}", failure, why);
  error.value().fault = fault;
  return error;
}

Result<> Subject::check(int status) const {
  if (status >= 0) return {};
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return fail(av_make_error_string(text.data(), text.size(), status));
}

Frame make_picture(rhi::Extent size, AVPixelFormat format) {
  Frame picture(need(av_frame_alloc()));
  picture->width = static_cast<int>(size.width);
  picture->height = static_cast<int>(size.height);
  picture->format = format;
  if (av_frame_get_buffer(picture.get(), 0) < 0) throw std::bad_alloc();
  return picture;
}

void copy_pixels(std::span<const uint8_t> pixels, AVFrame& picture) {
  const int row = 4 * picture.width;
  av_image_copy_plane(picture.data[0], picture.linesize[0], pixels.data(), row, row, picture.height);
}

Result<Scaler> make_scaler(const AVFrame& from, const AVFrame& to, const Subject& subject) {
  Scaler scaler(need(sws_alloc_context()));
  const auto is_full = [](const AVFrame& picture) { return picture.color_range == AVCOL_RANGE_JPEG ? 1 : 0; };
  const bool halved = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(from.format))->log2_chroma_w != 0;
  // Without exact rounding, greys come back up to three bytes off.
  const std::string options = fmt::format(
      "srcw={}:srch={}:src_format={}:src_range={}:dstw={}:dsth={}:dst_format={}:dst_range={}:threads=0:"
      "sws_flags=bilinear+accurate_rnd+full_chroma_int{}",
      from.width, from.height, from.format, is_full(from), to.width, to.height, to.format, is_full(to),
      halved && from.chroma_location != AVCHROMA_LOC_CENTER ? ":src_h_chr_pos=0" : "");
  LIMN_TRY(subject.check(av_set_options_string(scaler.get(), options.c_str(), "=", ":")));
  LIMN_TRY(subject.check(sws_init_context(scaler.get(), nullptr, nullptr)));
  constexpr int one = 1 << 16;
  sws_setColorspaceDetails(scaler.get(), sws_getCoefficients(from.colorspace), is_full(from),
                           sws_getCoefficients(to.colorspace), is_full(to), 0, one, one);
  return scaler;
}

extern "C" [[gnu::visibility("default")]] const Av* limn_start_av() {
  static constexpr Av functions{write_video, open_video, open_camera, decode_sound};
  av_log_set_level(AV_LOG_QUIET);
  avdevice_register_all();
  return &functions;
}

}  // namespace limn::app::av
