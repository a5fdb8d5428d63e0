#include "app/media/av/encoder.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include <cstdio>
#include <cstring>

namespace limn::app::av {
namespace {

constexpr Encoder::Recipe gif{"gif", "loop=0", "gif", ""};

/// A graph of libavfilter's whose sources are `buffer@NAME`, and whose sink is `buffersink@out`.
class Filters {
 public:
  explicit Filters(const Subject& subject) : subject_(subject) {}

  Result<> open(const std::string& description) {
    LIMN_TRY(subject_.check(avfilter_graph_parse_ptr(graph_.get(), description.c_str(), nullptr, nullptr, nullptr)));
    return subject_.check(avfilter_graph_config(graph_.get(), nullptr));
  }

  /// No picture ends the source.
  Result<> push(const char* source, Frame picture, int64_t number = 0) {
    if (picture) picture->pts = number;
    return subject_.check(av_buffersrc_add_frame(avfilter_graph_get_filter(graph_.get(), source), picture.get()));
  }

  /// Hands over all the pictures that are ready.
  Result<> drain(FunctionRef<Result<>(Frame)> take) {
    while (true) {
      Frame picture(need(av_frame_alloc()));
      const int status =
          av_buffersink_get_frame(avfilter_graph_get_filter(graph_.get(), "buffersink@out"), picture.get());
      if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return {};
      LIMN_TRY(subject_.check(status));
      LIMN_TRY(take(std::move(picture)));
    }
  }

 private:
  const Subject& subject_;
  Owned<AVFilterGraph, avfilter_graph_free> graph_{need(avfilter_graph_alloc())};
};

/// One palette serves the whole film, so that nothing flickers. It is known only after the last frame, so the frames
/// wait in a temporary file for a second pass.
class GifWriter final : public VideoWriter {
 public:
  explicit GifWriter(const VideoSettings& settings) : encoder_(settings), size_(settings.size) {}

  Result<> open(double fps) {
    if (!spool_) return spool_failed();
    LIMN_TRY(counter_.open(source() + ",palettegen,buffersink@out"));
    return encoder_.open(gif, *make_picture(size_, AV_PIX_FMT_PAL8), std::min(fps, max_gif_fps));
  }

  Result<> add(std::span<const uint8_t> pixels) override {
    if (std::fwrite(pixels.data(), pixels.size(), 1, spool_.get()) != 1) return spool_failed();
    LIMN_TRY(counter_.push("buffer@frames", picture_of(pixels), frames_++));
    return counter_.drain([](Frame) { return Result<>(); });
  }

  Result<> finish(OnProgress on_progress) override {
    Filters mapper(encoder_.subject());
    // Only what has changed is dithered anew, so what stands still stays still.
    LIMN_TRY(mapper.open(source() +
                         "[frames];buffer@palette=video_size=16x16:pix_fmt=bgra:time_base=1:pixel_aspect=1[palette];"
                         "[frames][palette]paletteuse=dither=sierra2_4a:diff_mode=rectangle,buffersink@out"));
    LIMN_TRY(counter_.push("buffer@frames", nullptr));
    LIMN_TRY(counter_.drain([&](Frame palette) { return mapper.push("buffer@palette", std::move(palette)); }));
    LIMN_TRY(mapper.push("buffer@palette", nullptr));

    const auto encode = [&](Frame picture) { return encoder_.add(*picture); };
    std::vector<uint8_t> pixels(size_t{4} * size_.width * size_.height);
    if (std::fseek(spool_.get(), 0, SEEK_SET) != 0) return spool_failed();
    for (uint32_t frame = 0; frame < frames_; ++frame) {
      if (std::fread(pixels.data(), pixels.size(), 1, spool_.get()) != 1) return spool_failed();
      LIMN_TRY(mapper.push("buffer@frames", picture_of(pixels), frame));
      LIMN_TRY(mapper.drain(encode));
      LIMN_TRY(on_progress(frame + 1));
    }
    LIMN_TRY(mapper.push("buffer@frames", nullptr));
    LIMN_TRY(mapper.drain(encode));
    return encoder_.finish();
  }

 private:
  static void close(std::FILE* file) { std::fclose(file); }

  Frame picture_of(std::span<const uint8_t> pixels) const {
    Frame picture = make_picture(size_, AV_PIX_FMT_RGBA);
    copy_pixels(pixels, *picture);
    return picture;
  }

  std::string source() const {
    return fmt::format("buffer@frames=video_size={}x{}:pix_fmt=rgba:time_base=1:pixel_aspect=1", size_.width,
                       size_.height);
  }

  Failure spool_failed() const {
    return encoder_.subject().fail(fmt::format("its frames cannot be kept in /tmp: {}", std::strerror(errno)));
  }

  Encoder encoder_;
  rhi::Extent size_;
  Filters counter_{encoder_.subject()};
  Owned<std::FILE, close> spool_{std::tmpfile()};
  uint32_t frames_ = 0;
};

}  // namespace

Result<std::unique_ptr<VideoWriter>> write_gif(const VideoSettings& settings) {
  auto writer = std::make_unique<GifWriter>(settings);
  LIMN_TRY(writer->open(settings.fps));
  return writer;
}

}  // namespace limn::app::av
