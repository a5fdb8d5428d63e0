#include <cmath>
#include <optional>

#include "app/media/av/converter.hpp"
#include "app/media/av/decoder.hpp"

namespace limn::app::av {
namespace {

/// A frame is due this many seconds early, so that rounding in the clock never shows the one before it.
constexpr double slack = 1e-5;
/// Seeking empties the decoder, which is worth it only to pass over more seconds than this.
constexpr double shortest_leap = 1;
/// Seconds at the end of a file that are decoded to measure it.
constexpr double measured_tail = 2;

int64_t duration_of(const AVFrame& picture) {
#if LIBAVUTIL_VERSION_MAJOR < 58
  return picture.pkt_duration;
#else
  return picture.duration;
#endif
}

/// Times are in seconds from the first frame. The length is learnt on reaching the end, since headers are often wrong.
class VideoFile final : public VideoReader {
 public:
  VideoFile(sketch::MediaRequest file, std::stop_token stop) : file_(std::move(file)), stop_(std::move(stop)) {}

  Result<> reopen() {
    LIMN_LET(decoder_, Decoder::open(file_, AVMEDIA_TYPE_VIDEO, stop_));
    const AVRational rate = decoder_->frame_rate();
    period_ = rate.num > 0 && rate.den > 0 ? 1 / av_q2d(rate) : 1.0 / 25;
    tick_ = av_q2d(decoder_->stream().time_base);
    origin_.reset();
    LIMN_TRY(prime());
    if (!current_.present) return decoder_->subject().fail("it has no frame that can be decoded");
    return {};
  }

  Result<bool> read(double time, sketch::MediaFrame& frame) override {
    LIMN_TRY(go_to(time + slack));
    if (!next_.present && !length_) {
      length_ = current_.end;
      LIMN_TRY(go_to(time + slack));
    }
    if (std::exchange(shown_, current_.start) == current_.start) return false;
    LIMN_TRY(converter_.convert(*current_.picture, decoder_->stream(), decoder_->subject(), frame));
    return true;
  }

  bool is_cover() const { return (decoder_->stream().disposition & AV_DISPOSITION_ATTACHED_PIC) != 0; }

  Result<VideoSpan> measure() {
    const double near_end = decoder_->stated_length() - measured_tail;
    if (near_end > 0) LIMN_TRY(leap_to(near_end));
    while (next_.present) LIMN_TRY(step());
    return VideoSpan{*origin_ * tick_, current_.end};
  }

 private:
  struct Timed {
    Frame picture{need(av_frame_alloc())};
    bool present = false;
    double start = 0;
    double end = 0;
  };

  Result<> go_to(double time) {
    if (length_) time = std::fmod(time, *length_);
    if (time < current_.start || has_key_frame_ahead(time)) LIMN_TRY(leap_to(time));
    while (next_.present && next_.start <= time) LIMN_TRY(step());
    return {};
  }

  /// To a frame at or before the time.
  Result<> leap_to(double time) {
    const bool sought = can_seek() && decoder_->seek(timestamp_of(time));
    if (sought) LIMN_TRY(prime());
    // Not every format can seek, or lands where it was asked to.
    return sought && is_stamped(current_) && current_.start <= time ? Result<>() : reopen();
  }

  bool can_seek() const { return has_timestamps_ && decoder_->keeps_time_in_a_seek(); }

  /// A frame with no timestamp can be placed only after another.
  static bool is_stamped(const Timed& frame) {
    return frame.present && frame.picture->best_effort_timestamp != AV_NOPTS_VALUE;
  }

  bool has_key_frame_ahead(double time) const {
    if (!next_.present || !can_seek() || time < next_.start + shortest_leap) return false;
    const AVIndexEntry* key =
        avformat_index_get_entry_from_timestamp(&decoder_->stream(), timestamp_of(time), AVSEEK_FLAG_BACKWARD);
    return key && key->timestamp > timestamp_of(next_.start + shortest_leap);
  }

  /// Decodes the first two frames from where the decoder stands.
  Result<> prime() {
    next_.present = false;
    next_.end = 0;
    LIMN_TRY(step());
    return next_.present ? step() : Result<>();
  }

  Result<> step() {
    std::swap(current_, next_);
    LIMN_LET(const Decoder::Outcome outcome, decoder_->next(*next_.picture));
    next_.present = outcome == Decoder::Outcome::frame;
    if (!next_.present) return {};
    const int64_t timestamp = next_.picture->best_effort_timestamp;
    if (!origin_) {
      has_timestamps_ = timestamp != AV_NOPTS_VALUE;
      origin_ = has_timestamps_ ? static_cast<double>(timestamp) : 0;
    }
    next_.start = has_timestamps_ && timestamp != AV_NOPTS_VALUE ? seconds(timestamp - *origin_) : current_.end;
    if (current_.present && next_.start <= current_.start) next_.start = current_.end;
    const int64_t duration = duration_of(*next_.picture);
    next_.end = next_.start + (duration > 0 ? seconds(duration) : period_);
    return {};
  }

  /// Matroska counts in milliseconds, so a time that is within one of a whole number of frames is taken as that.
  double seconds(double ticks) const {
    const double frames = std::round(ticks * tick_ / period_);
    const bool rounded = frames != 0 && std::abs(frames * period_ - ticks * tick_) < std::min(tick_, 1e-3);
    return rounded ? frames * period_ : ticks * tick_;
  }

  int64_t timestamp_of(double time) const { return std::llround(*origin_ + time / tick_); }

  sketch::MediaRequest file_;
  std::stop_token stop_;
  std::unique_ptr<Decoder> decoder_;
  Converter converter_;
  double period_ = 0;
  double tick_ = 0;
  std::optional<double> origin_;  ///< The first frame's timestamp.
  bool has_timestamps_ = false;
  std::optional<double> length_;
  Timed current_;
  Timed next_;
  std::optional<double> shown_;
};

class Camera final : public VideoReader {
 public:
  explicit Camera(std::unique_ptr<Decoder> decoder) : decoder_(std::move(decoder)) {}

  Result<bool> read(double, sketch::MediaFrame& frame) override {
    LIMN_LET(const Decoder::Outcome outcome, decoder_->next(*picture_));
    if (outcome != Decoder::Outcome::frame) return false;
    LIMN_TRY(converter_.convert(*picture_, decoder_->stream(), decoder_->subject(), frame));
    av_frame_unref(picture_.get());  // It may be one of the driver's few buffers.
    return true;
  }

 private:
  std::unique_ptr<Decoder> decoder_;
  Frame picture_{need(av_frame_alloc())};
  Converter converter_;
};

}  // namespace

Result<std::unique_ptr<VideoReader>> open_video(const sketch::MediaRequest& file, std::stop_token stop) {
  auto video = std::make_unique<VideoFile>(file, std::move(stop));
  LIMN_TRY(video->reopen());
  return video;
}

std::optional<VideoSpan> measure_video(const sketch::MediaRequest& file, std::stop_token stop) {
  VideoFile video(file, std::move(stop));
  if (!video.reopen() || video.is_cover()) return std::nullopt;
  const Result<VideoSpan> span = video.measure();
  return span ? std::optional(*span) : std::nullopt;
}

Result<std::unique_ptr<VideoReader>> open_camera(const CameraName& camera, std::stop_token stop) {
  LIMN_LET(auto decoder, Decoder::open(camera, std::move(stop)));
  return std::make_unique<Camera>(std::move(decoder));
}

}  // namespace limn::app::av
