#include "app/media/av/encoder.hpp"

namespace limn::app::av {

Encoder::Encoder(const VideoSettings& settings)
    : subject_{"cannot-write", Fault::system, fmt::format("cannot write '{}'", settings.name)},
      url_("file:" + settings.path) {}

void Encoder::close(AVFormatContext* file) {
  avio_closep(&file->pb);
  avformat_free_context(file);
}

Result<> Encoder::open(const Recipe& recipe, const AVFrame& model, double fps) {
  const AVCodec* encoder = avcodec_find_encoder_by_name(recipe.codec);
  if (!encoder) return subject_.fail(fmt::format("this system's FFmpeg has no {} encoder", recipe.codec));
  amend_ = recipe.amend;
  AVFormatContext* file = nullptr;
  LIMN_TRY(subject_.check(avformat_alloc_output_context2(&file, nullptr, recipe.container, url_.c_str())));
  file_.reset(file);
  file->flags |= AVFMT_FLAG_BITEXACT;  // No random ids, so that a render repeats.
  LIMN_TRY(subject_.check(av_set_options_string(file->priv_data, recipe.container_options, "=", ":")));

  codec_.reset(need(avcodec_alloc_context3(encoder)));
  codec_->width = model.width;
  codec_->height = model.height;
  codec_->pix_fmt = static_cast<AVPixelFormat>(model.format);
  codec_->colorspace = model.colorspace;
  codec_->color_range = model.color_range;
  codec_->color_primaries = model.color_primaries;
  codec_->color_trc = model.color_trc;
  codec_->chroma_sample_location = model.chroma_location;
  codec_->framerate = av_d2q(fps, 1 << 20);
  codec_->time_base = av_inv_q(codec_->framerate);
  codec_->thread_count = 0;
  if ((file->oformat->flags & AVFMT_GLOBALHEADER) != 0) codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  LIMN_TRY(subject_.check(av_set_options_string(codec_.get(), recipe.codec_options, "=", ":")));
  if (avcodec_open2(codec_.get(), encoder, nullptr) < 0) {
    return subject_.fail(
        fmt::format("{} refuses {}x{} at {} frames a second", recipe.codec, model.width, model.height, fps));
  }

  AVStream* stream = need(avformat_new_stream(file, nullptr));
  stream->time_base = codec_->time_base;
  stream->avg_frame_rate = codec_->framerate;
  LIMN_TRY(subject_.check(avcodec_parameters_from_context(stream->codecpar, codec_.get())));
  LIMN_TRY(subject_.check(avio_open(&file->pb, url_.c_str(), AVIO_FLAG_WRITE)));
  return subject_.check(avformat_write_header(file, nullptr));
}

Result<> Encoder::add(AVFrame& picture) {
  picture.pts = frames_++;
  return send(&picture);
}

Result<> Encoder::finish() {
  LIMN_TRY(send(nullptr));
  LIMN_TRY(subject_.check(av_write_trailer(file_.get())));
  return subject_.check(avio_closep(&file_->pb));
}

Result<> Encoder::send(const AVFrame* picture) {
  LIMN_TRY(subject_.check(avcodec_send_frame(codec_.get(), picture)));
  while (true) {
    const int status = avcodec_receive_packet(codec_.get(), packet_.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return {};
    LIMN_TRY(subject_.check(status));
    if (amend_) amend_(std::span(packet_->data, packet_->size));
    packet_->duration = 1;  // Or the last frame would have none.
    av_packet_rescale_ts(packet_.get(), codec_->time_base, file_->streams[0]->time_base);
    LIMN_TRY(subject_.check(av_interleaved_write_frame(file_.get(), packet_.get())));
  }
}

}  // namespace limn::app::av
