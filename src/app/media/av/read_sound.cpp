extern "C" {
#include <libswresample/swresample.h>
}

#include "app/media/av/decoder.hpp"

namespace limn::app::av {

Result<Sound> decode_sound(const sketch::MediaRequest& file, std::stop_token stop) {
  LIMN_LET(const auto decoder, Decoder::open(file, AVMEDIA_TYPE_AUDIO, std::move(stop)));
  const Subject& subject = decoder->subject();
  const Owned<SwrContext, swr_free> resampler(need(swr_alloc()));
  const Frame decoded(need(av_frame_alloc()));
  const Frame resampled(need(av_frame_alloc()));
  Sound sound;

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
  if (sound.empty()) return subject.fail("it has no sound that can be decoded");
  return sound;
}

}  // namespace limn::app::av
