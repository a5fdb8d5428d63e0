#pragma once

#include "app/media/av.hpp"

namespace limn::app {

struct MediaOptions {
  bool audible = false;                      ///< Whether a sound file also goes to the speakers.
  CameraName cameras{"v4l2", "/dev/video"};  ///< A camera's index is added to the device.
};

/// Media through libav and SDL. Neither is started before a sketch asks.
class NativeMedia final : public sketch::MediaHost {
 public:
  explicit NativeMedia(MediaOptions options = {}) : options_(std::move(options)) {}

  std::unique_ptr<sketch::MediaSource> open(const sketch::MediaRequest& request) override;

 private:
  MediaOptions options_;
};

}  // namespace limn::app
