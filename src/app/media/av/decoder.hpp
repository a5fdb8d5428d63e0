#pragma once

#include "app/media/av/libav.hpp"

namespace limn::app::av {

/// Decodes one stream of a file in memory, or of a camera.
class Decoder {
 public:
  /// It reads nothing but the file's bytes: a format that leads to other files or to URLs is refused.
  static Result<std::unique_ptr<Decoder>> open(const sketch::MediaRequest& file, AVMediaType type,
                                               std::stop_token stop);
  static Result<std::unique_ptr<Decoder>> open(const CameraName& camera, std::stop_token stop);

  enum class Outcome : uint8_t { frame, not_yet, end };
  /// Damaged packets are passed over, as a player does.
  Result<Outcome> next(AVFrame& frame);
  /// Goes to a key frame at or before the time, if the format can.
  bool seek(int64_t timestamp);
  /// An MPEG program stream stamps its packs, not its frames, so after a seek a frame may get the time of another.
  bool keeps_time_in_a_seek() const { return std::string_view(input_->iformat->name) != "mpeg"; }

  const Subject& subject() const { return subject_; }
  AVStream& stream() const { return *stream_; }
  /// In seconds, by the file's own account. Negative if it gives none.
  double stated_length() const { return static_cast<double>(input_->duration) / AV_TIME_BASE; }
  AVRational frame_rate() const { return av_guess_frame_rate(input_.get(), stream_, nullptr); }

  Decoder(Subject subject, std::stop_token stop) : subject_(std::move(subject)), stop_(std::move(stop)) {}

 private:
  static void free_reader(AVIOContext* reader);
  static int read_bytes(void* self, uint8_t* bytes, int wanted);
  static int64_t seek_bytes(void* self, int64_t offset, int whence);

  /// Takes the context, and gives libav's status.
  int open_input(AVFormatContext* input, const std::string& name, const AVInputFormat* format);
  Result<> open_stream(AVMediaType type, int threads);

  Subject subject_;
  std::stop_token stop_;
  std::shared_ptr<const std::string> bytes_;
  size_t position_ = 0;
  Owned<AVIOContext, free_reader> reader_;
  Owned<AVFormatContext, avformat_close_input> input_;
  AVStream* stream_ = nullptr;
  Codec codec_;
  Packet packet_{need(av_packet_alloc())};
};

}  // namespace limn::app::av
