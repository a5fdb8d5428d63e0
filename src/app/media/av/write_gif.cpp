#include "app/media/av/encoder.hpp"
#include "app/media/av/palette.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace limn::app::av {
namespace {

/// Has a frame cleared away before the next. FFmpeg leaves an opaque one, to show through all that follow.
void dispose_of_frame(std::span<uint8_t> packet) {
  constexpr size_t header_and_palette = 13 + 3 * 256;
  constexpr std::array<uint8_t, 3> control_block{0x21, 0xF9, 4};
  constexpr uint8_t has_transparent_entry = 1;
  constexpr uint8_t clear_afterwards = 8;
  if (packet.size() > header_and_palette && packet[0] == 'G') packet = packet.subspan(header_and_palette);
  const std::span fields(std::ranges::search(packet, control_block).end(), packet.end());
  if (fields.size() < 4) return;
  // Some players clear to the background colour unless the frame names a transparent entry. Ours is the last.
  if ((fields[0] & has_transparent_entry) == 0) fields[3] = 255;
  fields[0] = clear_afterwards | has_transparent_entry;
}

constexpr Encoder::Recipe opaque_gif{"gif", "loop=0", "gif", ""};
/// Each frame is whole, and not a change to the last.
constexpr Encoder::Recipe transparent_gif{"gif", "loop=0", "gif", "gifflags=0", dispose_of_frame};

/// Dithers pictures to a palette. Only what has changed is dithered anew, so what stands still stays still.
class Ditherer {
 public:
  explicit Ditherer(Encoder& encoder) : encoder_(encoder), subject_(encoder.subject()) {}

  Result<> open(rhi::Extent size, Frame palette) {
    const std::string description = fmt::format(
        "buffer@frames=video_size={0}x{1}:{2}[frames];buffer@palette=video_size=16x16:{2}[palette];"
        "[frames][palette]paletteuse=dither=floyd_steinberg:diff_mode=rectangle,buffersink@out",
        size.width, size.height, "pix_fmt=rgba:time_base=1:pixel_aspect=1");
    LIMN_TRY(subject_.check(avfilter_graph_parse_ptr(graph_.get(), description.c_str(), nullptr, nullptr, nullptr)));
    LIMN_TRY(subject_.check(avfilter_graph_config(graph_.get(), nullptr)));
    palette->pts = 0;
    LIMN_TRY(push("buffer@palette", palette.get()));
    return push("buffer@palette", nullptr);
  }

  /// Encodes all the pictures that this makes ready. No picture ends the film.
  Result<> add(Frame picture) {
    if (picture) picture->pts = frames_++;
    LIMN_TRY(push("buffer@frames", picture.get()));
    while (true) {
      const Frame dithered(need(av_frame_alloc()));
      const int status =
          av_buffersink_get_frame(avfilter_graph_get_filter(graph_.get(), "buffersink@out"), dithered.get());
      if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return {};
      LIMN_TRY(subject_.check(status));
      LIMN_TRY(encoder_.add(*dithered));
    }
  }

 private:
  Result<> push(const char* source, AVFrame* picture) {
    return subject_.check(av_buffersrc_add_frame(avfilter_graph_get_filter(graph_.get(), source), picture));
  }

  Encoder& encoder_;
  const Subject& subject_;
  Owned<AVFilterGraph, avfilter_graph_free> graph_{need(avfilter_graph_alloc())};
  int64_t frames_ = 0;
};

/// One palette serves the whole film, so that nothing flickers. It is known only after the last frame, so the frames
/// wait in a temporary file for a second pass.
class GifWriter final : public VideoWriter {
 public:
  explicit GifWriter(const VideoSettings& settings) : encoder_(settings), size_(settings.size) {}

  Result<> open(const Encoder::Recipe& recipe, double fps) {
    if (!spool_) return spool_failed();
    return encoder_.open(recipe, *make_picture(size_, AV_PIX_FMT_PAL8), std::min(fps, max_gif_fps));
  }

  Result<> add(std::span<const uint8_t> pixels) override {
    if (std::fwrite(pixels.data(), pixels.size(), 1, spool_.get()) != 1) return spool_failed();
    palette_.add(pixels);
    ++frames_;
    return {};
  }

  Result<> finish(OnProgress on_progress) override {
    Ditherer ditherer(encoder_);
    LIMN_TRY(ditherer.open(size_, palette_.make()));
    std::vector<uint8_t> pixels(size_t{4} * size_.width * size_.height);
    if (std::fseek(spool_.get(), 0, SEEK_SET) != 0) return spool_failed();
    for (uint32_t frame = 0; frame < frames_; ++frame) {
      if (std::fread(pixels.data(), pixels.size(), 1, spool_.get()) != 1) return spool_failed();
      Frame picture = make_picture(size_, AV_PIX_FMT_RGBA);
      copy_pixels(pixels, *picture);
      LIMN_TRY(ditherer.add(std::move(picture)));
      LIMN_TRY(on_progress(frame + 1));
    }
    LIMN_TRY(ditherer.add(nullptr));
    return encoder_.finish();
  }

 private:
  static void close(std::FILE* file) { std::fclose(file); }

  Failure spool_failed() const {
    return encoder_.subject().fail(fmt::format("its frames cannot be kept in /tmp: {}", std::strerror(errno)));
  }

  Encoder encoder_;
  rhi::Extent size_;
  PaletteMaker palette_;
  Owned<std::FILE, close> spool_{std::tmpfile()};
  uint32_t frames_ = 0;
};

}  // namespace

Result<std::unique_ptr<VideoWriter>> write_gif(const VideoSettings& settings) {
  auto writer = std::make_unique<GifWriter>(settings);
  LIMN_TRY(writer->open(settings.keep_alpha ? transparent_gif : opaque_gif, settings.fps));
  return writer;
}

}  // namespace limn::app::av
