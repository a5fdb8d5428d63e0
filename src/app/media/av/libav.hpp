#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include "app/media/av.hpp"
#include "base/fail.hpp"

/// What the parts of the module share.
namespace limn::app::av {

template <auto Free>
struct Deleter {
  template <class T>
  void operator()(T* object) const {
    if constexpr (requires { Free(&object); }) {
      Free(&object);
    } else {
      Free(object);
    }
  }
};
template <class T, auto Free>
using Owned = std::unique_ptr<T, Deleter<Free>>;

using Frame = Owned<AVFrame, av_frame_free>;
using Packet = Owned<AVPacket, av_packet_free>;
using Codec = Owned<AVCodecContext, avcodec_free_context>;
using Scaler = Owned<SwsContext, sws_freeContext>;

/// For what libav has allocated.
template <class T>
T* need(T* object) {
  return object ? object : throw std::bad_alloc();
}

/// Turns libav's negative statuses into errors about one file or device.
struct Subject {
  std::string_view id;
  Fault fault;
  std::string failure;  ///< As in "cannot write 'a.mp4'".

  Failure fail(std::string_view why) const;
  Result<> check(int status) const;
};

/// Its pixels are not set.
Frame make_picture(rhi::Extent size, AVPixelFormat format);
/// From tight rows of RGBA bytes.
void copy_pixels(std::span<const uint8_t> pixels, AVFrame& picture);
/// Converts pictures like `from` into pictures like `to`, as their sizes, formats, matrices, ranges and siting say.
Result<Scaler> make_scaler(const AVFrame& from, const AVFrame& to, const Subject& subject);

Result<std::unique_ptr<VideoWriter>> write_video(const VideoSettings& settings);
Result<std::unique_ptr<VideoWriter>> write_gif(const VideoSettings& settings);
Result<std::unique_ptr<VideoReader>> open_video(const sketch::MediaRequest& file, std::stop_token stop);
Result<std::unique_ptr<VideoReader>> open_camera(const CameraName& camera, std::stop_token stop);
/// In seconds, on the clock that a file's streams share.
struct VideoSpan {
  double start;
  double length;
};
/// What `open_video` goes round in. There is none if the file has no video, or only a cover.
std::optional<VideoSpan> measure_video(const sketch::MediaRequest& file, std::stop_token stop);
Result<Sound> decode_sound(const sketch::MediaRequest& file, std::stop_token stop);

}  // namespace limn::app::av
