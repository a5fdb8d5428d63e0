#include "app/media/av/decoder.hpp"

#include <filesystem>

namespace limn::app::av {
namespace {

/// Those that hold their own data. Playlists, lists of images and filter graphs are not among them.
constexpr const char* formats =
    "aac,aiff,apng,asf,avi,caf,flac,flv,gif,ivf,matroska,mov,mp3,mpeg,mpegts,mxf,nut,ogg,w64,wav,yuv4mpegpipe";
constexpr int buffer_bytes = 1 << 16;
constexpr int64_t max_pixels = int64_t{1} << 26U;

/// FFmpeg's own VP8 and VP9 decoders drop the alpha that a WebM can carry.
const AVCodec* decoder_for(const AVStream& stream) {
  const AVCodecID id = stream.codecpar->codec_id;
  const bool has_alpha =
      (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9) && av_dict_get(stream.metadata, "alpha_mode", nullptr, 0);
  const AVCodec* libvpx =
      has_alpha ? avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9") : nullptr;
  return libvpx ? libvpx : avcodec_find_decoder(id);
}

}  // namespace

Result<std::unique_ptr<Decoder>> Decoder::open(const sketch::MediaRequest& file, AVMediaType type,
                                               std::stop_token stop) {
  auto decoder = std::make_unique<Decoder>(
      Subject{"bad-media", Fault::input, fmt::format("cannot play '{}'", file.name)}, std::move(stop));
  decoder->bytes_ = file.bytes;
  auto* buffer = static_cast<uint8_t*>(need(av_malloc(buffer_bytes)));
  decoder->reader_.reset(
      need(avio_alloc_context(buffer, buffer_bytes, 0, decoder.get(), read_bytes, nullptr, seek_bytes)));

  AVFormatContext* input = need(avformat_alloc_context());
  input->pb = decoder->reader_.get();
  input->format_whitelist = need(av_strdup(formats));
  input->protocol_whitelist = need(av_strdup("none"));
  input->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) { return AVERROR(EPERM); };
  // The name is only a hint, for the formats that have no signature.
  const std::string hint = "media" + std::filesystem::path(file.name).extension().string();
  if (decoder->open_input(input, hint, nullptr) < 0 || avformat_find_stream_info(input, nullptr) < 0) {
    return decoder->subject_.fail("it is damaged, incomplete, or a kind of file that is not supported");
  }
  LIMN_TRY(decoder->open_stream(type, 0));
  return decoder;
}

Result<std::unique_ptr<Decoder>> Decoder::open(const CameraName& camera, std::stop_token stop) {
  auto decoder = std::make_unique<Decoder>(
      Subject{"no-camera", Fault::system, fmt::format("cannot use the camera '{}'", camera.device)}, std::move(stop));
  const AVInputFormat* driver = av_find_input_format(camera.driver.c_str());
  if (!driver) return decoder->subject_.fail(fmt::format("this system's FFmpeg has no {} driver", camera.driver));
  AVFormatContext* input = need(avformat_alloc_context());
  input->flags |= AVFMT_FLAG_NONBLOCK;
  LIMN_TRY(decoder->subject_.check(decoder->open_input(input, camera.device, driver)));
  LIMN_TRY(decoder->open_stream(AVMEDIA_TYPE_VIDEO, 1));  // Each further thread would add a frame of delay.
  return decoder;
}

int Decoder::open_input(AVFormatContext* input, const std::string& name, const AVInputFormat* format) {
  input->interrupt_callback = {[](void* self) -> int { return static_cast<Decoder*>(self)->stop_.stop_requested(); },
                               this};
  const int status = avformat_open_input(&input, name.c_str(), format, nullptr);
  input_.reset(input);
  return status;
}

Result<> Decoder::open_stream(AVMediaType type, int threads) {
  const int index = av_find_best_stream(input_.get(), type, -1, -1, nullptr, 0);
  if (index < 0) return subject_.fail(type == AVMEDIA_TYPE_VIDEO ? "it has no video" : "it has no sound");
  stream_ = input_->streams[index];
  for (AVStream* other : std::span(input_->streams, input_->nb_streams)) {
    if (other != stream_) other->discard = AVDISCARD_ALL;
  }
  const AVCodec* decoder = decoder_for(*stream_);
  if (!decoder) {
    return subject_.fail(
        fmt::format("this system's FFmpeg cannot decode {}", avcodec_get_name(stream_->codecpar->codec_id)));
  }
  codec_.reset(need(avcodec_alloc_context3(decoder)));
  LIMN_TRY(subject_.check(avcodec_parameters_to_context(codec_.get(), stream_->codecpar)));
  if (int64_t{codec_->width} * codec_->height > max_pixels) {
    return subject_.fail(
        fmt::format("it is {}x{}, and the limit is {} pixels", codec_->width, codec_->height, max_pixels));
  }
  codec_->max_pixels = max_pixels;
  codec_->pkt_timebase = stream_->time_base;
  codec_->thread_count = threads;
  return subject_.check(avcodec_open2(codec_.get(), decoder, nullptr));
}

Result<Decoder::Outcome> Decoder::next(AVFrame& frame) {
  while (!stop_.stop_requested()) {
    const int received = avcodec_receive_frame(codec_.get(), &frame);
    if (received >= 0) return Outcome::frame;
    if (received == AVERROR_EOF) return Outcome::end;
    if (received == AVERROR(ENOMEM)) throw std::bad_alloc();

    const int read = av_read_frame(input_.get(), packet_.get());
    if (read == AVERROR(EAGAIN) && !bytes_) return Outcome::not_yet;
    if (read < 0 && !bytes_) LIMN_TRY(subject_.check(read));
    // A file that is cut short ends where it can no longer be read.
    if (read < 0 && avcodec_send_packet(codec_.get(), nullptr) == AVERROR_EOF && received == AVERROR(EAGAIN))
      return Outcome::end;
    if (read >= 0 && packet_->stream_index == stream_->index && packet_->size != 0)
      avcodec_send_packet(codec_.get(), packet_.get());
    av_packet_unref(packet_.get());
  }
  return subject_.fail("it was closed");
}

bool Decoder::seek(int64_t timestamp) {
  avcodec_flush_buffers(codec_.get());
  return av_seek_frame(input_.get(), stream_->index, timestamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

void Decoder::free_reader(AVIOContext* reader) {
  av_free(reader->buffer);
  avio_context_free(&reader);
}

int Decoder::read_bytes(void* self, uint8_t* bytes, int wanted) {
  Decoder& decoder = *static_cast<Decoder*>(self);
  if (decoder.position_ >= decoder.bytes_->size()) return AVERROR_EOF;
  const size_t count = decoder.bytes_->copy(reinterpret_cast<char*>(bytes), wanted, decoder.position_);
  decoder.position_ += count;
  return static_cast<int>(count);
}

/// libav itself turns every other kind of seek into one from the start.
int64_t Decoder::seek_bytes(void* self, int64_t offset, int whence) {
  Decoder& decoder = *static_cast<Decoder*>(self);
  if (whence == AVSEEK_SIZE) return static_cast<int64_t>(decoder.bytes_->size());
  if (whence != SEEK_SET || offset < 0) return AVERROR(EINVAL);
  decoder.position_ = static_cast<size_t>(offset);
  return offset;
}

}  // namespace limn::app::av
