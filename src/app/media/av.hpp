#pragma once

#include <span>
#include <stop_token>

#include "app/pictures.hpp"
#include "base/function_ref.hpp"
#include "sketch/media.hpp"

/// All that the program asks of libav. That brings some two hundred shared libraries with it, which take many times
/// longer to load than `limn check` takes to run, so it stands behind `Av`, in a module beside the program.
/// Every call blocks, and each object serves one thread at a time.
namespace limn::app {

/// Browsers take a delay below two hundredths of a second for one of ten.
inline constexpr double max_gif_fps = 50;
inline constexpr int sound_rate = 44100;
inline constexpr int max_sound_seconds = 3600;

struct VideoSettings {
  PictureFormat format;
  std::string path;
  std::string name;  ///< For messages.
  rhi::Extent size;
  double fps;
  bool keep_alpha;
};

class VideoWriter {
 public:
  /// Hears how many frames a second pass has done. An error from it ends the pass.
  using OnProgress = FunctionRef<Result<>(uint32_t frames)>;

  virtual ~VideoWriter() = default;
  /// Takes sRGB bytes with straight alpha, in tight rows.
  virtual Result<> add(std::span<const uint8_t> pixels) = 0;
  virtual Result<> finish(OnProgress on_progress) = 0;
};

class VideoReader {
 public:
  virtual ~VideoReader() = default;
  /// A file gives its frame at `time`, going round and round, and a camera its next, if that has come. Returns false,
  /// and leaves `frame` alone, if there is none but the one that it gave last.
  virtual Result<bool> read(double time, sketch::MediaFrame& frame) = 0;
};

/// In libavdevice's terms.
struct CameraName {
  std::string driver;
  std::string device;
};

/// Left and right, at `sound_rate`. Never empty.
using Sound = std::vector<std::array<int16_t, 2>>;

/// Once a stop is requested, a call that is under way soon fails.
struct Av {
  Result<std::unique_ptr<VideoWriter>> (*write_video)(const VideoSettings& settings);
  Result<std::unique_ptr<VideoReader>> (*open_video)(const sketch::MediaRequest& file, std::stop_token stop);
  Result<std::unique_ptr<VideoReader>> (*open_camera)(const CameraName& camera, std::stop_token stop);
  Result<Sound> (*decode_sound)(const sketch::MediaRequest& file, std::stop_token stop);
};

/// Loads the module, the first time. Any thread may call it. The error is `no-libav`.
const Result<const Av*>& load_av();

}  // namespace limn::app
