#include "app/media/av/converter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/srgb.hpp"

namespace limn::app::av {
namespace {

/// The light of a white page in HDR video, by BT.2408, in cd/m². It becomes 1.
constexpr double reference_white = 203;
constexpr double hlg_peak = 1000;
constexpr int levels = 1 << 16;

using Curve = double (*)(double signal);

double pq_curve(double signal) {
  const double root = std::pow(signal, 1 / 78.84375);
  return std::pow(std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125) * 10000 /
         reference_white;
}

/// Gives the scene's light, from 0 to 1.
double hlg_curve(double signal) {
  return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

/// BT.709 and its kin are taken as sRGB, as browsers take them, so such a video shows with the bytes that it has there.
Curve curve_of(AVColorTransferCharacteristic transfer) {
  switch (transfer) {
    case AVCOL_TRC_LINEAR: return [](double signal) { return signal; };
    case AVCOL_TRC_GAMMA22: return [](double signal) { return std::pow(signal, 2.2); };
    case AVCOL_TRC_GAMMA28: return [](double signal) { return std::pow(signal, 2.8); };
    case AVCOL_TRC_SMPTE2084: return pq_curve;
    case AVCOL_TRC_ARIB_STD_B67: return hlg_curve;
    default: return decode_srgb<double>;
  }
}

constexpr std::array<float, 9> same_gamut{1, 0, 0, 0, 1, 0, 0, 0, 1};

/// By rows.
std::array<float, 9> matrix_to_srgb(AVColorPrimaries primaries) {
  switch (primaries) {
    case AVCOL_PRI_BT2020:
      return {1.6605F, -0.5876F, -0.0729F, -0.1246F, 1.1329F, -0.0083F, -0.0181F, -0.1006F, 1.1187F};
    case AVCOL_PRI_SMPTE432: return {1.2249F, -0.2249F, 0, -0.0421F, 1.0421F, 0, -0.0196F, -0.0786F, 1.0982F};
    default: return same_gamut;
  }
}

template <class Function>
std::vector<float> tabulate(Function function) {
  std::vector<float> table(levels);
  for (int i = 0; i < levels; ++i) table[i] = static_cast<float>(function(i / (levels - 1.0)));
  return table;
}

/// For values within a half's range. A colour outside the gamut is clipped to it.
uint16_t to_half(float value) {
  constexpr uint32_t exponent_difference = (127U - 15U) << 23U;
  return value < 0x1p-14F ? 0 : (std::bit_cast<uint32_t>(value) - exponent_difference + 0x1000U) >> 13U;
}

/// Fills in what the file does not say, as players do.
void guess_tags(AVFrame& picture) {
  const std::string_view format = av_get_pix_fmt_name(static_cast<AVPixelFormat>(picture.format));
  if (format.starts_with("yuvj") || (format.starts_with("gray") && picture.color_range == AVCOL_RANGE_UNSPECIFIED)) {
    picture.color_range = AVCOL_RANGE_JPEG;
  }
  if (picture.colorspace != AVCOL_SPC_UNSPECIFIED) return;
  const bool high_definition = picture.width >= 1280 || picture.height > 576;
  picture.colorspace = high_definition && !format.starts_with("yuvj") ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

uint32_t square_width(const AVFrame& picture, const AVStream& stream) {
  const AVRational aspect =
      stream.sample_aspect_ratio.num > 0 ? stream.sample_aspect_ratio : picture.sample_aspect_ratio;
  const double stretch = aspect.num > 0 && aspect.den > 0 ? std::clamp(av_q2d(aspect), 0.25, 4.0) : 1;
  return static_cast<uint32_t>(std::max(std::lround(picture.width * stretch), 1L));
}

/// Stored x and y show at (a x + c y, b x + d y), where these are the elements 0, 1, 3 and 4. Null if they stay.
const int32_t* display_matrix(const AVStream& stream) {
#if LIBAVFORMAT_VERSION_MAJOR < 61
  return reinterpret_cast<const int32_t*>(av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
#else
  const AVPacketSideData* data = av_packet_side_data_get(
      stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  return data ? reinterpret_cast<const int32_t*>(data->data) : nullptr;
#endif
}

/// Copies the picture as it is to be shown, to the nearest quarter turn, with `map` applied to each pixel.
template <class Pixel, class Map>
void copy_upright(const AVFrame& picture, const int32_t* matrix, sketch::MediaFrame& frame, Map map) {
  struct Axis {
    int count;
    ptrdiff_t step;
  };
  Axis across{picture.width, sizeof(Pixel)};
  Axis down{picture.height, picture.linesize[0]};
  const uint8_t* corner = picture.data[0];
  if (matrix) {
    const bool turned = std::abs(int64_t{matrix[1]}) > std::abs(int64_t{matrix[0]});
    if (turned) std::swap(across, down);
    for (const auto& [axis, sign] :
         {std::pair(&across, matrix[turned ? 3 : 0]), std::pair(&down, matrix[turned ? 1 : 4])}) {
      if (sign >= 0) continue;
      corner += (axis->count - 1) * axis->step;
      axis->step = -axis->step;
    }
  }
  frame.size = {static_cast<uint32_t>(across.count), static_cast<uint32_t>(down.count)};
  frame.pixels.resize(sizeof(Pixel) * across.count * down.count);
  std::byte* out = frame.pixels.data();
  for (int y = 0; y < down.count; ++y) {
    for (int x = 0; x < across.count; ++x, out += sizeof(Pixel)) {
      Pixel pixel;
      std::memcpy(&pixel, corner + y * down.step + x * across.step, sizeof pixel);
      pixel = map(pixel);
      std::memcpy(out, &pixel, sizeof pixel);
    }
  }
}

}  // namespace

Result<> Converter::convert(AVFrame& picture, const AVStream& stream, const Subject& subject,
                            sketch::MediaFrame& frame) {
  guess_tags(picture);
  LIMN_TRY(prepare(picture, square_width(picture, stream), subject));
  LIMN_TRY(subject.check(sws_scale_frame(scaler_.get(), rgb_.get(), &picture)));
  if (light_.empty()) {
    frame.format = TextureFormat::rgba8unorm_srgb;
    copy_upright<uint32_t>(*rgb_, display_matrix(stream), frame, std::identity());
  } else {
    frame.format = TextureFormat::rgba16float;
    copy_upright<std::array<uint16_t, 4>>(*rgb_, display_matrix(stream), frame,
                                          [&](auto pixel) { return to_linear(pixel); });
  }
  return {};
}

Result<> Converter::prepare(const AVFrame& picture, uint32_t width, const Subject& subject) {
  const std::array<int, 9> kind{picture.width,           picture.height,     static_cast<int>(width),
                                picture.format,          picture.colorspace, picture.color_range,
                                picture.chroma_location, picture.color_trc,  picture.color_primaries};
  if (std::exchange(prepared_for_, kind) == kind) return {};
  const Curve curve = curve_of(picture.color_trc);
  to_srgb_ = matrix_to_srgb(picture.color_primaries);
  const bool ordinary = curve == decode_srgb<double> && to_srgb_ == same_gamut &&
                        av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format))->comp[0].depth <= 8;
  light_ = ordinary ? std::vector<float>() : tabulate(curve);
  gain_.clear();
  if (curve == hlg_curve)
    gain_ = tabulate([](double scene) { return std::pow(scene, 0.2) * hlg_peak / reference_white; });
  rgb_ = make_picture({width, static_cast<uint32_t>(picture.height)}, ordinary ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGBA64);
  rgb_->color_range = AVCOL_RANGE_JPEG;
  LIMN_LET(scaler_, make_scaler(picture, *rgb_, subject));
  return {};
}

std::array<uint16_t, 4> Converter::to_linear(std::array<uint16_t, 4> pixel) const {
  const float red = light_[pixel[0]];
  const float green = light_[pixel[1]];
  const float blue = light_[pixel[2]];
  const float luminance = 0.2627F * red + 0.678F * green + 0.0593F * blue;
  const float gain = gain_.empty() ? 1 : gain_[static_cast<size_t>(std::min(luminance, 1.F) * (levels - 1))];
  const auto channel = [&](size_t row) {
    return to_half(gain * (to_srgb_[3 * row] * red + to_srgb_[3 * row + 1] * green + to_srgb_[3 * row + 2] * blue));
  };
  return {channel(0), channel(1), channel(2), to_half(pixel[3] * (1.F / (levels - 1)))};
}

}  // namespace limn::app::av
