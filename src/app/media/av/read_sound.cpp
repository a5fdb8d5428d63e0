extern "C" {
#include <libswresample/swresample.h>
}

#include <algorithm>
#include <cmath>

#include "app/media/av/decoder.hpp"

namespace limn::app::av {
namespace {

/// A sound that outlasts its video by more seconds than this, as a song does a still, is not cut short.
constexpr double longest_cut = 1;

/// Pads or trims a sound that begins at `start`, so that it begins and loops with the video.
void fit(Sound& sound, double start, VideoSpan video) {
  const double lead = start - video.start;
  const double end = lead + static_cast<double>(sound.size()) / sound_rate;
  // Streams that do not overlap are on different clocks.
  if (end <= 0 || lead >= video.length || video.length > max_sound_seconds) return;
  const ptrdiff_t shift = std::lround(lead * sound_rate);
  sound.insert(sound.begin(), std::max<ptrdiff_t>(shift, 0), {});
  sound.erase(sound.begin(), sound.begin() + std::clamp<ptrdiff_t>(-shift, 0, std::ssize(sound) - 1));
  if (end <= video.length + longest_cut) sound.resize(std::max(std::lround(video.length * sound_rate), 1L));
}

}  // namespace

Result<Sound> decode_sound(const sketch::MediaRequest& file, std::stop_token stop) {
  LIMN_LET(const auto decoder, Decoder::open(file, AVMEDIA_TYPE_AUDIO, stop));
  const Subject& subject = decoder->subject();
  const Owned<SwrContext, swr_free> resampler(need(swr_alloc()));
  const Frame decoded(need(av_frame_alloc()));
  const Frame resampled(need(av_frame_alloc()));
  Sound sound;
  std::optional<int64_t> first_timestamp;

  // With no input, it gives what the resampler still holds.
  const auto append = [&](AVFrame* input) {
    av_frame_unref(resampled.get());
    // One channel is left as it is, where libav would spread it over two at less than its level.
    const bool mono = decoder->stream().codecpar->ch_layout.nb_channels == 1;
    av_channel_layout_default(&resampled->ch_layout, mono ? 1 : 2);
    resampled->format = AV_SAMPLE_FMT_S16;
    resampled->sample_rate = sound_rate;
    const int status = swr_convert_frame(resampler.get(), resampled.get(), input);
    const auto* samples = reinterpret_cast<const int16_t*>(resampled->data[0]);
    for (ptrdiff_t i = 0; status >= 0 && i < resampled->nb_samples; ++i) {
      sound.push_back({samples[mono ? i : 2 * i], samples[mono ? i : 2 * i + 1]});
    }
    return status;
  };

  while (true) {
    LIMN_LET(const Decoder::Outcome outcome, decoder->next(*decoded));
    if (outcome == Decoder::Outcome::end) break;
    if (!first_timestamp) first_timestamp = decoded->best_effort_timestamp;
    if (decoded->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
      av_channel_layout_default(&decoded->ch_layout, decoded->ch_layout.nb_channels);
    }
    if (append(decoded.get()) < 0) {  // The rate or the channels may have changed on the way.
      swr_close(resampler.get());
      LIMN_TRY(subject.check(append(decoded.get())));
    }
    if (sound.size() > size_t{sound_rate} * max_sound_seconds) {
      return subject.fail(fmt::format("it is longer than the limit of {} seconds", max_sound_seconds));
    }
  }
  if (swr_is_initialized(resampler.get()) != 0) LIMN_TRY(subject.check(append(nullptr)));
  if (sound.empty() || !first_timestamp) return subject.fail("it has no sound that can be decoded");
  if (const std::optional<VideoSpan> video = measure_video(file, std::move(stop))) {
    const double start = static_cast<double>(*first_timestamp) * av_q2d(decoder->stream().time_base);
    fit(sound, *first_timestamp == AV_NOPTS_VALUE ? video->start : start, *video);
  }
  return sound;
}

}  // namespace limn::app::av
