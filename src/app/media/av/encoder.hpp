#pragma once

#include "app/media/av/libav.hpp"

namespace limn::app::av {

/// Encodes pictures at a steady rate into a file of one stream.
class Encoder {
 public:
  struct Recipe {
    const char* container;
    const char* container_options;  ///< As `name=value:name=value`.
    const char* codec;
    const char* codec_options;
    void (*amend)(std::span<uint8_t> packet) = nullptr;  ///< For what the codec has no option for.
  };

  explicit Encoder(const VideoSettings& settings);
  const Subject& subject() const { return subject_; }

  /// The stream takes its size, format and colour tags from `model`.
  Result<> open(const Recipe& recipe, const AVFrame& model, double fps);
  Result<> add(AVFrame& picture);
  Result<> finish();

 private:
  static void close(AVFormatContext* file);
  Result<> send(const AVFrame* picture);

  Subject subject_;
  std::string url_;
  Owned<AVFormatContext, close> file_;
  Codec codec_;
  Packet packet_{need(av_packet_alloc())};
  decltype(Recipe::amend) amend_ = nullptr;
  int64_t frames_ = 0;
};

}  // namespace limn::app::av
